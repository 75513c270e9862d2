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
#include <perch/placement/resources.hpp>

namespace perch {

class Tuner;

namespace detail {

struct TableShape {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::int64_t value_bytes = 0;

  bool operator==(const TableShape& other) const {
    return rows == other.rows && columns == other.columns && value_bytes == other.value_bytes;
  }
};

/// What makes two launches the same tuning problem. The views need to live only during the call.
struct TuningKey {
  std::string_view label;
  std::string_view kernel;  ///< The kernel's and the tables' types.
  std::string_view device;  ///< Backend, device name, thread count and Kokkos version.
  std::string_view build;   ///< The compiler and flags. Where this text lies tells which binary holds the kernel.
  std::int64_t items = 0;   ///< The tuner reduces this to a size class.
  std::array<TableShape, most_tables> tables = {};  ///< Those past the last are all zeros.
  std::optional<std::array<int, 3>> settings = {};  ///< A shipped kernel's or a policy's, where they change the speed.
  bool combines = false;                            ///< It is a reduction or a scan.
  bool can_watch = false;                           ///< A sampled watch would tell how its warps read.
  bool captured = false;                            ///< It goes into a graph, so it can be neither timed nor watched.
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
    timed,   ///< The time must go to finish_trial.
    watched  ///< Not in this placement, but under a sampled watch, whose findings must go to finish_watch.
  };
  int kernel = 0;  ///< See CheckedCandidate.
  TeamShape shape;
  Kind kind = Kind::plain;
  void* problem = nullptr;
  int candidate = 0;
  std::int64_t items = 0;
  bool captured = false;
};

Trial begin_trial(const Tuner& tuner, TuningKey key, const CandidateSource& candidates);
void finish_trial(const Tuner& tuner, const Trial& trial, double seconds);
void finish_watch(const Tuner& tuner, const Trial& trial, const std::vector<AccessPattern>& patterns);

/// For a launch that was refused before it ran. Gives the trial to run in its place, unless no candidate is left.
std::optional<Trial> reject_trial(const Tuner& tuner, const Trial& trial);

}  // namespace detail

/// The environment overrides these: PERCH_PLACEMENT is read like `placement`, and PERCH_CACHE is `off` or a path.
struct TunerOptions {
  bool use_cache = true;   ///< Whether choices are kept between runs.
  std::string cache_file;  ///< Empty means perch/tuning.txt under XDG_CACHE_HOME or ~/.cache.

  /// A placement to use, without measuring: "scratch" for every label, or a list such as "force=scratch,energy=global".
  std::string placement;

  /// Takes warnings about the cache. If empty, they go to stderr. It must not use the tuner.
  std::function<void(const std::string& message)> warn;

  /// If false, reductions and scans always run in their simplest placement, and so round alike on every launch.
  bool tune_reductions = true;

  /// Makes the processes of a job choose alike. It must replace each number by its largest value over all of them, as
  /// MPI_Allreduce does with MPI_IN_PLACE and MPI_MAX. All must then launch the same labels in the same order.
  /// Each launch calls it, to agree on the size class.
  std::function<void(double* values, int count)> agree = {};

  /// Only a process with this set touches the cache file. With `agree`, set it on one, which tells the others.
  bool owns_cache = true;
};

struct TunedChoice {
  std::string placement;
  TeamShape shape;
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

}  // namespace perch
