#pragma once

// Checks a kernel in every placement, times it, and says which to use and why. Link perch::study.

#include <iosfwd>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include <perch/perch.hpp>
#include <perch/study/studied_launch.hpp>

namespace perch {

/// What a study found. It holds no Views, so it may outlive Kokkos.
class Study {
 public:
  explicit Study(detail::StudyResult result) : result_(std::move(result)) {}

  /// False if any placement gave a wrong result, an index was outside its table, or nothing was written to compare.
  bool ok() const { return result_.compared && result_.best && only_case().first_failed() == nullptr; }

  /// The placement to use, with its team shape. Throws Error if none was right.
  Choice best() const {
    if (!result_.best) throw Error("\"" + only_case().name + "\" has no best placement. " + verdict());
    return Choice(result_.best->placement().name, result_.best->shape());
  }

  const std::string& verdict() const { return only_case().verdict; }

  /// The median time of a row of the table, such as "baseline" or "scratch"; none if it was not timed.
  std::optional<double> seconds(const std::string& variant) const {
    const engine::VariantResult* row = only_case().named(variant);
    return row != nullptr && row->seconds ? std::optional(row->seconds->median) : std::nullopt;
  }

  /// One for each table.
  const std::vector<AccessPattern>& access() const { return only_case().access; }

  /// Each replaces the file only once the new one is whole, and throws std::runtime_error if it cannot.
  void write_json(const std::string& path) const { write_report(result_.results, detail::ReportFormat::json, path); }
  void write_csv(const std::string& path) const { write_report(result_.results, detail::ReportFormat::csv, path); }
  void write_html(const std::string& path) const { write_report(result_.results, detail::ReportFormat::html, path); }

  /// Prints what `perch inspect` would, and with `listings` what its --sass adds.
  void inspect(std::ostream& out, bool listings = false) const { print_inspection(out, result_, listings); }

  /// Prints the machine, the ranked table and the verdict.
  friend std::ostream& operator<<(std::ostream& out, const Study& study) {
    print_study(out, study.result_);
    return out;
  }

 private:
  const engine::CaseResult& only_case() const { return result_.results.cases.front(); }

  detail::StudyResult result_;
};

/// Names the Views that a kernel writes. A study needs room for two more copies of each.
template <class... Views>
detail::OutputList<Views...> outputs(const Views&... views) {
  static_assert((detail::is_writable_view<Views> && ...),
                "perch::outputs takes the Kokkos Views that the kernel writes, of non-const values");
  return {{views...}};
}

inline namespace PERCH_ISA {

/// Studies the launch `parallel_for(label, work, tables, where, kernel)`. It runs the kernel many times, and leaves the
/// outputs as it found them.
template <class Work, class Tables, class Kernel, class... Views>
Study study(const std::string& label, const Work& work, const Tables& tables, const Kernel& kernel,
            const detail::OutputList<Views...>& outputs, const StudyOptions& options = {}) {
  detail::StudyRequest<Views...> request{outputs, options};
  parallel_for(label, work, tables, request, kernel);
  return Study(std::move(request.result));
}

/// The same for parallel_reduce. `rest` is its results, then perhaps perch::outputs, then perhaps StudyOptions. The
/// results count as outputs, so a baseline must reduce into them too.
template <class Work, class Tables, class Kernel, class... Rest>
Study study_reduce(const std::string& label, const Work& work, const Tables& tables, const Kernel& kernel,
                   Rest&&... rest) {
  const auto launch = [&](auto& request, auto&... results) {
    perch::parallel_reduce(label, work, tables, request, kernel, results...);
  };
  return Study(detail::study_with_results(launch, std::tuple<>(), rest...));
}

/// The same for parallel_scan, whose total may be left out.
template <class Work, class Tables, class Kernel, class... Rest>
Study study_scan(const std::string& label, const Work& work, const Tables& tables, const Kernel& kernel,
                 Rest&&... rest) {
  const auto launch = [&](auto& request, auto&... total) {
    perch::parallel_scan(label, work, tables, request, kernel, total...);
  };
  return Study(detail::study_with_results(launch, std::tuple<>(), rest...));
}

}  // namespace PERCH_ISA
}  // namespace perch
