#pragma once

#include "arrays/scan/text_file.hpp"
#include "arrays/text/heading.hpp"

namespace perch::app {

/// Watches for a spreadsheet's total, which reads like any other row.
class Totals {
 public:
  Totals(const Heading& heading, char separator) : heading_(heading), separator_(separator) {}

  /// Takes every row in turn. `labelled` if the table has columns that are left out.
  void observe(std::string_view row, int line, bool labelled);

  /// Throws InputError if a row is called a total, or if the last adds up the others as chance would not.
  void check(const Array& table, const std::string& origin) const;

 private:
  const Heading& heading_;
  char separator_;
  KeptLine last_;
  KeptLine named_;  ///< The first row with the label "Total".
};

}  // namespace perch::app
