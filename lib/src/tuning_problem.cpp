#include "tuning_problem.hpp"

#include <algorithm>
#include <iomanip>
#include <locale>
#include <sstream>
#include <utility>

namespace perch::detail {
namespace {

std::vector<int> placement_ids(const std::vector<Candidate>& candidates) {
  std::vector<int> ids(candidates.size());
  std::transform(candidates.begin(), candidates.end(), ids.begin(), [](const Candidate& one) { return one.id; });
  return ids;
}

std::string candidate_name(const Candidate& candidate) {
  const TeamShape& shape = candidate.shape;
  std::string name = candidate.placement;
  if (shape.team_size != 0) name += " team_size=" + std::to_string(shape.team_size);
  if (shape.items_per_thread != 0) name += " items_per_thread=" + std::to_string(shape.items_per_thread);
  return name;
}

/// "1x256x4B,16x8x2B", and then any settings: ",(16 2 0)".
std::string tables_text(const TuningProblem& problem) {
  using std::to_string;
  std::string text;
  for (const TableShape& table : problem.tables) {
    text += (text.empty() ? "" : ",") + to_string(table.rows) + "x" + to_string(table.columns) + "x" +
            to_string(table.value_bytes) + "B";
  }
  if (const auto& settings = problem.settings) {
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

TuningProblem::TuningProblem(const TuningKey& key, std::vector<Candidate> listed)
    : label(key.label),
      kernel(key.kernel),
      device(key.device),
      build(key.build),
      tables(key.tables, key.tables + key.table_count),
      settings(key.settings),
      items_class(size_class(key.items)),
      candidates(std::move(listed)),
      names(candidates.size()),
      search(placement_ids(candidates)) {
  std::transform(candidates.begin(), candidates.end(), names.begin(), candidate_name);
}

CacheKey TuningProblem::cache_key() const {
  return {label + "; tables " + tables_text(*this) + "; items " + std::to_string(items_class) + "; kernel " + kernel,
          device, "Perch " PERCH_VERSION "; " + build};
}

std::string TuningProblem::explain() const {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  text << label << " (tables " << tables_text(*this) << ", " << items_class << "+ items): " << names[search.best()]
       << ", " << reason_for_choice(*this) << '\n';

  std::size_t width = 0;
  for (const std::string& name : names) width = std::max(width, name.size());
  const double chosen = search.time(search.best()).median;
  for (int i = 0; i < static_cast<int>(names.size()); ++i) {
    const Estimate time = search.time(i);
    const bool rejected = search.standing(i) == Search::Standing::rejected;
    if (time.samples == 0 && !rejected) continue;
    text << (i == search.best() ? "  * " : "    ") << std::left << std::setw(static_cast<int>(width)) << names[i];
    if (rejected) {
      text << "  cannot be launched\n";
      continue;
    }
    text << std::right << std::defaultfloat << std::setprecision(4) << std::setw(11) << time.median * 1e9 << " ns/item";
    if (chosen > 0) text << std::fixed << std::setprecision(2) << std::setw(8) << time.median / chosen << 'x';
    text << std::setw(4) << time.samples << (time.samples == 1 ? " sample" : " samples")
         << (search.standing(i) == Search::Standing::dropped ? ", dropped\n" : "\n");
  }
  return text.str();
}

}  // namespace perch::detail
