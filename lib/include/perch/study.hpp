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
  explicit Study(detail::StudyResult result) : result_(std::move(result)), verdict_(last_case().verdict) {
    if (result_.results.cases.size() == 1) return;
    verdict_.clear();
    for (const engine::CaseResult& each : result_.results.cases) verdict_ += each.name + ": " + each.verdict + "\n";
  }

  /// False if any placement gave a wrong result, an index was outside its table, or nothing was written to compare.
  bool ok() const { return result_.passed; }

  /// The best placement and team shape. Throws Error if none was correct, or if a function had several labels.
  Choice best() const {
    if (result_.results.cases.size() > 1)
      throw Error("the study has a choice for each of several labels; ask their tuner with chosen(label)");
    if (!result_.best) throw Error("\"" + last_case().name + "\" has no best placement. " + verdict());
    return Choice(*result_.best);
  }

  /// The verdict's text. For a function with several labels, it has a line for each.
  const std::string& verdict() const { return verdict_; }

  /// The median time of a row of the ranking, such as "baseline" or "scratch"; none if it was not timed. With several
  /// labels, the row is the last label's, which ran with the best choices for all the others.
  std::optional<double> seconds(const std::string& variant) const {
    const engine::VariantResult* row = last_case().named(variant);
    return row != nullptr && row->seconds ? std::optional(row->seconds->median) : std::nullopt;
  }

  /// One for each table.
  const std::vector<AccessPattern>& access() const { return last_case().access; }

  /// These write a report atomically, and throw std::runtime_error on failure.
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
  const engine::CaseResult& last_case() const { return result_.results.cases.back(); }

  detail::StudyResult result_;
  std::string verdict_;
};

/// Names the Views that a kernel writes, and any numbers on the host that a function writes. A study needs room for two
/// more copies of each.
template <class... Outputs>
auto outputs(Outputs&&... list) {
  constexpr bool writable =
      ((detail::is_writable_view<std::decay_t<Outputs>> ||
        (std::is_arithmetic_v<std::decay_t<Outputs>> && std::is_same_v<Outputs, std::decay_t<Outputs>&>)) &&
       ...);
  static_assert(writable, "perch::outputs takes what is written: Kokkos Views of non-const values, or numbers");
  return detail::OutputList<decltype(detail::as_output(list))...>{{detail::as_output(list)...}};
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

/// Studies a whole function that makes tuned launches. For one label after another, the function is called under each
/// candidate, and the tuners keep the choices. It must not depend on state that it changes, except the outputs.
template <class Function, class... Views>
Study study(const std::string& label, Function&& function, const detail::OutputList<Views...>& outputs,
            const StudyOptions& options = {}) {
  static_assert(std::is_invocable_v<Function&>,
                "perch::study takes a function with no parameters, such as [&] { step(); }");
  // The function may use any instance, or the host.
  const auto fenced = [](const engine::Launch& call) -> engine::Launch {
    return [call] {
      call();
      detail::fence_all("perch::study");
    };
  };
  detail::KernelStudy whole;
  whole.label = label;
  detail::add_outputs(whole, outputs, options, 1);
  StudyOptions with_fences = options;
  if (options.baseline) with_fences.baseline = fenced(options.baseline);
  detail::KokkosQueue<Kokkos::DefaultExecutionSpace> queue(Kokkos::DefaultExecutionSpace{});
  const detail::Region region("perch::study");
  engine::Launch call;
  if constexpr (std::is_invocable_v<Function&>) call = fenced([&] { function(); });
  return Study(detail::run_function_study(whole, call, with_fences, queue, detail::measured_machine(queue, options)));
}

/// Studies a parallel_reduce. `rest` is its results, then optionally perch::outputs, then optionally StudyOptions. The
/// results count as outputs, so a baseline must reduce into them too.
template <class Work, class Tables, class Kernel, class... Rest>
Study study_reduce(const std::string& label, const Work& work, const Tables& tables, const Kernel& kernel,
                   Rest&&... rest) {
  const auto launch = [&](auto& request, auto&... results) {
    perch::parallel_reduce(label, work, tables, request, kernel, results...);
  };
  return Study(detail::study_with_results(launch, std::tuple<>(), rest...));
}

/// As study_reduce, for a parallel_scan. The total is optional.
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
