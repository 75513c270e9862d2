#include <perch/engine/report/summary.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include <perch/engine/report/format.hpp>

namespace perch::engine {
namespace {

std::string stop_cause(Stop stopped) {
  if (stopped == Stop::precision) return "reached the precision";
  if (stopped == Stop::budget) return "ran out of time budget";
  return stopped == Stop::max_samples ? "reached max_samples" : "dropped as clearly slower";
}

/// "Sampling: 3 reached the precision (9 to 30 samples); 2 dropped as clearly slower (3 samples)."
std::string sampling_note(const CaseResult& result) {
  Grouped<std::vector<int>> samples_by_cause;
  for (const auto& [variant, seconds] : ranked(result)) {
    if (variant->stopped != Stop::none)
      group_named(samples_by_cause, stop_cause(variant->stopped)).push_back(seconds.samples);
  }
  std::vector<std::string> parts;
  for (const auto& [cause, samples] : samples_by_cause) {
    const auto [least, most] = std::minmax_element(samples.begin(), samples.end());
    const std::string range = *least == *most ? std::to_string(*most) : fmt::format("{} to {}", *least, *most);
    parts.push_back(fmt::format("{} {} ({} sample{})", samples.size(), cause, range, *most == 1 ? "" : "s"));
  }
  return parts.empty() ? "" : "Sampling: " + joined(parts, "; ") + ".";
}

/// "Cut to fit the budget: global, scratch to 1/64 of a pass; shuffle to 1/128 of a pass. ..."
std::string cut_note(const CaseResult& result) {
  Grouped<std::vector<std::string>> names_by_share;
  for (const VariantResult& variant : result.variants) {
    if (variant.pass_share > 0 && variant.pass_share < 1)
      group_named(names_by_share, fmt::format("1/{:.0f}", 1 / variant.pass_share)).push_back(variant.name);
  }
  if (names_by_share.empty()) return {};
  std::vector<std::string> parts;
  parts.reserve(names_by_share.size());
  for (const auto& [share, names] : names_by_share) parts.push_back(joined(names) + " to " + share + " of a pass");
  return "Cut to fit the budget: " + joined(parts, "; ") +
         ". Only that much was checked and timed, and the times are scaled up from it. A larger `measure.budget` runs "
         "more.";
}

std::string setup_note(const CaseResult& result) {
  std::vector<std::string> parts;
  for (const VariantResult& variant : result.variants) {
    if (variant.setup_seconds > 0) parts.push_back(duration_text(variant.setup_seconds) + " for " + variant.name);
  }
  return parts.empty() ? "" : "Set-up before the first pass: " + joined(parts, "; ") + ".";
}

std::string cache_note(CacheState cache) {
  if (cache == CacheState::resident)
    return "Cache: resident. The data fits in the last-level cache, so GB/s can exceed copy.";
  if (cache == CacheState::cold) return "Cache: cold. The last-level cache was flushed before each sample.";
  return cache == CacheState::streaming ? "Cache: streaming. The data is larger than the last-level cache." : "";
}

/// Two significant digits below 10, and a whole number from 10 on.
std::string mean_text(double value) {
  return value >= 10 ? fmt::format("{:.0f}", value) : fmt::format("{:.2g}", value);
}

std::string access_note(const CaseResult& result, const AccessPattern& pattern) {
  std::string text =
      fmt::format("Table \"{}\": {} of {} entries read", pattern.table, pattern.entries_read, pattern.entries);
  if (result.item_name != "lookup") text += ", in " + lookups_text(pattern) + " per " + item_label(result);
  if (pattern.entries_per_warp == 0) return text + ".";
  return text + fmt::format(". A {}. Cache lines for that: {}; serialised accesses to scratch banks: {}.",
                            warp_text(pattern), mean_text(pattern.lines_per_warp), mean_text(pattern.bank_turns));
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
  // A single sample is not enough to name a winner.
  if (variant.name == result.best)
    return variant.seconds && variant.seconds->samples == 1 ? Standing::tied : Standing::best;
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

std::string lookups_text(const AccessPattern& pattern) {
  const std::string count = mean_text(pattern.lookups_per_item);
  return count + (count == "1" ? " lookup" : " lookups");
}

std::string warp_text(const AccessPattern& pattern, const std::string& of_table) {
  const std::string count = mean_text(pattern.entries_per_warp);
  return count == "1" ? "warp reads one entry" + of_table + " at a time"
                      : "warp reads " + count + " different entries" + of_table + " at once";
}

std::string busy_text(const CaseResult& result) {
  if (!(result.busy > 0)) return {};
  return "the machine is busy: a thread waited for a core for " + percent_text(result.busy) +
         " of this case, so its times may mislead";
}

std::string interval_text(const Timing& seconds) {
  if (seconds.samples == 1) return "-";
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
      remarks.add("Checked, not timed", variant.name, "error " + error_text(variant.error));
    } else if (variant.status != Status::failed) {
      remarks.add_unmeasured(variant);
    }
  }
  std::vector<std::string> notes = remarks.lines();
  const std::string written = result.output.empty() ? "" : "Wrote " + result.output;
  const std::string busy = result.busy > 0 ? "Warning: " + busy_text(result) + "." : "";
  for (const AccessPattern& pattern : result.access) notes.push_back(access_note(result, pattern));
  notes.insert(notes.end(), result.notes.begin(), result.notes.end());
  if (result.energy) notes.push_back(fmt::format("The energy is {:.15g}.", *result.energy));
  for (const auto& note :
       {setup_note(result), cut_note(result), sampling_note(result), cache_note(result.cache), busy, written}) {
    if (!note.empty()) notes.push_back(note);
  }
  return notes;
}

}  // namespace perch::engine
