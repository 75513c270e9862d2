#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <perch/engine/result.hpp>

namespace perch::engine {

/// A case and its number in the file, which links refer to.
struct NumberedCase {
  const CaseResult* result = nullptr;
  std::size_t number = 0;
};

/// The cases that one sweep made, or a case on its own.
struct CaseGroup {
  std::string name;
  std::vector<NumberedCase> cases;
};

std::vector<CaseGroup> case_groups(const Results& results);

/// A swept key whose values are all numbers.
struct SweepAxis {
  std::string name;
  std::vector<double> values;  ///< Two or more, ascending.
};

/// The group's numeric swept keys, in the deck's order.
std::vector<SweepAxis> numeric_axes(const CaseGroup& group);

std::optional<double> swept_number(const CaseResult& result, const std::string& key);

/// "64Ki" for 65536.
std::string axis_label(double value);

/// Splits a group by its swept keys other than `keys`. Each part is named for those: "precision=float".
std::vector<CaseGroup> facets(const CaseGroup& group, const std::vector<std::string>& keys);

/// Gives each variant of a group a letter, a colour and a dash pattern: most wins first, so those are the clearest.
class Legend {
 public:
  explicit Legend(const CaseGroup& group);

  /// A CSS class that sets `--c` and `--dash`.
  std::string style(const std::string& variant) const;
  std::string letter(const std::string& variant) const;
  std::string badge(const std::string& variant) const;

  /// Every variant and the number of cases that it won, in falling order.
  const std::vector<std::pair<std::string, int>>& wins() const { return wins_; }

 private:
  std::vector<std::pair<std::string, int>> wins_;
  std::map<std::string, std::size_t> places_;
};

}  // namespace perch::engine
