#include "report/html/group.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include <perch/engine/report/format.hpp>
#include <perch/engine/report/summary.hpp>

#include "report/html/style.hpp"

namespace perch::engine {
namespace {

template <class NameOf>
std::vector<CaseGroup> grouped_by(const std::vector<NumberedCase>& cases, const NameOf& name_of) {
  std::vector<CaseGroup> groups;
  std::map<std::string, std::size_t> places;
  for (const auto& entry : cases) {
    const auto [place, is_new] = places.try_emplace(name_of(*entry.result), groups.size());
    if (is_new) groups.push_back({place->first, {}});
    groups[place->second].cases.push_back(entry);
  }
  return groups;
}

/// The last parameter with this name, since swept values follow the workload's own.
const Scalar* swept_value(const CaseResult& result, const std::string& key) {
  const auto found = std::find_if(result.parameters.rbegin(), result.parameters.rend(),
                                  [&key](const auto& entry) { return entry.first == key; });
  return found == result.parameters.rend() ? nullptr : &found->second;
}

}  // namespace

std::vector<CaseGroup> case_groups(const Results& results) {
  std::vector<NumberedCase> cases;
  cases.reserve(results.cases.size());
  for (const auto& result : results.cases) cases.push_back({&result, cases.size() + 1});
  return grouped_by(cases, [](const CaseResult& result) { return result.group.empty() ? result.name : result.group; });
}

std::optional<double> swept_number(const CaseResult& result, const std::string& key) {
  const Scalar* value = swept_value(result, key);
  if (const auto* whole = std::get_if<std::int64_t>(value)) return static_cast<double>(*whole);
  if (const auto* real = std::get_if<double>(value); real != nullptr && std::isfinite(*real)) return *real;
  return std::nullopt;
}

std::vector<SweepAxis> numeric_axes(const CaseGroup& group) {
  std::vector<SweepAxis> axes;
  for (const auto& key : group.cases.front().result->swept) {
    std::set<double> values;
    bool numeric = true;
    for (const auto& entry : group.cases) {
      const auto value = swept_number(*entry.result, key);
      if (value) values.insert(*value);
      numeric = numeric && value;
    }
    if (numeric && values.size() > 1) axes.push_back({key, {values.begin(), values.end()}});
  }
  return axes;
}

std::string axis_label(double value) {
  for (const auto& [unit, suffix] : {std::pair{0x1p30, "Gi"}, {0x1p20, "Mi"}, {1e6, "M"}, {0x1p10, "Ki"}, {1e3, "k"}}) {
    if (value >= unit && std::fmod(value, unit) == 0) return fmt::format("{}{}", value / unit, suffix);
  }
  return fmt::format("{}", value);
}

std::vector<CaseGroup> facets(const CaseGroup& group, const std::vector<std::string>& keys) {
  return grouped_by(group.cases, [&keys](const CaseResult& result) {
    Parameters others;
    for (const auto& key : result.swept) {
      const Scalar* value = swept_value(result, key);
      if (value != nullptr && std::find(keys.begin(), keys.end(), key) == keys.end()) others.emplace_back(key, *value);
    }
    return parameters_text(others);
  });
}

Legend::Legend(const CaseGroup& group) {
  for (const auto& entry : group.cases) {
    for (const auto& variant : entry.result->variants) {
      const bool won = variant.name == entry.result->best;
      if (!won && timing_of(variant) == nullptr) continue;
      const auto [place, is_new] = places_.try_emplace(variant.name, wins_.size());
      if (is_new) wins_.emplace_back(variant.name, 0);
      wins_[place->second].second += won ? 1 : 0;
    }
  }
  std::stable_sort(wins_.begin(), wins_.end(), [](const auto& a, const auto& b) { return a.second > b.second; });
  for (std::size_t i = 0; i < wins_.size(); ++i) places_[wins_[i].first] = i;
}

std::string Legend::style(const std::string& variant) const {
  return fmt::format("s{}", std::min(places_.at(variant), series_colours));
}

std::string Legend::letter(const std::string& variant) const {
  std::string letters;
  for (std::size_t rest = places_.at(variant) + 1; rest > 0; rest = (rest - 1) / 26) {
    letters.insert(letters.begin(), static_cast<char>('A' + (rest - 1) % 26));
  }
  return letters;
}

std::string Legend::badge(const std::string& variant) const {
  return fmt::format(R"(<span class="badge {}">{}</span>)", style(variant), letter(variant));
}

}  // namespace perch::engine
