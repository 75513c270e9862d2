#include "run/run_case.hpp"

#include <perch/core/error.hpp>

#include "run/chunk.hpp"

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

}  // namespace

engine::CaseInspection inspect_case(const PlannedCase& planned, RunContext& context, bool with_listings) {
  const Case& deck_case = planned.deck_case;
  engine::CaseInspection inspection{
      deck_case.name, deck_case.workload->name(), planned.problem.layout().table_bytes, {}, {}, {}};
  context.progress("inspecting " + deck_case.name, 0);
  const bool on_gpu = !context.device.is_host();
  LoadedChunk chunk(planned.problem, on_gpu ? inspected_units(planned.problem) : Span(), context);
  chunk.reset_output();
  for (const PlannedVariant& each : planned.variants) {
    VariantResult variant = each.description;
    std::vector<engine::KernelInfo> kernels;
    try {
      if (on_gpu && variant.status == Status::ok) {
        kernels = chunk.queue().kernels_of(
            planned.adapter->bind(variant.options, Purpose::inspect, chunk.queue(), chunk.device()));
      }
    } catch (const UnsupportedLaunch& unsupported) {
      variant = {variant.name, variant.options, Status::skipped, unsupported.what()};
    }
    chunk.queue().fence();
    inspection.add(variant, kernels);
  }
  read_machine_code(inspection, context.machine, with_listings);
  return inspection;
}

}  // namespace perch::app
