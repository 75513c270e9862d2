#include <perch/engine/search.hpp>

#include <algorithm>

#include <perch/core/error.hpp>

namespace perch::engine {
namespace {

constexpr int min_survivors = 3;
constexpr int fewest_rounds = 3;  // Applies even if a very slow candidate has used up most_cost.

/// A candidate is pruned if its shortest launch exceeds (1 + margin) times the fastest median. The margin starts wide,
/// because another program may have slowed a first sample, and narrows with each round.
double pruning_margin(int round) { return round == 1 ? 4.0 : std::max(most_regret, 0.8 / (round * round)); }

}  // namespace

Search::Search(const std::vector<int>& kernels, const SearchLimits& limits) : limits_(limits) {
  if (kernels.empty()) throw Error("there is no candidate to tune");
  states_.reserve(kernels.size());
  for (const int kernel : kernels) states_.push_back({kernel});
  advance();
}

std::vector<int> Search::active() const {
  std::vector<int> candidates;
  for (int i = 0; i < static_cast<int>(states_.size()); ++i) {
    if (states_[i].removed == Stop::none) candidates.push_back(i);
  }
  return candidates;
}

bool Search::is_due(int candidate) const {
  return states_[candidate].removed == Stop::none && time(candidate).samples < round_;
}

double Search::score(int candidate) const {
  const bool can_win = time(candidate).samples > 0 && states_[candidate].kernel >= 0;
  return can_win ? time(candidate).median : std::numeric_limits<double>::infinity();
}

int Search::next() {
  if (settled()) return choice_;
  // advance() ensures that some candidate is due until the search is settled.
  const int count = static_cast<int>(states_.size());
  while (!is_due(cursor_ % count)) ++cursor_;
  return cursor_++ % count;
}

bool Search::record(int candidate, double seconds, double cost, bool warm) {
  if (settled()) return false;
  ++launches_;
  spent_ += cost;
  CandidateState& state = states_[candidate];
  state.spent += cost;
  state.min_seconds = std::min(state.min_seconds, seconds);
  ++state.launches;
  const bool counts = state.warm || warm;
  if (counts) state.samples.push_back(seconds);
  if (!counts) cursor_ = candidate;  // Its sample comes next, in case the program ends soon.
  state.time = estimate(state.samples);
  for (CandidateState& other : states_) other.warm = other.warm || other.kernel == state.kernel;
  advance();
  return counts;
}

void Search::forget_warm_ups() {
  for (CandidateState& state : states_) state.warm = false;
}

bool Search::reject(int candidate) {
  bool others = false;
  for (int i = 0; i < static_cast<int>(states_.size()); ++i) {
    others = others || (i != candidate && states_[i].removed != Stop::rejected);
  }
  if (!others) return false;
  states_[candidate].removed = Stop::rejected;
  if (choice_ == candidate || active().empty()) {
    for (CandidateState& state : states_) {
      if (state.removed == Stop::dropped) state.removed = Stop::none;
      state.samples.clear();
      state.time = {};
      state.launches = 0;
    }
    launches_ = 0;
    round_ = 1;
    choice_ = -1;
  }
  if (!settled()) advance();
  return true;
}

int Search::fastest() const {
  const std::vector<int> remaining = active();
  return *std::min_element(remaining.begin(), remaining.end(), [this](int a, int b) { return score(a) < score(b); });
}

int Search::best() const {
  if (settled()) return choice_;
  std::vector<Timing> times(states_.size());
  for (const int i : active()) times[i] = states_[i].kernel >= 0 ? time(i) : Timing{};
  const std::vector<int> ties = tied_for_fastest(times);
  return ties.empty() ? fastest() : ties.front();
}

Stop Search::stopped(int candidate) const {
  const CandidateState& state = states_[candidate];
  if (state.removed != Stop::none) return state.removed;
  const bool tight = state.time.samples >= limits_.min_samples && is_tight(state.time, limits_.precision);
  return settled() && tight ? Stop::precision : ended_;
}

/// The remaining allowance, in launches of the fastest. A warm-up costs as much as a sample, since any choice must load
/// its code.
double Search::launches_left() const {
  double cost = 0;
  for (const CandidateState& state : states_) cost += state.launches * state.time.median;
  const double by_cost = score(fastest()) > 0 ? limits_.most_cost - cost / score(fastest()) : limits_.most_cost;
  return std::min<double>(limits_.most_launches - launches_, by_cost);
}

void Search::prune() {
  const double limit = (1 + pruning_margin(round_)) * score(fastest());
  const double share = (limits_.budget + limits_.grace) / static_cast<double>(states_.size());
  const int recommended = best();
  std::vector<int> remaining = active();
  std::stable_sort(remaining.begin(), remaining.end(), [this](int a, int b) { return score(a) < score(b); });

  // A round may spend a quarter of the launches that are left, and the second round half.
  const double survivors = std::max<double>(min_survivors, launches_left() / (round_ == 1 ? 2 : 4));
  int rank = 0;
  for (const int candidate : remaining) {
    CandidateState& state = states_[candidate];
    const bool lost = ++rank > survivors || state.min_seconds > limit;
    const bool owed_samples = limits_.for_report && round_ < limits_.min_samples && state.spent < share;
    if (lost && !owed_samples && candidate != recommended) state.removed = Stop::dropped;
  }
}

/// Called after each round. Returns `none` if the search should continue.
Stop Search::reason_to_end(const std::vector<int>& remaining) const {
  const bool enough = round_ >= limits_.min_samples;
  const auto tight = [this](int i) { return is_tight(time(i), limits_.precision); };
  if (enough && std::all_of(remaining.begin(), remaining.end(), tight)) return Stop::precision;
  if (round_ >= limits_.max_samples) return Stop::max_samples;
  const bool out_of_launches = round_ >= fewest_rounds && static_cast<double>(remaining.size()) > launches_left();
  return out_of_launches || spent_ >= limits_.budget + (enough ? 0 : limits_.grace) ? Stop::budget : Stop::none;
}

void Search::advance() {
  std::vector<int> remaining = active();
  while ((remaining.size() > 1 || limits_.for_report) && launches_ < limits_.most_launches) {
    if (std::any_of(remaining.begin(), remaining.end(), [this](int i) { return is_due(i); })) return;
    prune();
    remaining = active();
    ended_ = reason_to_end(remaining);
    if (ended_ != Stop::none) break;
    cursor_ = remaining[round_++ % remaining.size()];  // The order rotates, so that none always goes first.
  }
  settle(best());
}

}  // namespace perch::engine
