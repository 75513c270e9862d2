#include "tune/tuning_key.hpp"

#include <perch/core/error.hpp>
#include <perch/engine/environment.hpp>

namespace perch::detail {

std::string tables_text(const TuningKey& key) {
  using std::to_string;
  std::string text;
  for (const TableShape& table : key.tables) {
    if (table.value_bytes == 0) break;
    text += (text.empty() ? "" : ",") + to_string(table.rows) + "x" + to_string(table.columns) + "x" +
            to_string(table.value_bytes) + "B";
  }
  if (const auto& settings = key.settings) {
    text += ",(" + to_string((*settings)[0]) + " " + to_string((*settings)[1]) + " " + to_string((*settings)[2]) + ")";
  }
  return text;
}

std::vector<CheckedCandidate> runnable(const std::vector<CheckedCandidate>& all, std::string_view forced,
                                       const std::string& label) {
  std::vector<CheckedCandidate> candidates;
  std::string reasons;
  for (const CheckedCandidate& candidate : all) {
    if (!forced.empty() && candidate.placement().name != forced) continue;
    if (!candidate.support) {
      reasons.append("\n  ").append(candidate.placement().name).append(": ").append(candidate.support.reason);
    } else if (candidate.support.status == Support::Status::ok || !forced.empty()) {
      candidates.push_back(candidate);
    }
  }
  if (candidates.empty()) throw Error("\"" + label + "\" has no placement that it can use:" + reasons);
  return candidates;
}

engine::CacheKey cache_key(const TuningKey& key) {
  return engine::cache_key(key.label, tables_text(key), key.items, key.kernel, key.device, key.build);
}

}  // namespace perch::detail
