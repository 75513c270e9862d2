// The study of a whole function: a study of each label that it launches, in which a candidate's launch is a call.

#include <algorithm>

#include <perch/core/error.hpp>
#include <perch/study/kernel_study.hpp>

#include "tune/override.hpp"

namespace perch::detail {
namespace {

constexpr const char* unchanged_name = "as written";

bool has_a_choice(const TunerOverride::Label& label) {
  return std::count_if(label.candidates.begin(), label.candidates.end(), [](const CheckedCandidate& candidate) {
           return candidate.support.status == Support::Status::ok;
         }) > 1;
}

/// Calls the function once to discover its tuned launches, and then restores the outputs.
void discover(const KernelStudy& study, const engine::Launch& function) {
  try {
    function();
  } catch (...) {
    for (const auto& output : study.outputs) output->reset();
    throw;
  }
  for (const auto& output : study.outputs) output->reset();
}

void add_case(StudyResult& all, StudyResult one) {
  const bool first = all.results.cases.empty();
  all.results.machine = one.results.machine;
  all.results.cases.push_back(std::move(one.results.cases.front()));
  all.best = first ? one.best : std::nullopt;
  all.passed = one.passed && (first || all.passed);
}

}  // namespace

StudyResult run_function_study(KernelStudy& study, const engine::Launch& function, const StudyOptions& options,
                               engine::Queue& queue, const engine::Machine& machine) {
  TunerOverride tuners;
  discover(study, function);
  // Any output may be a reduction's result, but only scalars get a reduction's wider tolerance.
  for (const auto& output : study.outputs) {
    if (output->is_scalar()) output->allow_for_sums(tuners.most_terms);
  }
  const std::string name = study.label;
  study.items = 1;
  study.item_name = "call";

  StudyResult all;
  const auto choices = std::count_if(tuners.labels.begin(), tuners.labels.end(), has_a_choice);
  // Loop by index, since a later call may append a label that the first did not launch.
  for (std::size_t i = 0; i < tuners.labels.size(); ++i) {
    TunerOverride::Label& label = tuners.labels[i];
    // With nothing to choose, the function is still checked and timed, once.
    if (!has_a_choice(label) && (choices > 0 || i > 0)) continue;
    study.label = choices > 1 ? name + ": " + label.name : name;
    study.candidates = label.candidates;
    study.cache_keys.clear();
    for (const auto& known : label.problems) {
      if (has_a_choice(label)) study.cache_keys.push_back(known.second->stored_as());
    }
    study.launch = [&](const CheckedCandidate& candidate) {
      label.current = candidate;
      function();
    };
    StudyResult one = run_study(study, options, queue, machine);
    label.current = one.best.value_or(Candidate());
    if (one.best) settle_in_tuners(label);
    add_case(all, std::move(one));
  }
  if (!all.results.cases.empty()) return all;

  if (!options.baseline) {
    throw Error("perch::study \"" + name +
                "\" has nothing to compare: the function made no tuned launch with a table, and there is no "
                "options.baseline. Launch with perch::parallel_for, and hold the tables by value");
  }
  study.candidates = {{Candidate{{"placement", unchanged_name}}}};
  study.launch = [&](const CheckedCandidate& /*candidate*/) { function(); };
  all = run_study(study, options, queue, machine);
  all.best.reset();
  return all;
}

}  // namespace perch::detail
