#include <perch/launch/plan.hpp>

#include <algorithm>

#include <perch/core/error.hpp>

namespace perch::detail {
namespace {

/// Why the launch cannot run although each table has its resources, or null.
const char* unsupported_team(const AnyLaunch& launch, const PlacedKernel& kernel, const LaunchPlan& plan) {
  const TeamLimits& team = plan.team;
  if (const char* reason = kernel.oversized[plan.capacity_class]) return reason;
  if (kernel.uses_warp && team.team_size % launch.traits.warp_size != 0) return "a team must be whole warps";
  if (kernel.sets_up && launch.traits.has_shape && team.team_size > launch.traits.most_threads)
    return "the team is larger than 1,024 threads or the policy's LaunchBounds";
  if (kernel.sets_up && team.reduction_scratch > 0 &&
      plan.scratch_bytes + team.kernel_scratch + team.reduction_scratch > team.scratch_bytes) {
    return "the tables leave no scratch for the reduction";
  }
  return kernel.listed ? nullptr : "the kernel is not compiled for it: its `placements` list leaves it out";
}

/// Whether two placements give every table the same one, and so the same machine code.
bool same_code(const AnyLaunch& launch, const PlacedKernel& a, const PlacedKernel& b) {
  return std::equal(a.tables, a.tables + launch.table_count, b.tables,
                    [](const TableRule& x, const TableRule& y) { return x.placement == y.placement; });
}

}  // namespace

int LaunchPlan::count_like(const TableSlot& slot) const {
  return static_cast<int>(std::count_if(tables.begin(), tables.begin() + table_count,
                                        [&](const TableSlot& other) { return other.placement == slot.placement; }));
}

std::string LaunchPlan::reserve_scratch(TableSlot& slot, std::int64_t bytes) {
  slot.offset = static_cast<int>(scratch_bytes);
  scratch_bytes += (bytes + 15) / 16 * 16;
  return check_limit(slot, scratch_bytes + team.kernel_scratch, team.scratch_bytes, "bytes of team scratch");
}

std::string check_limit(const TableSlot& slot, std::int64_t amount, std::int64_t limit, const char* unit) {
  if (amount <= limit) return {};
  return "table \"" + slot.table->label + "\" needs " + std::to_string(amount) + " " + unit + "; the limit is " +
         std::to_string(limit);
}

LaunchPlan plan_launch(const AnyLaunch& launch, const PlacedKernel& kernel, const TeamShape& shape) {
  LaunchPlan plan;
  if (kernel.unsupported != nullptr) {
    plan.unsupported = kernel.unsupported;
    return plan;
  }
  plan.device = launch.device;
  plan.shape = shape;
  plan.team = launch.limits(shape);
  plan.table_count = launch.table_count;
  for (int i = 0; i < launch.table_count; ++i) {
    plan.tables[i] = {launch.tables[i], kernel.tables[i].placement};
    if (!launch.tables[i]->per_item) plan.shared_bytes += launch.tables[i]->bytes();
  }
  for (int i = 0; i < launch.table_count; ++i) {
    plan.unsupported = kernel.tables[i].reserve(plan, plan.tables[i]);
    if (!plan.unsupported.empty()) return plan;
  }
  if (const char* reason = unsupported_team(launch, kernel, plan)) plan.unsupported = reason;
  return plan;
}

void run_plan(const AnyLaunch& launch, const PlacedKernel& kernel, LaunchPlan& plan) {
  if (!plan.unsupported.empty()) {
    throw UnsupportedLaunch("\"" + launch.label + "\" cannot use placement " + std::string(kernel.placement->name) +
                            ": " + plan.unsupported);
  }
  kernel.run(launch, plan);
}

void plan_and_run(const AnyLaunch& launch, const PlacedKernel& kernel, const TeamShape& shape) {
  LaunchPlan plan = plan_launch(launch, kernel, shape);
  run_plan(launch, kernel, plan);
}

Support support_of(const AnyLaunch& launch, const PlacedKernels& kernels, int position, const TeamShape& shape) {
  const LaunchPlan plan = plan_launch(launch, kernels[position], shape);
  if (!plan.unsupported.empty()) return {Support::Status::skipped, {}, plan.unsupported};
  for (int earlier = 0; earlier < position; ++earlier) {
    if (!kernels[earlier].listed || !same_code(launch, kernels[earlier], kernels[position])) continue;
    const std::string_view name = kernels[earlier].placement->name;
    return {Support::Status::same_as, name, "it is " + std::string(name) + " here"};
  }
  return {};
}

std::vector<CheckedCandidate> list_candidates(const AnyLaunch& launch, const PlacedKernels& kernels) {
  // A reduction is given only teams that every kernel can have.
  const int largest_team = launch.traits.combines ? safe_team_size : launch.traits.most_threads;
  std::vector<CheckedCandidate> candidates;
  for (int position = 0; position < kernels.count; ++position) {
    const PlacedKernel& kernel = kernels[position];
    const Candidate candidate{{"placement", *kernel.placement}};
    const Support support = support_of(launch, kernels, position, {});
    const bool replayable = std::all_of(kernel.tables, kernel.tables + launch.table_count,
                                        [](const TableRule& rule) { return rule.placement->replayable(); });
    candidates.push_back({candidate, support, position, replayable});
    if (!kernel.sets_up || !launch.traits.has_shape || support.status != Support::Status::ok) continue;
    for (const TeamShape& shape : other_team_shapes) {
      const LaunchPlan plan = plan_launch(launch, kernel, shape);
      // These shapes have short-lived teams, which would spend their time on a large copy.
      const bool wasteful = plan.team_may_grow && plan.scratch_bytes >= launch.traits.lasting_setup_bytes;
      if (plan.unsupported.empty() && shape.team_size <= largest_team && !wasteful)
        candidates.push_back({candidate.with("team", shape), {}, position, replayable});
    }
  }
  return candidates;
}

}  // namespace perch::detail
