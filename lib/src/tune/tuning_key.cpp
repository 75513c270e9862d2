#include "tune/tuning_key.hpp"

#include <perch/core/error.hpp>
#include <perch/engine/host.hpp>
#include <perch/engine/statistics.hpp>

namespace perch::detail {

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

engine::CacheKey cache_key(const TuningKey& key) {
  return {std::string(key.label) + "; tables " + tables_text(key) + "; items " +
              std::to_string(engine::size_class(key.items)) + "; kernel " + std::string(key.kernel),
          std::string(key.device),
          "Perch " PERCH_VERSION "; " + std::string(key.build) + "; binary " + engine::binary_id(key.build.data())};
}

std::string cache_entry(const Candidate& candidate) {
  const TeamShape& shape = candidate.shape;
  std::string name(candidate.placement);
  if (shape.team_size != 0) name += " team_size=" + std::to_string(shape.team_size);
  if (shape.items_per_thread != 0) name += " items_per_thread=" + std::to_string(shape.items_per_thread);
  return name;
}

}  // namespace perch::detail
