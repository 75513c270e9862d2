#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <iosfwd>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <perch/launch/candidate.hpp>
#include <perch/tune/cache.hpp>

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
  std::string_view build;   ///< The compiler and flags of the calling translation unit.
  const TableShape* tables = nullptr;
  std::size_t table_count = 0;
  std::int64_t items = 0;                           ///< The tuner reduces this to a size class.
  std::optional<std::array<int, 3>> settings = {};  ///< A shipped kernel's, where they change its speed.
};

/// The distinct candidates that can run, or those of the placement `forced`. Throws Error, with the reasons, if none
/// can.
std::vector<Candidate> runnable(const std::vector<Candidate>& all, std::string_view forced, const std::string& label);

/// The one key of the cache file, for tuners, studies and decks.
CacheKey cache_key(const TuningKey& key);

/// A candidate as the cache file and a tuner's report spell it.
std::string cache_entry(const Candidate& candidate);

/// Lists the candidates. Given a forced placement's name, it lists that placement alone, or throws perch::Error.
using CandidateSource = std::function<std::vector<Candidate>(std::string_view forced)>;

/// The tuner's instruction for one launch.
struct Trial {
  int position = 0;
  TeamShape shape;
  bool timed = false;  ///< If set, the launch must be timed and reported to finish_trial.
  void* problem = nullptr;
  int candidate = 0;
  std::int64_t items = 0;
};

Trial begin_trial(Tuner& tuner, const TuningKey& key, const CandidateSource& candidates);
void finish_trial(Tuner& tuner, const Trial& trial, double seconds);

/// Strikes off a candidate whose launch was refused before it ran. Returns false if no other is left.
bool reject_trial(Tuner& tuner, const Trial& trial);

}  // namespace detail

/// The environment overrides these: PERCH_PLACEMENT names a placement, and PERCH_CACHE is `off` or a path.
struct TunerOptions {
  bool use_cache = true;   ///< Whether choices are kept between runs.
  std::string cache_file;  ///< Empty means perch/tuning.txt under XDG_CACHE_HOME or ~/.cache.
  std::string placement;   ///< If set, this placement is used and nothing is measured.

  /// Takes warnings about the cache. If empty, they go to stderr. It must not use the tuner.
  std::function<void(const std::string& message)> warn;
};

struct TunedChoice {
  std::string placement;
  TeamShape shape;
};

/// Finds the fastest placement on a program's own launches, for each label, table shape and size class. Every call
/// runs its kernel exactly once. Safe to use from several threads.
class Tuner {
 public:
  Tuner();
  explicit Tuner(TunerOptions options);
  Tuner(Tuner&& other) noexcept;
  Tuner& operator=(Tuner&& other) noexcept;
  ~Tuner();

  /// Whether the label has been launched, and its latest table shape and size class are no longer being measured.
  bool settled(std::string_view label) const { return chosen(label).has_value(); }

  /// The choice for the label's latest launch, if it is settled.
  std::optional<TunedChoice> chosen(std::string_view label) const;

  /// Prints what was chosen for each label, and why.
  void report(std::ostream& out) const;

 private:
  friend detail::Trial detail::begin_trial(Tuner&, const detail::TuningKey&, const detail::CandidateSource&);
  friend void detail::finish_trial(Tuner&, const detail::Trial&, double);
  friend bool detail::reject_trial(Tuner&, const detail::Trial&);

  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace perch
