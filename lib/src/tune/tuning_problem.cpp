#include "tune/tuning_problem.hpp"

#include <algorithm>
#include <iomanip>
#include <iterator>
#include <locale>
#include <sstream>

#include "tune/tuning_key.hpp"

namespace perch::detail {
namespace {

constexpr std::string_view unfinished = "unfinished";

/// The search's budget, in launches of the fastest candidate. With the watch and the fences, it stays within 60.
constexpr double most_tuning_cost = 46;

engine::Search search_among(const std::vector<CheckedCandidate>& candidates) {
  std::vector<int> kernels(candidates.size());
  std::transform(candidates.begin(), candidates.end(), kernels.begin(),
                 [](const CheckedCandidate& one) { return one.kernel; });
  engine::SearchLimits limits;
  limits.most_cost = most_tuning_cost;
  return engine::Search(kernels, limits);
}

}  // namespace

TuningProblem::TuningProblem(const TuningKey& key, const std::vector<CheckedCandidate>& listed, bool is_forced)
    : kernel_(key.kernel),
      device_(key.device),
      build_(key.build),
      tables_(key.tables),
      settings_(key.settings),
      items_class_(engine::size_class(key.items)),
      stored_as_(cache_key(key)),
      title_(std::string(key.label) + " (tables " + tables_text(key) + ", " + std::to_string(items_class_) +
             "+ items)"),
      candidates_(is_forced ? listed : runnable(listed, {}, std::string(key.label))),
      search_(search_among(candidates_)),
      watch_due_(key.can_watch && std::any_of(candidates_.begin(), candidates_.end(),
                                              [](const CheckedCandidate& one) { return one.placement().prunable(); })) {
  for (const CheckedCandidate& each : candidates_) {
    trials_.push_back({each.kernel, each.settings()});
    trials_.back().candidate = static_cast<int>(trials_.size()) - 1;
  }
  if (is_forced) {
    settle(0, Source::forced);
  } else {
    std::copy_if(listed.begin(), listed.end(), std::back_inserter(skipped_),
                 [](const CheckedCandidate& one) { return one.support.status != Support::Status::ok; });
  }
}

void TuningProblem::settle(int candidate, Source source) {
  search_.settle(candidate);
  source_ = source;
}

Trial TuningProblem::plain_trial(int candidate, std::int64_t items) {
  Trial trial = trials_[candidate];
  trial.problem = this;
  trial.items = items;
  return trial;
}

std::vector<CheckedCandidate> TuningProblem::open_to_a_study() const {
  if (is_fixed()) return {candidates_[best()]};
  std::vector<CheckedCandidate> all = candidates_;
  all.insert(all.end(), skipped_.begin(), skipped_.end());
  return all;
}

int TuningProblem::position_for(const Candidate& wanted) const {
  if (is_fixed()) return best();
  const auto runs = [](const CheckedCandidate& each) { return static_cast<bool>(each.support); };
  auto found = std::find(candidates_.begin(), candidates_.end(), wanted);
  if (found == candidates_.end() || !runs(*found)) found = std::find_if(candidates_.begin(), candidates_.end(), runs);
  return static_cast<int>(found - candidates_.begin());
}

Trial TuningProblem::untimed_trial(std::int64_t items, bool captured) {
  int candidate = best();
  if (captured && !candidates_[candidate].replayable) {
    const auto other = std::find_if(candidates_.begin(), candidates_.end(),
                                    [](const CheckedCandidate& one) { return one.replayable && one.support; });
    if (other != candidates_.end()) candidate = static_cast<int>(other - candidates_.begin());
  }
  Trial trial = plain_trial(candidate, items);
  trial.captured = captured;
  return trial;
}

Trial TuningProblem::next_trial(const TuningKey& key) {
  if (settled() || key.captured) return untimed_trial(key.items, key.captured);
  Trial trial = plain_trial(watch_due_ ? best() : search_.next(), key.items);
  trial.kind = watch_due_ ? Trial::Kind::watched : Trial::Kind::timed;
  return trial;
}

void TuningProblem::record(int candidate, double seconds) {
  if (settled()) return;  // Another thread's launch ended the search.
  progressed_ = true;
  lone_warm_up_.reset();
  if (search_.record(candidate, seconds)) {
    events_.push_back({candidate, seconds});
  } else if (launches_here_ == 0) {
    lone_warm_up_ = {candidate, seconds};
  }
  ++launches_here_;
}

bool TuningProblem::reject(int candidate, const std::string& reason, bool may_reopen) {
  const bool was_settled = settled();
  if (!search_.reject(candidate)) return false;
  candidates_[candidate].support = {Support::Status::skipped, {}, reason};
  events_.push_back({candidate, -1});
  if (was_settled && (is_fixed() || !may_reopen)) {
    search_.settle(best());
  } else {
    source_ = Source::measured;
  }
  return true;
}

std::string TuningProblem::cache_entry() const {
  // Store nothing if candidates were only rejected: the last may fail too, for a reason that is not in the key.
  if (source_ != Source::measured || !progressed_) return {};
  if (settled()) return to_string(candidates_[best()]);
  std::ostringstream text;
  text.imbue(std::locale::classic());
  text << unfinished;
  for (const Event& event : events_) text << ' ' << event.candidate << ' ' << event.seconds;
  // A program that launches only once never gets past the warm-up, so that time is stored as a sample.
  if (lone_warm_up_) text << ' ' << lone_warm_up_->candidate << ' ' << lone_warm_up_->seconds;
  return text.str();
}

bool TuningProblem::may_replace(const std::string& entry) const {
  return entry == recalled || std::string_view(entry).substr(0, unfinished.size()) == unfinished;
}

/// Returns {1, candidate, seconds, ...} for an unfinished search, and {candidate + 2} for a settled choice.
std::vector<double> TuningProblem::parse(const std::string& entry) const {
  for (std::size_t i = 0; i < candidates_.size(); ++i) {
    if (entry == to_string(candidates_[i])) return {static_cast<double>(i + 2)};
  }
  std::istringstream text(entry);
  text.imbue(std::locale::classic());
  std::string word;
  if (!(text >> word) || word != unfinished) return {};
  std::vector<double> parsed{1};
  for (Event event{}; text >> event.candidate >> event.seconds;) {
    if (event.candidate < 0 || event.candidate >= static_cast<int>(candidates_.size())) return {};
    parsed.insert(parsed.end(), {static_cast<double>(event.candidate), event.seconds});
  }
  return parsed;
}

void TuningProblem::resume(const std::vector<double>& parsed) {
  if (parsed.empty()) return;
  if (parsed[0] >= 2) return settle(static_cast<int>(parsed[0]) - 2, Source::cached);
  watch_due_ = false;
  for (std::size_t i = 1; i + 1 < parsed.size(); i += 2) {
    const Event event{static_cast<int>(parsed[i]), parsed[i + 1]};
    if (event.seconds < 0) {
      reject(event.candidate, "it was rejected in an earlier run");
    } else if (search_.record(event.candidate, event.seconds, 0, true)) {
      events_.push_back(event);
    }
  }
  search_.forget_warm_ups();
  progressed_ = settled();
}

std::string TuningProblem::reason_for_choice() const {
  const std::string launches = std::to_string(search_.launches()) + " launches";
  if (!settled()) return "leading after " + launches + "; still tuning";
  if (source_ == Source::forced) return "forced";
  if (source_ == Source::studied) return "chosen by a study";
  if (source_ == Source::cached) return "from the cache";
  if (source_ == Source::reproducible) return "the simplest, since reductions are not tuned";
  const engine::Timing chosen = search_.time(best());
  if (chosen.samples == 0) return "the only candidate that can run";
  std::string reason = (best() == search_.fastest() ? "the fastest in " : "the simplest of those tied in ") + launches;
  for (int i = 0; i < static_cast<int>(candidates_.size()); ++i) {
    if (search_.stopped(i) != engine::Stop::dropped || search_.time(i).median >= chosen.median) continue;
    return "the best of those left after " + launches + "; launches got slower after others were dropped";
  }
  return reason;
}

std::string TuningProblem::explain() const {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  text << title_ << ": " << to_string(candidates_[best()]) << ", " << reason_for_choice() << '\n';
  if (const std::string& tables = candidates_[best()].tables; !tables.empty()) text << "  " << tables << '\n';

  std::size_t width = 0;
  for (const auto* list : {&candidates_, &skipped_}) {
    for (const CheckedCandidate& candidate : *list) width = std::max(width, to_string(candidate).size());
  }
  const auto row = [&](const CheckedCandidate& candidate, bool is_best) -> std::ostream& {
    return text << (is_best ? "  * " : "    ") << std::left << std::setw(static_cast<int>(width))
                << to_string(candidate);
  };
  const double chosen = search_.time(best()).median;
  for (int i = 0; i < static_cast<int>(candidates_.size()); ++i) {
    const engine::Timing time = search_.time(i);
    if (time.samples == 0 || !candidates_[i].support) continue;
    row(candidates_[i], i == best()) << std::right << std::defaultfloat << std::setprecision(4) << std::setw(11)
                                     << time.median * 1e9 << " ns/item";
    if (chosen > 0) text << std::fixed << std::setprecision(2) << std::setw(8) << time.median / chosen << 'x';
    text << std::setw(4) << time.samples << (time.samples == 1 ? " sample" : " samples")
         << (search_.stopped(i) == engine::Stop::dropped ? ", dropped\n" : "\n");
  }
  for (const auto* list : {&candidates_, &skipped_}) {
    for (const CheckedCandidate& candidate : *list) {
      if (!candidate.support) row(candidate, false) << "  skipped: " << candidate.support.reason << '\n';
      if (list == &skipped_ && candidate.support)
        row(candidate, false) << "  the same as " << candidate.support.same_as << '\n';
    }
  }
  return text.str();
}

}  // namespace perch::detail
