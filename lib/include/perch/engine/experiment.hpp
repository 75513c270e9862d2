#pragma once

// The interface between what is measured and the code that measures it. perch::study fills an Experiment from a user's
// kernel, and a workload fills one from a deck.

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
  std::string detail;                ///< The position, found and expected values; after a pass, an optional note.
  bool limited_by_rounding = false;  ///< Passed above the tolerance, as the precision allows no better.
};

struct Finding {
  Mismatch own;
  Mismatch earlier = {};  ///< Applies to all variants that passed before, which this one may prove wrong.
};

/// The floating-point operations of one pass.
struct Arithmetic {
  double flops = 0;
  bool in_double = false;
};

struct Variant {
  VariantResult description;  ///< Its name, options and status, with the reason.
  Launch launch = {};         ///< Set if the status is `ok`. Runs `description.pass_share` of a pass.
  Arithmetic arithmetic = {};
  bool reads_table = true;
};

/// What one pass must do, whatever the variant.
struct DeclaredWork {
  std::int64_t bytes = 0;         ///< Read and written; 0 if unknown.
  std::int64_t memory_bytes = 0;  ///< The memory footprint of one process.
  std::int64_t launches = 1;
  bool empty = false;
};

struct Experiment {
  CaseResult description;         ///< Names, parameters, items, access patterns and notes.
  std::vector<Variant> variants;  ///< Simplest first. One may be named `baseline`: it is timed, and never recommended.
  DeclaredWork work;
  MeasureSettings measure;
  double grace = 1;    ///< See SearchLimits.
  bool prune = false;  ///< Whether to skip the placements that the access patterns prune.

  /// Resets the outputs before a checked pass and, with `reset_each_sample`, before each timed sample.
  std::function<void()> reset;
  bool reset_each_sample = false;

  /// Checks the outputs that `variants[i]` has just written, and may launch it again. Optional.
  std::function<Finding(std::size_t i)> check;

  /// The launch of `variants[i]` without its lookups, or an empty function. Optional.
  std::function<Launch(std::size_t i)> twin;

  /// See SamplingHooks.
  std::function<double(double)> slowest = SamplingHooks().slowest;
  std::function<void(const std::string& what, double fraction)> progress = [](const std::string&, double) {};
};

/// Checks the variants, times the correct ones, recommends one and says why. A wrong result does not throw: its variant
/// gets Status::failed.
CaseResult run_experiment(const Experiment& experiment, Queue& queue, const Machine& machine);

}  // namespace perch::engine
