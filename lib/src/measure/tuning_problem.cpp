#include "measure/tuning_problem.hpp"

#include <algorithm>
#include <iomanip>
#include <locale>
#include <sstream>
#include <utility>

#include <perch/core/error.hpp>

namespace perch::detail {
namespace {

std::vector<int> placement_ids(const std::vector<Candidate>& candidates) {
  std::vector<int> ids(candidates.size());
  std::transform(candidates.begin(), candidates.end(), ids.begin(), [](const Candidate& one) { return one.position; });
  return ids;
}

/// "1x256x4B,16x8x2B", and then any settings: ",(16 2 0)".
std::string tables_text(const TuningKey& key) {
  using std::to_string;
  std::string text;
  for (std::size_t i = 0; i < key.table_count; ++i) {
    const TableShape& table = key.tables[i];
    text += (text.empty() ? "" : ",") + to_string(table.rows) + "x" + to_string(table.columns) + "x" +
            to_string(table.value_bytes) + "B";
  }
  if (const auto& settings = key.settings) {
    text += ",(" + to_string((*settings)[0]) + " " + to_string((*settings)[1]) + " " + to_string((*settings)[2]) + ")";
  }
  return text;
}

std::string reason_for_choice(const TuningProblem& problem) {
  const Search& search = problem.search;
  const std::string launches = std::to_string(search.launches()) + " launches";
  if (!search.settled()) return "leading after " + launches + "; still tuning";
  if (problem.source == TuningProblem::Source::forced) return "forced";
  if (problem.source == TuningProblem::Source::cached) return "from the cache";
  if (search.time(search.best()).samples == 0) return "the only candidate that can run";
  return (search.best() == search.fastest() ? "the fastest in " : "the simplest of those tied in ") + launches;
}

}  // namespace

std::vector<Candidate> runnable(const std::vector<Candidate>& all, std::string_view forced, const std::string& label) {
  std::vector<Candidate> candidates;
  std::string reasons;
  for (const Candidate& candidate : all) {
    if (!forced.empty() && candidate.placement != forced) continue;
    if (!candidate.support) {
      reasons.append("\n  ").append(candidate.placement).append(": ").append(candidate.support.reason);
    } else if (candidate.support.status == Support::Status::ok || !forced.empty()) {
      candidates.push_back(candidate);
    }
  }
  if (candidates.empty()) throw Error("\"" + label + "\" has no placement that it can use:" + reasons);
  return candidates;
}

CacheKey cache_key(const TuningKey& key) {
  return {std::string(key.label) + "; tables " + tables_text(key) + "; items " + std::to_string(size_class(key.items)) +
              "; kernel " + std::string(key.kernel),
          std::string(key.device), "Perch " PERCH_VERSION "; " + std::string(key.build)};
}

std::string cache_entry(const Candidate& candidate) {
  const TeamShape& shape = candidate.shape;
  std::string name(candidate.placement);
  if (shape.team_size != 0) name += " team_size=" + std::to_string(shape.team_size);
  if (shape.items_per_thread != 0) name += " items_per_thread=" + std::to_string(shape.items_per_thread);
  return name;
}

TuningProblem::TuningProblem(const TuningKey& key, std::vector<Candidate> listed)
    : label(key.label),
      kernel(key.kernel),
      device(key.device),
      build(key.build),
      tables(key.tables, key.tables + key.table_count),
      settings(key.settings),
      items_class(size_class(key.items)),
      stored_as(cache_key(key)),
      title(label + " (tables " + tables_text(key) + ", " + std::to_string(items_class) + "+ items)"),
      candidates(std::move(listed)),
      names(candidates.size()),
      search(placement_ids(candidates)) {
  std::transform(candidates.begin(), candidates.end(), names.begin(), cache_entry);
}

std::string TuningProblem::explain() const {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  text << title << ": " << names[search.best()] << ", " << reason_for_choice(*this) << '\n';

  std::size_t width = 0;
  for (const std::string& name : names) width = std::max(width, name.size());
  const double chosen = search.time(search.best()).median;
  for (int i = 0; i < static_cast<int>(names.size()); ++i) {
    const Timing time = search.time(i);
    const bool rejected = search.stopped(i) == Stop::rejected;
    if (time.samples == 0 && !rejected) continue;
    text << (i == search.best() ? "  * " : "    ") << std::left << std::setw(static_cast<int>(width)) << names[i];
    if (rejected) {
      text << "  cannot be launched\n";
      continue;
    }
    text << std::right << std::defaultfloat << std::setprecision(4) << std::setw(11) << time.median * 1e9 << " ns/item";
    if (chosen > 0) text << std::fixed << std::setprecision(2) << std::setw(8) << time.median / chosen << 'x';
    text << std::setw(4) << time.samples << (time.samples == 1 ? " sample" : " samples")
         << (search.stopped(i) == Stop::dropped ? ", dropped\n" : "\n");
  }
  return text.str();
}

}  // namespace perch::detail
