#include <ostream>

#include <perch/study/kernel_study.hpp>

#include "atomic_file.hpp"
#include "study/inspect/inspection.hpp"
#include "study/report/csv.hpp"
#include "study/report/html.hpp"
#include "study/report/inspection.hpp"
#include "study/report/json.hpp"
#include "study/report/text.hpp"

namespace perch::detail {

void write_report(const Results& results, ReportFormat format, const std::string& path) {
  const auto render = format == ReportFormat::json  ? results_json
                      : format == ReportFormat::csv ? results_csv
                                                    : results_html;
  write_file_atomically(path, render(results));
}

void print_study(std::ostream& out, const StudyResult& study) { out << results_text(study.results); }

void print_inspection(std::ostream& out, const StudyResult& study, bool with_listings) {
  const CaseResult& result = study.results.cases.front();
  CaseInspection inspection{result.name, result.workload, 0, {}, {}, {}};
  for (const AccessPattern& pattern : result.access) inspection.table_bytes += pattern.entries * pattern.entry_bytes;
  for (std::size_t i = 0; i < result.variants.size(); ++i) {
    if (result.variants[i].name == baseline_name) continue;
    inspection.add(result.variants[i], i < study.kernels.size() ? study.kernels[i] : std::vector<KernelInfo>());
  }
  read_machine_code(inspection, study.results.machine, with_listings);
  out << inspection_text(inspection);
}

}  // namespace perch::detail
