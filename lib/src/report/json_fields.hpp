#pragma once

#include <perch/engine/result.hpp>

// The fields of a result file. Writing and reading both walk these lists: `field(name, member)` for one that a file
// may leave out, `field(name, member, true)` for one that it may not.
namespace perch::engine {

inline constexpr int results_format = 1;

template <class Record>
struct Fields;

template <>
struct Fields<Timing> {
  template <class Self, class Visit>
  static void each(Self& timing, const Visit& field) {
    field("median", timing.median, true);
    field("low", timing.low, true);
    field("high", timing.high, true);
    field("samples", timing.samples, true);
  }
};

template <>
struct Fields<VariantResult> {
  template <class Self, class Visit>
  static void each(Self& variant, const Visit& field) {
    field("name", variant.name, true);
    field("options", variant.options);
    field("status", variant.status, true);
    field("reason", variant.reason);
    field("same_as", variant.same_as);
    field("error", variant.error);
    field("bytes", variant.bytes);
    field("copy_fraction", variant.copy_fraction);
    field("seconds", variant.seconds);
    field("stopped", variant.stopped);
    field("registers", variant.registers);
    field("local_bytes", variant.local_bytes);
    field("occupancy", variant.occupancy);
    field("pass_share", variant.pass_share);
    field("setup_seconds", variant.setup_seconds);
  }
};

template <>
struct Fields<AccessPattern> {
  template <class Self, class Visit>
  static void each(Self& pattern, const Visit& field) {
    field("table", pattern.table);
    field("entries", pattern.entries);
    field("entry_bytes", pattern.entry_bytes);
    field("entries_read", pattern.entries_read);
    field("lookups", pattern.lookups);
    field("lookups_per_item", pattern.lookups_per_item);
    field("entries_per_warp", pattern.entries_per_warp);
    field("lines_per_warp", pattern.lines_per_warp);
    field("bank_turns", pattern.bank_turns);
    field("per_item", pattern.per_item);
    field("pinned", pattern.pinned);
  }
};

template <>
struct Fields<CaseResult> {
  template <class Self, class Visit>
  static void each(Self& result, const Visit& field) {
    field("name", result.name, true);
    field("group", result.group);
    field("workload", result.workload);
    field("parameters", result.parameters);
    field("swept", result.swept);
    field("items", result.items);
    field("item_name", result.item_name);
    field("best", result.best);
    field("ties", result.ties);
    field("bottleneck", result.bottleneck);
    field("verdict", result.verdict);
    field("cache", result.cache);
    field("twin_seconds", result.twin_seconds);
    field("output", result.output);
    field("variants", result.variants, true);
    field("access", result.access);
    field("notes", result.notes);
    field("busy", result.busy);
  }
};

template <>
struct Fields<Machine> {
  template <class Self, class Visit>
  static void each(Self& machine, const Visit& field) {
    field("backend", machine.backend);
    field("device", machine.device);
    field("threads", machine.threads);
    field("kokkos", machine.kokkos);
    field("perch", machine.perch);
    field("build", machine.build);
    field("ranks", machine.ranks);
    field("cache_bytes", machine.cache_bytes);
    field("copy_gbs", machine.copy_gbs);
    field("float_gflops", machine.float_gflops);
    field("double_gflops", machine.double_gflops);
    field("launch_seconds", machine.launch_seconds);
  }
};

template <>
struct Fields<Results> {
  template <class Self, class Visit>
  static void each(Self& results, const Visit& field) {
    field("machine", results.machine, true);
    field("interrupted", results.interrupted);
    field("cases", results.cases, true);
  }
};

}  // namespace perch::engine
