#pragma once

#include <type_traits>

#include <perch/engine/result.hpp>

namespace perch::engine {

inline constexpr int results_format = 1;

/// Calls `field(name, member)` for each field that a file may omit, and `field(name, member, true)` for each that it
/// must have. Writing and reading share these lists.
template <class Record, class Visit>
void for_each_field(Record& record, const Visit& field) {
  using T = std::remove_const_t<Record>;
  if constexpr (std::is_same_v<T, Timing>) {
    field("median", record.median, true);
    field("low", record.low, true);
    field("high", record.high, true);
    field("samples", record.samples, true);
  } else if constexpr (std::is_same_v<T, VariantResult>) {
    field("name", record.name, true);
    field("options", record.options);
    field("status", record.status, true);
    field("reason", record.reason);
    field("same_as", record.same_as);
    field("error", record.error);
    field("bytes", record.bytes);
    field("copy_fraction", record.copy_fraction);
    field("seconds", record.seconds);
    field("stopped", record.stopped);
    field("registers", record.registers);
    field("local_bytes", record.local_bytes);
    field("occupancy", record.occupancy);
    field("pass_share", record.pass_share);
    field("setup_seconds", record.setup_seconds);
  } else if constexpr (std::is_same_v<T, AccessPattern>) {
    field("table", record.table);
    field("entries", record.entries);
    field("entry_bytes", record.entry_bytes);
    field("entries_read", record.entries_read);
    field("lookups", record.lookups);
    field("lookups_per_item", record.lookups_per_item);
    field("entries_per_warp", record.entries_per_warp);
    field("lines_per_warp", record.lines_per_warp);
    field("bank_turns", record.bank_turns);
    field("per_item", record.per_item);
    field("pinned", record.pinned);
  } else if constexpr (std::is_same_v<T, CaseResult>) {
    field("name", record.name, true);
    field("group", record.group);
    field("workload", record.workload);
    field("parameters", record.parameters);
    field("swept", record.swept);
    field("items", record.items);
    field("item_name", record.item_name);
    field("best", record.best);
    field("ties", record.ties);
    field("bottleneck", record.bottleneck);
    field("verdict", record.verdict);
    field("cache", record.cache);
    field("twin_seconds", record.twin_seconds);
    field("output", record.output);
    field("variants", record.variants, true);
    field("access", record.access);
    field("notes", record.notes);
    field("busy", record.busy);
  } else if constexpr (std::is_same_v<T, Machine>) {
    field("backend", record.backend);
    field("device", record.device);
    field("threads", record.threads);
    field("kokkos", record.kokkos);
    field("perch", record.perch);
    field("build", record.build);
    field("ranks", record.ranks);
    field("cache_bytes", record.cache_bytes);
    field("copy_gbs", record.copy_gbs);
    field("float_gflops", record.float_gflops);
    field("double_gflops", record.double_gflops);
    field("launch_seconds", record.launch_seconds);
  } else {
    field("machine", record.machine, true);
    field("interrupted", record.interrupted);
    field("cases", record.cases, true);
  }
}

}  // namespace perch::engine
