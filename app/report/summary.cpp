#include "report/summary.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "report/format.hpp"

namespace perch::app {
namespace {

template <class Value>
Value& group_named(std::vector<std::pair<std::string, Value>>& groups, const std::string& name) {
  for (auto& group : groups) {
    if (group.first == name) return group.second;
  }
  return groups.emplace_back(name, Value{}).second;
}

std::string stop_cause(const std::string& stopped) {
  if (stopped == "precision") return "reached the precision";
  if (stopped == "budget") return "ran out of time budget";
  if (stopped == "max_samples") return "reached max_samples";
  if (stopped == "dropped") return "dropped as clearly slower";
  return stopped;
}

/// "Sampling: 3 reached the precision (9 to 30 samples); 2 dropped as clearly slower (3 samples)."
std::string sampling_note(const CaseResult& result) {
  std::vector<std::pair<std::string, std::vector<int>>> samples_by_cause;
  for (const auto& [variant, seconds] : ranked(result)) {
    if (!variant->stopped.empty()) group_named(samples_by_cause, variant->stopped).push_back(seconds.samples);
  }
  std::vector<std::string> parts;
  for (const auto& [cause, samples] : samples_by_cause) {
    const auto [least, most] = std::minmax_element(samples.begin(), samples.end());
    const std::string range = *least == *most ? std::to_string(*most) : fmt::format("{} to {}", *least, *most);
    parts.push_back(fmt::format("{} {} ({} samples)", samples.size(), stop_cause(cause), range));
  }
  return parts.empty() ? "" : "Sampling: " + joined(parts, "; ") + ".";
}

std::string cache_note(const std::string& cache) {
  if (cache == "resident") return "Cache: resident. The data fits in the last-level cache, so GB/s can exceed copy.";
  if (cache == "cold") return "Cache: cold. The last-level cache was flushed before each sample.";
  if (cache == "streaming") return "Cache: streaming. The data is larger than the last-level cache.";
  return cache.empty() ? "" : "Cache: " + cache + ".";
}

}  // namespace

const Timing* timing_of(const VariantResult& variant) {
  if (variant.status != Status::ok || !variant.seconds) return nullptr;
  return std::isfinite(variant.seconds->median) && variant.seconds->median > 0 ? &*variant.seconds : nullptr;
}

std::vector<Ranked> ranked(const CaseResult& result) {
  std::vector<Ranked> rows;
  for (const auto& variant : result.variants) {
    if (const Timing* seconds = timing_of(variant)) rows.push_back({&variant, *seconds});
  }
  std::stable_sort(rows.begin(), rows.end(),
                   [](const Ranked& a, const Ranked& b) { return a.seconds.median < b.seconds.median; });
  return rows;
}

Standing standing(const CaseResult& result, const VariantResult& variant) {
  if (variant.name == result.best) return Standing::best;
  const bool tied = std::find(result.ties.begin(), result.ties.end(), variant.name) != result.ties.end();
  return tied ? Standing::tied : Standing::other;
}

std::string item_label(const CaseResult& result) {
  if (result.items <= 0) return "pass";
  return result.item_name.empty() ? "item" : result.item_name;
}

double per_item(const CaseResult& result, double seconds) {
  return seconds / static_cast<double>(std::max<std::int64_t>(result.items, 1));
}

double gigabytes_per_second(const VariantResult& variant, const Timing& seconds) {
  return static_cast<double>(variant.bytes) / seconds.median * 1e-9;
}

std::string interval_text(const Timing& seconds) {
  return "-" + percent_text(1 - seconds.low / seconds.median) + " +" + percent_text(seconds.high / seconds.median - 1);
}

std::string error_text(double error) { return error == 0 ? "0" : fmt::format("{:.1e}", error); }

std::string machine_name(const Machine& machine) {
  std::string detail = machine.backend;
  if (machine.threads > 0) detail += fmt::format(", {} thread{}", machine.threads, machine.threads == 1 ? "" : "s");
  if (machine.ranks > 1) detail += fmt::format(", {} ranks", machine.ranks);
  return machine.device + " (" + detail + ")";
}

std::string versions_text(const Machine& machine) {
  std::vector<std::string> parts;
  if (!machine.perch.empty()) parts.push_back("Perch " + machine.perch);
  if (!machine.kokkos.empty()) parts.push_back("Kokkos " + machine.kokkos);
  if (!machine.build.empty()) parts.push_back(machine.build);
  if (machine.cache_bytes > 0) parts.push_back(size_text(machine.cache_bytes) + " last-level cache");
  return joined(parts);
}

std::vector<std::pair<std::string, std::string>> ceilings(const Machine& machine) {
  const auto rate = [](double gflops) {
    return gflops >= 1000 ? figure_text(gflops / 1000) + " TFLOP/s" : figure_text(gflops) + " GFLOP/s";
  };
  std::vector<std::pair<std::string, std::string>> list;
  if (machine.copy_gbs > 0) list.emplace_back("copy", figure_text(machine.copy_gbs) + " GB/s");
  if (machine.float_gflops > 0) list.emplace_back("float", rate(machine.float_gflops));
  if (machine.double_gflops > 0) list.emplace_back("double", rate(machine.double_gflops));
  if (machine.launch_seconds > 0) list.emplace_back("empty launch", duration_text(machine.launch_seconds));
  return list;
}

void Remarks::add(const std::string& heading, const std::string& name, const std::string& reason) {
  group_named(group_named(names_, heading), reason).push_back(name);
}

std::vector<std::string> Remarks::lines() const {
  std::vector<std::string> list;
  for (const auto& [heading, by_reason] : names_) {
    std::vector<std::string> parts;
    for (const auto& [reason, names] : by_reason) {
      parts.push_back(joined(names) + (reason.empty() ? "" : " (" + reason + ")"));
    }
    list.push_back(heading + ": " + joined(parts, "; "));
  }
  return list;
}

std::vector<std::string> case_notes(const CaseResult& result) {
  Remarks remarks;
  for (const auto& variant : result.variants) {
    if (variant.status == Status::failed) remarks.add_unmeasured(variant);
  }
  for (const auto& variant : result.variants) {
    if (variant.status == Status::ok && timing_of(variant) == nullptr) {
      remarks.add("Verified, not timed", variant.name, "error " + error_text(variant.error));
    } else if (variant.status != Status::failed) {
      remarks.add_unmeasured(variant);
    }
  }
  std::vector<std::string> notes = remarks.lines();
  const std::string written = result.output.empty() ? "" : "Wrote " + result.output;
  for (const auto& note : {sampling_note(result), cache_note(result.cache), written}) {
    if (!note.empty()) notes.push_back(note);
  }
  return notes;
}

}  // namespace perch::app
