#pragma once

#include <string>

#include "deck/array_reader.hpp"
#include "deck/plan.hpp"
#include "model/case.hpp"

namespace perch::app {

/// Reads the values of a deck's cases.
class CaseReader {
 public:
  /// Case `index` of a family, where the sweep's last key varies fastest.
  Case read(const CaseFamily& family, std::size_t index, const std::string& group);

 private:
  void read_setting(const DeckValue& value, Case& deck_case);

  ExpansionBudget expansion_;
  ArrayReader arrays_{expansion_};
};

}  // namespace perch::app
