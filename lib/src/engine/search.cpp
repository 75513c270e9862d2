#include <perch/engine/search.hpp>

#include <algorithm>

#include <perch/core/error.hpp>

namespace perch::engine {
namespace {

constexpr int fewest_finalists = 3;
constexpr int fewest_rounds = 3;  // Even where a hopeless candidate has used up most_cost.

/// How far a candidate's quickest launch may be behind the leader's median. The margin starts wide, because a first
/// sample may have been slowed by another program, and narrows as samples add up.
double allowed_lag(int round) { return round == 1 ? 4.0 : std::max(most_regret, 0.8 / (round * round)); }

}  // namespace

Search::Search(const std::vector<int>& kernels, const SearchLimits& limits) : limits_(limits) {
  if (kernels.empty()) throw Error("there is no candidate to tune");
  runners_.reserve(kernels.size());
  for (const int kernel : kernels) runners_.push_back({kernel});
  advance();
}

std::vector<int> Search::racing() const {
  std::vector<int> candidates;
  for (int i = 0; i < static_cast<int>(runners_.size()); ++i) {
    if (runners_[i].out == Stop::none) candidates.push_back(i);
  }
  return candidates;
}

bool Search::is_due(int candidate) const {
  return runners_[candidate].out == Stop::none && time(candidate).samples < round_;
}

double Search::score(int candidate) const {
  const bool contends = time(candidate).samples > 0 && runners_[candidate].kernel >= 0;
  return contends ? time(candidate).median : std::numeric_limits<double>::infinity();
}

int Search::next() {
  if (settled()) return choice_;
  // An unsettled race always has a candidate that is due: advance() sees to it.
  const int count = static_cast<int>(runners_.size());
  while (!is_due(cursor_ % count)) ++cursor_;
  return cursor_++ % count;
}

bool Search::record(int candidate, double seconds, double cost, bool warm) {
  if (settled()) return false;
  ++launches_;
  spent_ += cost;
  Runner& runner = runners_[candidate];
  runner.spent += cost;
  runner.quickest = std::min(runner.quickest, seconds);
  ++runner.launches;
  const bool counts = runner.warm || warm;
  if (counts) runner.samples.push_back(seconds);
  if (!counts) cursor_ = candidate;  // Its sample comes next, in case the program ends soon.
  runner.time = estimate(runner.samples);
  for (Runner& other : runners_) other.warm = other.warm || other.kernel == runner.kernel;
  advance();
  return counts;
}

void Search::forget_warm_ups() {
  for (Runner& runner : runners_) runner.warm = false;
}

bool Search::reject(int candidate) {
  bool others = false;
  for (int i = 0; i < static_cast<int>(runners_.size()); ++i) {
    others = others || (i != candidate && runners_[i].out != Stop::rejected);
  }
  if (!others) return false;
  runners_[candidate].out = Stop::rejected;
  if (choice_ == candidate || racing().empty()) {
    for (Runner& runner : runners_) {
      if (runner.out == Stop::dropped) runner.out = Stop::none;
      runner.samples.clear();
      runner.time = {};
      runner.launches = 0;
    }
    launches_ = 0;
    round_ = 1;
    choice_ = -1;
  }
  if (!settled()) advance();
  return true;
}

int Search::fastest() const {
  const std::vector<int> field = racing();
  return *std::min_element(field.begin(), field.end(), [this](int a, int b) { return score(a) < score(b); });
}

int Search::best() const {
  if (settled()) return choice_;
  std::vector<Timing> times(runners_.size());
  for (const int i : racing()) times[i] = runners_[i].kernel >= 0 ? time(i) : Timing{};
  const std::vector<int> ties = tied_for_fastest(times);
  return ties.empty() ? fastest() : ties.front();
}

Stop Search::stopped(int candidate) const {
  const Runner& runner = runners_[candidate];
  if (runner.out != Stop::none) return runner.out;
  const bool tight = runner.time.samples >= limits_.min_samples && is_tight(runner.time, limits_.precision);
  return settled() && tight ? Stop::precision : ended_;
}

/// In launches of the fastest. A warm-up counts as a sample would, since loading code is a cost that any choice has.
double Search::launches_left() const {
  double cost = 0;
  for (const Runner& runner : runners_) cost += runner.launches * runner.time.median;
  const double by_cost = score(fastest()) > 0 ? limits_.most_cost - cost / score(fastest()) : limits_.most_cost;
  return std::min<double>(limits_.most_launches - launches_, by_cost);
}

void Search::drop_losers() {
  const double limit = (1 + allowed_lag(round_)) * score(fastest());
  const double share = (limits_.budget + limits_.grace) / static_cast<double>(runners_.size());
  const int favourite = best();
  std::vector<int> field = racing();
  std::stable_sort(field.begin(), field.end(), [this](int a, int b) { return score(a) < score(b); });

  // A round may spend a quarter of the launches that are left, and the second round half.
  const double places = std::max<double>(fewest_finalists, launches_left() / (round_ == 1 ? 2 : 4));
  int place = 0;
  for (const int candidate : field) {
    Runner& runner = runners_[candidate];
    const bool lost = ++place > places || runner.quickest > limit;
    const bool owed_samples = limits_.for_report && round_ < limits_.min_samples && runner.spent < share;
    if (lost && !owed_samples && candidate != favourite) runner.out = Stop::dropped;
  }
}

/// After a round, and `none` to go on.
Stop Search::reason_to_end(const std::vector<int>& field) const {
  const bool enough = round_ >= limits_.min_samples;
  const auto tight = [this](int i) { return is_tight(time(i), limits_.precision); };
  if (enough && std::all_of(field.begin(), field.end(), tight)) return Stop::precision;
  if (round_ >= limits_.max_samples) return Stop::max_samples;
  const bool out_of_launches = round_ >= fewest_rounds && static_cast<double>(field.size()) > launches_left();
  return out_of_launches || spent_ >= limits_.budget + (enough ? 0 : limits_.grace) ? Stop::budget : Stop::none;
}

void Search::advance() {
  std::vector<int> field = racing();
  while ((field.size() > 1 || limits_.for_report) && launches_ < limits_.most_launches) {
    if (std::any_of(field.begin(), field.end(), [this](int i) { return is_due(i); })) return;
    drop_losers();
    field = racing();
    ended_ = reason_to_end(field);
    if (ended_ != Stop::none) break;
    cursor_ = field[round_++ % field.size()];  // The order rotates, so that none always goes first.
  }
  settle(best());
}

}  // namespace perch::engine
