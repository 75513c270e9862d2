#include <perch/tune/search.hpp>

#include <algorithm>

#include <perch/core/error.hpp>

namespace perch::detail {
namespace {

constexpr int enough_rounds = 5;  // If the intervals are tight.
constexpr int most_rounds = 25;
constexpr double search_precision = 0.01;
constexpr double most_regret = 0.03;  // What simplicity may cost, however wide the intervals are.
constexpr int fewest_finalists = 3;

/// How far behind the leader a candidate's quickest launch may be. One sample may have been interrupted, so it only
/// condemns the hopeless.
double allowed_lag(int round) { return round == 1 ? 4.0 : std::max(most_regret, 0.8 / (round * round)); }

}  // namespace

Search::Search(const std::vector<int>& kernels, int most_launches) : most_launches_(most_launches) {
  if (kernels.empty()) throw Error("there is no candidate to tune");
  runners_.reserve(kernels.size());
  for (const int kernel : kernels) runners_.push_back({kernel});
  advance();
}

std::vector<int> Search::racing() const {
  std::vector<int> candidates;
  for (int i = 0; i < static_cast<int>(runners_.size()); ++i) {
    if (standing(i) == Standing::racing) candidates.push_back(i);
  }
  return candidates;
}

bool Search::is_due(int candidate) const {
  return standing(candidate) == Standing::racing && static_cast<int>(runners_[candidate].samples.size()) < round_;
}

/// The lower median: noise only adds time, so of two samples the quicker is the one to trust.
double Search::score(int candidate) const {
  std::vector<double> samples = runners_[candidate].samples;
  if (samples.empty()) return std::numeric_limits<double>::infinity();
  std::sort(samples.begin(), samples.end());
  return samples[(samples.size() - 1) / 2];
}

int Search::next() {
  if (settled()) return choice_;
  // An unsettled race always has a candidate that is due: advance() sees to it.
  const int count = static_cast<int>(runners_.size());
  while (!is_due(cursor_ % count)) ++cursor_;
  return cursor_++ % count;
}

void Search::record(int candidate, double seconds) {
  if (settled()) return;
  ++launches_;
  Runner& runner = runners_[candidate];
  runner.quickest = std::min(runner.quickest, seconds);
  if (runner.warm) runner.samples.push_back(seconds);
  for (Runner& other : runners_) other.warm = other.warm || other.kernel == runner.kernel;
  advance();
}

bool Search::reject(int candidate) {
  bool others = false;
  for (int i = 0; i < static_cast<int>(runners_.size()); ++i) {
    others = others || (i != candidate && standing(i) != Standing::rejected);
  }
  if (!others) return false;
  runners_[candidate].standing = Standing::rejected;
  if (choice_ == candidate || racing().empty()) {
    for (Runner& runner : runners_) {
      if (runner.standing == Standing::dropped) runner.standing = Standing::racing;
      runner.samples.clear();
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
  const int leader = fastest();
  for (const int candidate : racing()) {
    if (score(candidate) <= (1 + most_regret) * score(leader) && tied(time(candidate), time(leader))) return candidate;
  }
  return leader;
}

void Search::drop_losers() {
  const double limit = (1 + allowed_lag(round_)) * score(fastest());
  const int favourite = best();
  std::vector<int> field = racing();
  std::stable_sort(field.begin(), field.end(), [this](int a, int b) { return score(a) < score(b); });

  // From the second round on, each may spend a quarter of the launches that are left.
  const int places = round_ == 1 ? most_launches_ : std::max(fewest_finalists, (most_launches_ - launches_) / 4);
  int place = 0;
  for (const int candidate : field) {
    const bool lost = ++place > places || runners_[candidate].quickest > limit;
    if (lost && candidate != favourite) runners_[candidate].standing = Standing::dropped;
  }
}

void Search::advance() {
  std::vector<int> field = racing();
  while (field.size() > 1 && launches_ < most_launches_) {
    if (std::any_of(field.begin(), field.end(), [this](int i) { return is_due(i); })) return;
    drop_losers();
    field = racing();
    const bool tight = round_ >= enough_rounds && std::all_of(field.begin(), field.end(), [this](int i) {
                         return is_tight(time(i), search_precision);
                       });
    if (tight || round_ == most_rounds || launches_ + static_cast<int>(field.size()) > most_launches_) break;
    cursor_ = field[round_++ % field.size()];  // The order rotates, so that none always goes first.
  }
  settle(best());
}

}  // namespace perch::detail
