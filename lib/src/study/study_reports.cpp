#include <ostream>

#include <perch/study/kernel_study.hpp>

#include <perch/engine/atomic_file.hpp>
#include <perch/engine/inspection.hpp>
#include <perch/engine/report/files.hpp>
#include <perch/engine/report/text.hpp>

namespace perch::detail {

void write_report(const engine::Results& results, ReportFormat format, const std::string& path) {
  const auto render = format == ReportFormat::json  ? engine::results_json
                      : format == ReportFormat::csv ? engine::results_csv
                                                    : engine::results_html;
  engine::write_file_atomically(path, render(results));
}

void print_study(std::ostream& out, const StudyResult& study) { out << engine::results_text(study.results); }

void print_inspection(std::ostream& out, const StudyResult& study, bool with_listings) {
  const engine::CaseResult& result = study.results.cases.back();
  engine::CaseInspection inspection{result.name, result.workload, 0, {}, {}, {}};
  for (const AccessPattern& pattern : result.access) inspection.table_bytes += pattern.entries * pattern.entry_bytes;
  for (std::size_t i = 0; i < result.variants.size(); ++i) {
    if (result.variants[i].name == engine::baseline_name) continue;
    inspection.add(result.variants[i], i < study.kernels.size() ? study.kernels[i] : std::vector<engine::KernelInfo>());
  }
  engine::read_machine_code(inspection, study.results.machine, with_listings);
  out << engine::inspection_text(inspection);
}

}  // namespace perch::detail
