#pragma once

// What perch::study's template hands to its compiled part, which sees no Kokkos.

#include <functional>
#include <iosfwd>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <perch/core/candidate.hpp>
#include <perch/engine/cache.hpp>
#include <perch/engine/experiment.hpp>
#include <perch/launch/watched.hpp>

namespace perch {

struct StudyOptions {
  /// The kernel as it was before Perch. It is the reference for the results, and is timed as a row of its own. It must
  /// write the same outputs, on the same execution-space instance.
  std::function<void()> baseline;

  double bytes = 0;  ///< What one launch must read and write; gives the share of the copy ceiling.
  double flops = 0;  ///< Its floating-point operations, a multiply-add being two; gives the share of the FMA ceiling.

  /// The error allowed in a floating-point value, relative to max(|reference|, scale). By default 1e-5 for a float and
  /// 1e-12 for a double, and more for a long reduction.
  std::optional<double> tolerance;
  bool allow_nan = false;  ///< A NaN passes where the reference has one too.

  MeasureSettings measure;
  bool time_hopeless = false;  ///< Also time the pruned placements.

  /// Whether to time the no-lookup twin, in which every lookup returns the table's first entry. By default it is timed
  /// only where that looks safe; see docs/tuning.md.
  std::optional<bool> twin;

  bool use_cache = true;   ///< Whether to store the choice in the cache, for tuners.
  std::string cache_file;  ///< See TunerOptions::cache_file.

  /// Values below this magnitude are judged by their absolute error. The default, for each output, is the tenth
  /// percentile of its distinct non-zero magnitudes.
  std::optional<double> scale = {};
};

namespace detail {

/// Memory that the kernel writes. Every call fences.
class Output {
 public:
  /// The output's contents before a run. These are tried in order, until the reference run changes the output.
  enum class Start { saved, zeros, ones };

  virtual ~Output() = default;
  virtual bool holds_double() const = 0;
  virtual const std::string& label() const = 0;
  virtual bool empty() const = 0;
  virtual bool is_scalar() const = 0;
  virtual void reset() = 0;
  virtual bool changed() = 0;  ///< Whether the contents differ from those after reset().
  virtual void keep_as_reference() = 0;

  /// Widens the default tolerance for elements that are sums of this many terms, in an order that differs between
  /// candidates.
  virtual void allow_for_sums(std::int64_t terms) = 0;

  virtual engine::Mismatch compare() = 0;

  Start start = Start::saved;
};

struct KernelStudy {
  std::string label;
  std::int64_t items = 0;
  std::string item_name;
  std::vector<engine::CacheKey> cache_keys;  ///< The choice is stored under each.
  std::vector<CheckedCandidate> candidates;
  std::vector<std::unique_ptr<Output>> outputs;
  std::vector<bool> may_hold_offsets;  ///< For each table: whether its entries may contain integers.

  std::function<void(const CheckedCandidate&)> launch;
  std::function<void(const CheckedCandidate&)>
      launch_without_fence;                           ///< For stream capture; empty if the launch must fence.
  engine::Launch twin;                                ///< Empty if the entries are too large.
  std::function<Watched(const Watched* real)> watch;  ///< See watch_launch. Empty for a whole function.
};

struct StudyResult {
  engine::Results results;                               ///< A case for the kernel, or for each label of a function.
  std::vector<std::vector<engine::KernelInfo>> kernels;  ///< For each variant.
  std::optional<Candidate> best;
  bool passed = false;  ///< Outputs were compared, and every candidate that ran was right.
};

/// Restores the outputs, even after an exception.
StudyResult run_study(KernelStudy& study, const StudyOptions& options, engine::Queue& queue,
                      const engine::Machine& machine);

/// `study` has the label and the outputs. `function` must fence.
StudyResult run_function_study(KernelStudy& study, const engine::Launch& function, const StudyOptions& options,
                               engine::Queue& queue, const engine::Machine& machine);

enum class ReportFormat { json, csv, html };
void write_report(const engine::Results& results, ReportFormat format, const std::string& path);
void print_study(std::ostream& out, const StudyResult& study);
void print_inspection(std::ostream& out, const StudyResult& study, bool with_listings);

}  // namespace detail
}  // namespace perch
