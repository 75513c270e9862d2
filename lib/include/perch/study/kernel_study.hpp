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

  /// The error allowed in a real number, relative to its size or, if that is larger, to `scale`. By default 1e-5 for a
  /// float and 1e-12 for a double, and more for a long reduction.
  std::optional<double> tolerance;
  bool allow_nan = false;  ///< A NaN passes where the reference has one too.

  MeasureSettings measure;
  bool time_hopeless = false;  ///< Also run the placements that the access pattern rules out.

  /// Whether to time the no-lookup twin, in which the table's first entry stands in for all. By default that is done
  /// only where it looks safe; see docs/tuning.md.
  std::optional<bool> twin;

  bool use_cache = true;   ///< Store the choice for a Tuner to find,
  std::string cache_file;  ///< as TunerOptions says.

  /// The size below which a real counts as the rest of a cancellation. By default each output has its own: a tenth of
  /// its different non-zero magnitudes lie below it.
  std::optional<double> scale = {};
};

namespace detail {

/// Memory that the kernel writes. Every call fences.
class Output {
 public:
  /// What a run finds in it. Each is tried in turn, until the reference changes it.
  enum class Start { saved, zeros, ones };

  virtual ~Output() = default;
  virtual bool holds_double() const = 0;
  virtual const std::string& label() const = 0;
  virtual bool empty() const = 0;
  virtual void reset() = 0;
  virtual bool changed() = 0;  ///< Since the reset.
  virtual void keep_as_reference() = 0;
  virtual engine::Mismatch compare() = 0;

  Start start = Start::saved;
};

struct KernelStudy {
  std::string label;
  std::int64_t items = 0;
  std::string item_name;
  engine::CacheKey cache_key;
  std::vector<CheckedCandidate> candidates;
  std::vector<std::unique_ptr<Output>> outputs;
  std::vector<bool> may_hold_offsets;  ///< For each table: its entries may have integers.

  std::function<void(const CheckedCandidate&)> launch;
  std::function<void(const CheckedCandidate&)>
      launch_without_fence;                           ///< The same kernel; empty if there is no such launch.
  engine::Launch twin;                                ///< Empty if the entries are too large.
  std::function<Watched(const Watched* real)> watch;  ///< See watch_launch.
};

struct StudyResult {
  engine::Results results;                               ///< With one case.
  std::vector<std::vector<engine::KernelInfo>> kernels;  ///< For each variant.
  std::optional<Candidate> best;
  bool compared = false;  ///< The reference wrote every output, so that a wrong result could show.
};

/// Leaves the outputs as it found them, also if it throws.
StudyResult run_study(KernelStudy& study, const StudyOptions& options, engine::Queue& queue,
                      const engine::Machine& machine);

enum class ReportFormat { json, csv, html };
void write_report(const engine::Results& results, ReportFormat format, const std::string& path);
void print_study(std::ostream& out, const StudyResult& study);
void print_inspection(std::ostream& out, const StudyResult& study, bool with_listings);

}  // namespace detail
}  // namespace perch
