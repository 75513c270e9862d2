#include "inspect/inspect.hpp"

#include "inspect/cuobjdump.hpp"
#include "inspect/findings.hpp"
#include "run/chunk.hpp"
#include "run/interrupt.hpp"
#include "run/variants.hpp"

namespace perch::app {
namespace {

/// Enough for a variant to launch the kernels that it would for the whole problem.
constexpr std::int64_t inspected_bytes = std::int64_t{16} << 20;

Span inspected_units(const Problem& problem) {
  const std::int64_t all = problem.layout().units;
  std::int64_t count = 1;
  while (count < all && footprint(problem, {0, count}).total() < inspected_bytes) count *= 2;
  return {0, std::min(count, all)};
}

VariantInspection unopened(const PlannedVariant& planned) {
  const Support::Kind kind = planned.support.kind;
  const Status status = kind == Support::Kind::distinct  ? Status::ok
                        : kind == Support::Kind::same_as ? Status::same_as
                                                         : Status::skipped;
  return {planned.name, planned.options, status, planned.support.reason, planned.same_as, {}};
}

void find_kernels(CaseInspection& inspection, const Problem& problem, Adapter& adapter, RunContext& context) {
  LoadedChunk chunk(problem, inspected_units(problem), context);
  chunk.reset_output();
  for (auto& variant : inspection.variants) {
    if (variant.status != Status::ok) continue;
    throw_if_interrupted();
    const Launch launch = adapter.bind(variant.options, Purpose::inspect, chunk.queue(), chunk.host(), chunk.device());
    for (const auto& kernel : chunk.queue().kernels_of(launch)) variant.kernels.push_back({kernel, {}});
    chunk.queue().fence();
  }
}

void read_code(CaseInspection& inspection, bool with_listing) {
  std::set<std::string> symbols;
  for (const auto& variant : inspection.variants) {
    for (const auto& kernel : variant.kernels) symbols.insert(kernel.info.symbol);
  }
  if (symbols.empty()) {
    inspection.missing = "This case launches no kernel.";
    return;
  }
  if (symbols.count("") != 0) {
    inspection.missing = "Loads, stores and listings are missing: kernels have names only from CUDA 12.3 on.";
    return;
  }
  const Disassembly disassembly = disassemble(symbols);
  throw_if_interrupted();
  inspection.missing = disassembly.missing;
  for (auto& variant : inspection.variants) {
    for (auto& kernel : variant.kernels) {
      if (const auto found = disassembly.kernels.find(kernel.info.symbol); found != disassembly.kernels.end()) {
        kernel.code = found->second;
        if (!with_listing) kernel.code.listing.clear();
      } else if (inspection.missing.empty()) {
        inspection.missing =
            "Adapter without an instruction count have no SASS in this executable: they belong to a "
            "shared library, or are compiled from PTX at run time.";
      }
    }
  }
}

}  // namespace

CaseInspection inspect_case(const Case& deck_case, const Problem& problem, RunContext& context, bool with_listing) {
  CaseInspection inspection;
  inspection.name = deck_case.name;
  inspection.workload = deck_case.workload->name();
  inspection.table_bytes = problem.layout().table_bytes;
  const auto adapter = problem.adapter();
  for (const auto& planned : plan_variants(deck_case, *adapter, false))
    inspection.variants.push_back(unopened(planned));
  if (context.device.is_host()) {
    inspection.missing =
        "Registers, local memory, occupancy and SASS exist only for GPU kernels, and this build runs on " +
        context.device.describe().backend + ". Inspect the deck with a CUDA build to see them.";
    return inspection;
  }
  context.progress("inspecting " + deck_case.name, 0);
  find_kernels(inspection, problem, *adapter, context);
  read_code(inspection, with_listing);
  inspection.findings = findings_of(inspection);
  return inspection;
}

}  // namespace perch::app
