#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <iosfwd>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <perch/core/access_pattern.hpp>
#include <perch/core/candidate.hpp>
#include <perch/core/handle.hpp>
#include <perch/core/internals.hpp>
#include <perch/engine/cache.hpp>
#include <perch/launch/plan.hpp>
#include <perch/launch/watched.hpp>

namespace perch {

class Tuner;

namespace detail {

struct TableShape {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::int64_t value_bytes = 0;
};

/// Identifies a tuning problem. The string views need to live only during the call.
struct TuningKey {
  std::string_view label;
  std::string_view kernel;  ///< The kernel's and the tables' types.
  std::string_view device;  ///< Backend, device name, thread count and Kokkos version.
  std::string_view build;   ///< The compiler and flags. The text's address identifies the kernel's binary.
  std::int64_t items = 0;   ///< The tuner reduces this to a size class.
  std::array<TableShape, most_tables> tables = {};  ///< Unused elements are all zeros.
  std::optional<std::array<int, 3>> settings = {};  ///< Kernel or policy settings that affect speed.
  bool combines = false;                            ///< The launch is a reduction or a scan.
  bool can_watch = false;                           ///< A sampled watch could prune a placement.
  bool captured = false;                            ///< Captured into a graph, so neither timed nor watched.
};

/// The distinct candidates that can run, or those of the placement `forced`. Throws Error, with the reasons, if none
/// can.
std::vector<CheckedCandidate> runnable(const std::vector<CheckedCandidate>& all, std::string_view forced,
                                       const std::string& label);

engine::CacheKey cache_key(const TuningKey& key);

/// Lists all candidates. Given a forced placement's name, it lists that placement alone, or throws perch::Error.
using CandidateSource = std::function<std::vector<CheckedCandidate>(std::string_view forced)>;

/// The tuner's instruction for one launch.
struct Trial {
  enum class Kind {
    plain,
    timed,   ///< Time the launch, and pass the time to finish_trial.
    watched  ///< Run a sampled watch instead of this placement, and pass its findings to finish_watch.
  };
  int kernel = 0;  ///< See CheckedCandidate.
  LaunchSettings settings;
  Kind kind = Kind::plain;
  void* problem = nullptr;
  int candidate = 0;
  std::int64_t items = 0;
  bool captured = false;
};

/// Whether this thread is inside the study of a whole function.
bool is_studying();

/// The settled choice, if it holds whether or not the launch is captured. Such a launch need not ask the GPU's driver.
std::optional<Trial> settled_trial(const Tuner& tuner, const TuningKey& key);

Trial begin_trial(const Tuner& tuner, const TuningKey& key, const CandidateSource& candidates);
void finish_trial(const Tuner& tuner, const Trial& trial, double seconds);
void finish_watch(const Tuner& tuner, const Trial& trial, const std::vector<AccessPattern>& patterns);

/// Rejects a candidate whose launch was unsupported. Returns the trial to run instead, or none if no other is left.
std::optional<Trial> reject_trial(const Tuner& tuner, const Trial& trial);

/// How a tuner measures a launch whose types it does not know.
struct Instruments {
  bool (*is_captured)(const AnyLaunch&) = nullptr;
  double (*time)(const AnyLaunch&, const std::string& region, const std::function<void()>& run) = nullptr;
  Watched (*watch)(const AnyLaunch&) = nullptr;  ///< Null unless the key has `can_watch`.
};

/// Runs the candidate that the tuner selects. If its launch is unsupported, rejects it and runs another.
void run_tuned(const Tuner& tuner, TuningKey& key, const AnyLaunch& launch, const PlacedKernels& kernels,
               const Instruments& instruments);

}  // namespace detail

/// The environment overrides these: PERCH_PLACEMENT is read like `placement`, and PERCH_CACHE is `off` or a path.
struct TunerOptions {
  bool use_cache = true;   ///< Whether choices are kept between runs.
  std::string cache_file;  ///< Empty means perch/tuning.txt under XDG_CACHE_HOME or ~/.cache.

  /// A placement to use, without measuring: "scratch" for every label, or a list such as "force=scratch,energy=global".
  std::string placement;

  /// Receives warnings about the cache; if empty, they go to stderr. The function must not use the tuner.
  std::function<void(const std::string& message)> warn;

  /// If false, reductions and scans always use their simplest placement, so that their rounding is reproducible.
  bool tune_reductions = true;

  /// Makes all processes of a job choose the same candidate. The function must replace each value by its maximum over
  /// the processes, as MPI_Allreduce does with MPI_IN_PLACE and MPI_MAX. All processes must launch the same labels in
  /// the same order. Every launch calls it, to agree on the size class.
  std::function<void(double* values, int count)> agree = {};

  /// Whether this process reads and writes the cache file. With `agree`, set it on one, which informs the others.
  bool owns_cache = true;
};

struct TunedChoice {
  std::string placement;
  TeamShape shape;
  int scratch_tables = 0;  ///< See Choice.
  ValueLayout layout = ValueLayout::automatic;
  KnotSearch search = KnotSearch::guide;
};

/// Finds the fastest placement on a program's own launches, for each label, table shape and size class. Every call
/// runs its kernel exactly once. It is a handle: copies share what has been learnt, and one may be a member of a
/// functor. Safe to use from several threads.
class Tuner {
 public:
  Tuner();
  explicit Tuner(TunerOptions options);

  /// Whether the label has been launched, and its latest table shape and size class are no longer being measured.
  bool settled(std::string_view label) const { return chosen(label).has_value(); }

  /// The choice for the label's latest launch, if it is settled.
  std::optional<TunedChoice> chosen(std::string_view label) const;

  /// Prints what was chosen for each label, and why.
  void report(std::ostream& out) const;

 private:
  friend detail::Internals;
  struct State;

  State& internals() const { return *state_; }

  detail::Handle<State> state_;
};

/// The tuner for launches that name none. To set its options, assign a Tuner to it before any thread launches.
Tuner& default_tuner();

}  // namespace perch
