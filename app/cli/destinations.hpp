#pragma once

#include <string>
#include <vector>

#include "cli/arguments.hpp"
#include "model/result.hpp"

namespace perch::app {

/// Throws InputError unless every output and report can be written, and none would replace another or the deck.
/// An output may replace an input; a report may not.
void check_destinations(const std::string& deck, const std::vector<Case>& cases, const ReportPaths& reports);

/// The same for reports made from a result file.
void check_destinations(const std::string& result_file, const ReportPaths& reports);

bool writes_files(const std::vector<Case>& cases, const ReportPaths& reports);

/// Whether an output or a report goes to standard output, where other text would spoil it.
bool takes_standard_output(const std::vector<Case>& cases, const ReportPaths& reports);

/// Writes each report atomically. If one fails, the others are still written and its error is thrown afterwards.
void write_reports(const Results& results, const ReportPaths& reports);

}  // namespace perch::app
