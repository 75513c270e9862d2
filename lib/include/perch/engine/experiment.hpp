#pragma once

// The seam between what is measured and how. A user's kernel fills an Experiment through perch::study, and a deck
// through its workload.

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include <perch/engine/result.hpp>
#include <perch/engine/sampler.hpp>

namespace perch::engine {

/// A comparison with the reference.
struct Mismatch {
  double error = 0;  ///< The worst error, in the check's own measure.
  bool passed = true;
  std::string detail;  ///< Where, and what was found and expected. If it passed, a sentence for the report, or empty.
  bool limited_by_rounding = false;  ///< It passed beyond its tolerance, since the precision allows no better.
};

struct Finding {
  Mismatch own;
  Mismatch earlier = {};  ///< A variant can prove wrong all those that passed before it.
};

/// The floating-point operations of one pass.
struct Arithmetic {
  double flops = 0;
  bool in_double = false;
};

struct Variant {
  VariantResult description;  ///< Its name, options and status, with the reason.
  Launch launch = {};         ///< If the status is `ok`. It does the description's share of a pass.
  Arithmetic arithmetic = {};
  bool reads_table = true;
};

/// What one pass must do, whatever the variant.
struct DeclaredWork {
  std::int64_t bytes = 0;         ///< Read and written; 0 if unknown.
  std::int64_t memory_bytes = 0;  ///< The memory that one process touches for that.
  std::int64_t launches = 1;
  bool empty = false;
};

struct Experiment {
  CaseResult description;         ///< Names, parameters, items, access patterns and notes.
  std::vector<Variant> variants;  ///< Simplest first. One may be named `baseline`: it is timed, and never recommended.
  DeclaredWork work;
  MeasureSettings measure;
  double grace = 1;    ///< See SearchLimits.
  bool prune = false;  ///< Placements that the access patterns rule out are not run.

  /// Readies the outputs for a pass; with `reset_each_sample`, also for each timed one.
  std::function<void()> reset;
  bool reset_each_sample = false;

  /// Judges the outputs that the launch of `variants[i]` has just left. It may run that again. Optional.
  std::function<Finding(std::size_t i)> check;

  /// The launch of `variants[i]` without its lookups, or an empty function. Optional.
  std::function<Launch(std::size_t i)> twin;

  /// See SamplingHooks.
  std::function<double(double)> slowest = SamplingHooks().slowest;
  std::function<void(const std::string& what, double fraction)> progress = [](const std::string&, double) {};
};

/// Checks the variants, times those that are right, recommends one and says why. A wrong result is not thrown: its
/// variant has Status::failed.
CaseResult run_experiment(const Experiment& experiment, Queue& queue, const Machine& machine);

}  // namespace perch::engine
