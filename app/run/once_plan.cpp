#include "run/once_plan.hpp"

#include <fmt/format.h>

#include <numeric>

#include "arrays/memory.hpp"

namespace perch::app {

std::vector<std::int64_t> buffer_bytes(const Problem& problem, std::int64_t units) {
  const WorkLayout& layout = problem.layout();
  const Slice slice = problem.slice({0, units});
  std::vector<std::int64_t> bytes;
  for (std::size_t i = 0; i < layout.inputs.size(); ++i) {
    bytes.push_back(slice.inputs[i].count * size_of(layout.inputs[i]->dtype()));
  }
  // A chunk that starts within an output element may touch one more than the first chunk does.
  bytes.push_back((slice.output.count + (layout.sums_overlap && units > 1 ? 1 : 0)) * size_of(layout.output_dtype));
  return bytes;
}

ChunkPlan plan_chunks(const Problem& problem, const RunContext& context) {
  ChunkPlan plan{context.ranks.share(problem.layout().units)};
  if (plan.share.count == 0) return plan;

  const auto chunk_bytes = [&](std::int64_t units) {
    const std::vector<std::int64_t> bytes = buffer_bytes(problem, std::min(units, plan.share.count));
    return std::accumulate(bytes.begin(), bytes.end(), std::int64_t{0});
  };
  const bool is_host = context.device.is_host();
  const std::int64_t host_free = free_host_bytes() / context.ranks.local_size();
  const std::int64_t device_free = is_host ? 0 : context.device.free_bytes();
  // Why the plan does not fit, or empty. An overlapped plan must leave half the free memory to kernels and other
  // programs.
  const auto shortage = [&]() -> std::string {
    const std::int64_t host = chunk_bytes(plan.chunk_units) * plan.slots();
    const std::int64_t device = is_host ? 0 : chunk_bytes(plan.chunk_units) * plan.queues();
    const int margin = plan.overlapped ? 2 : 1;
    if (context.memory_limit > 0 && host + device > context.memory_limit) {
      return fmt::format("{} bytes needed, {} free under --memory-limit", host + device, context.memory_limit);
    }
    if (host * margin > host_free) return fmt::format("{} bytes needed, {} free on the host", host, host_free);
    if (device_free > 0 && device * margin > device_free)
      return fmt::format("{} bytes needed, {} free on the device", device, device_free);
    return {};
  };

  if (problem.layout().one_chunk) {
    plan = {plan.share, plan.share.count, false};
    if (const std::string cause = shortage(); !cause.empty()) throw SystemError("out of memory: " + cause);
    return plan;
  }

  // Large enough to hide the cost of a step, and small enough that the first read and the last write are short.
  const std::int64_t wanted = std::clamp<std::int64_t>(chunk_bytes(plan.share.count) / 8, 4 << 20, 48 << 20);
  while (plan.chunk_units < plan.share.count && chunk_bytes(2 * plan.chunk_units) <= wanted) plan.chunk_units *= 2;
  while (plan.chunk_units > 1 && !shortage().empty()) plan.chunk_units /= 2;
  plan.overlapped = shortage().empty();
  if (const std::string cause = shortage(); !cause.empty()) {
    throw SystemError("out of memory even for one row at a time: " + cause);
  }
  return plan;
}

}  // namespace perch::app
