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

/// Whether two kernels give every table the same effective placement, and so have the same machine code.
bool same_code(const AnyLaunch& launch, const PlacedKernel& a, const PlacedKernel& b) {
  return std::equal(a.tables, a.tables + launch.table_count, b.tables,
                    [](const TableRule& x, const TableRule& y) { return x.placement == y.placement; });
}

std::int64_t in_words(std::int64_t bytes) { return (bytes + 15) / 16 * 16; }

/// Reserves resources for the tables that cannot spill, and then for the others, smallest first. Returns why a table
/// does not fit, if it cannot spill or no table at all would be in scratch; otherwise an empty string.
std::string reserve_tables(const PlacedKernel& kernel, LaunchPlan& plan, int scratch_tables) {
  std::array<int, most_tables> order{};
  int count = 0;
  bool any_placed = false;
  for (int i = 0; i < plan.table_count; ++i) {
    if (!kernel.tables[i].may_spill) {
      if (std::string reason = kernel.tables[i].reserve(plan, plan.tables[i]); !reason.empty()) return reason;
      any_placed = any_placed || plan.tables[i].placement->path == ReadPath::scratch;
      continue;
    }
    int place = count++;
    for (; place > 0 && plan.tables[order[place - 1]].table->bytes() > plan.tables[i].table->bytes(); --place)
      order[place] = order[place - 1];
    order[place] = i;
  }
  const std::int64_t room = plan.team.scratch_bytes - plan.team.kernel_scratch - plan.team.reduction_scratch;
  for (int k = 0; k < count; ++k) {
    TableSlot& slot = plan.tables[order[k]];
    const bool fits = plan.scratch_bytes + in_words(slot.table->bytes()) <= room;
    if ((k > 0 || any_placed) && (!fits || (scratch_tables > 0 && k >= scratch_tables))) {
      slot.offset = -1;
    } else if (std::string reason = kernel.tables[order[k]].reserve(plan, slot); !reason.empty()) {
      return reason;
    }
  }
  return {};
}

bool has_functions(const AnyLaunch& launch) {
  return std::any_of(launch.tables.begin(), launch.tables.begin() + launch.table_count,
                     [](const TableRecord* table) { return table->is_function; });
}

/// Lists which of the tables are in scratch, and which in global memory, unless the placement's name says it all.
std::string describe_tables(const AnyLaunch& launch, const PlacedKernel& kernel, const LaunchPlan& plan) {
  std::string staged;
  std::string spilled;
  for (int i = 0; i < plan.table_count; ++i) {
    if (!kernel.tables[i].may_spill && !has_functions(launch)) continue;
    const TableRecord& table = *plan.tables[i].table;
    std::string& list = plan.tables[i].offset < 0 || !kernel.tables[i].may_spill ? spilled : staged;
    list += (list.empty() ? "\"" : ", \"") + table.label + "\" (";
    if (table.layout != ValueLayout::automatic) list.append(to_string(table.layout)).append(", ");
    list += std::to_string(table.bytes()) + " bytes)";
  }
  return (staged.empty() ? "" : "in scratch: " + staged) + (staged.empty() || spilled.empty() ? "" : "; ") +
         (spilled.empty() ? "" : "in global memory: " + spilled);
}

/// `candidate` with each layout and search that would change how one of the launch's functions is read.
std::vector<Candidate> other_storages(const AnyLaunch& launch, const Candidate& candidate) {
  const auto any_table = [&](const auto& holds) {
    return launch.traits.chooses_storage &&
           std::any_of(launch.tables.begin(), launch.tables.begin() + launch.table_count, holds);
  };
  std::vector<Candidate> all{candidate};
  for (const ValueLayout layout : value_layouts) {
    if (any_table([&](const TableRecord* table) { return table->stored_as({layout}) != table->stored_as({}); }))
      all.push_back(candidate.with("layout", layout));
  }
  if (any_table([](const TableRecord* table) { return table->has_guide; })) {
    for (std::size_t i = 0, layouts = all.size(); i < layouts; ++i)
      all.push_back(all[i].with("search", KnotSearch::bisection));
  }
  all.erase(all.begin());
  return all;
}

/// `candidate` with each other team shape, and with each smaller number of tables in scratch, that is worth trying.
std::vector<Candidate> other_set_ups(const AnyLaunch& launch, const PlacedKernel& kernel, const Candidate& candidate) {
  // Reductions try only team sizes that can run whatever the kernel's register count.
  const int largest_team = launch.traits.combines ? safe_team_size : launch.traits.most_threads;
  std::vector<Candidate> others;
  for (const TeamShape& shape : other_team_shapes) {
    const LaunchPlan plan = plan_launch(launch, kernel, {shape});
    // These shapes have short-lived teams, which would spend their time on a large copy.
    const bool wasteful = plan.team_may_grow && plan.scratch_bytes >= launch.traits.lasting_setup_bytes;
    if (launch.traits.has_shape && shape.team_size <= largest_team && !wasteful)
      others.push_back(candidate.with("team", shape));
  }
  // A table that fits may still cost more in occupancy and set-up than it gains. Each of these choices at least halves
  // the scratch; below a few KiB there is nothing to gain.
  constexpr std::int64_t least_costly_bytes = 4096;
  std::int64_t previous = plan_launch(launch, kernel, {}).scratch_bytes;
  for (int count = launch.table_count - 1; count > 0 && previous >= least_costly_bytes; --count) {
    const std::int64_t bytes = plan_launch(launch, kernel, {{}, count}).scratch_bytes;
    if (2 * bytes > previous) continue;
    others.push_back(candidate.with("tables", count));
    previous = bytes;
  }
  return others;
}

std::string leave_member(LaunchPlan& /*plan*/, TableSlot& /*slot*/) { return {}; }

std::string stage_member(LaunchPlan& plan, TableSlot& slot) {
  plan.setup_bytes += slot.table->bytes();
  return plan.reserve_scratch(slot, slot.table->bytes());
}

constexpr PlacementInfo member_global{"global"};
constexpr PlacementInfo member_scratch{"scratch", {}, {}, ReadPath::scratch};

constexpr std::array<TableRule, most_tables> for_every_table(const TableRule& rule) {
  std::array<TableRule, most_tables> rules{};
  for (TableRule& each : rules) each = rule;
  return rules;
}

}  // namespace

const std::array<TableRule, most_tables> members_in_global = for_every_table({&member_global, leave_member});
const std::array<TableRule, most_tables> members_in_scratch = for_every_table({&member_scratch, stage_member, true});

void AnyLaunch::add_member(const TableRecord* table) {
  const auto end = tables.begin() + table_count;
  if (table == nullptr || table->size() == 0 || std::find(tables.begin(), end, table) != end) return;
  if (table_count < most_tables) {
    tables[table_count++] = table;
    return;
  }
  const auto largest = std::max_element(tables.begin(), end, [](auto* a, auto* b) { return a->bytes() < b->bytes(); });
  if (table->bytes() < (*largest)->bytes()) *largest = table;
}

int LaunchPlan::distance_from_end(const TableRecord* table) const {
  for (int i = 0; i < table_count; ++i) {
    if (tables[i].table == table && tables[i].offset >= 0) return static_cast<int>(scratch_bytes) - tables[i].offset;
  }
  return 0;
}

int LaunchPlan::count_like(const TableSlot& slot) const {
  return static_cast<int>(std::count_if(tables.begin(), tables.begin() + table_count,
                                        [&](const TableSlot& other) { return other.placement == slot.placement; }));
}

std::string LaunchPlan::reserve_scratch(TableSlot& slot, std::int64_t bytes) {
  slot.offset = static_cast<int>(scratch_bytes);
  scratch_bytes += in_words(bytes);
  return check_limit(slot, scratch_bytes + team.kernel_scratch, team.scratch_bytes, "bytes of team scratch");
}

std::string check_limit(const TableSlot& slot, std::int64_t amount, std::int64_t limit, const char* unit) {
  if (amount <= limit) return {};
  return "table \"" + slot.table->label + "\" needs " + std::to_string(amount) + " " + unit + "; the limit is " +
         std::to_string(limit);
}

LaunchPlan plan_launch(const AnyLaunch& launch, const PlacedKernel& kernel, const LaunchSettings& settings) {
  LaunchPlan plan;
  if (kernel.unsupported != nullptr) {
    plan.unsupported = kernel.unsupported;
    return plan;
  }
  plan.device = launch.device;
  plan.shape = settings.shape;
  plan.storage = settings.storage;
  plan.team = launch.limits(settings.shape);
  plan.table_count = launch.table_count;
  for (int i = 0; i < launch.table_count; ++i) {
    const TableRecord* table = launch.tables[i]->stored_as(settings.storage);
    plan.tables[i] = {table, kernel.tables[i].placement, 0, nullptr};
    if (!table->per_item) plan.shared_bytes += table->bytes();
  }
  plan.unsupported = reserve_tables(kernel, plan, settings.scratch_tables);
  if (!plan.unsupported.empty()) return plan;
  if (const char* reason = unsupported_team(launch, kernel, plan)) plan.unsupported = reason;
  return plan;
}

void run_plan(const AnyLaunch& launch, const PlacedKernel& kernel, LaunchPlan& plan) {
  if (!plan.unsupported.empty()) {
    throw UnsupportedLaunch("\"" + launch.label + "\" cannot use placement " + std::string(kernel.placement->name) +
                            ": " + plan.unsupported);
  }
  launch.store_as(plan.storage);
  kernel.run(launch, plan);
}

void plan_and_run(const AnyLaunch& launch, const PlacedKernel& kernel, const LaunchSettings& settings) {
  LaunchPlan plan = plan_launch(launch, kernel, settings);
  run_plan(launch, kernel, plan);
}

const PlacedKernel& kernel_named(const std::string& label, const PlacedKernels& kernels, std::string_view placement) {
  for (int position = 0; position < kernels.count; ++position) {
    if (kernels[position].placement->name == placement) return kernels[position];
  }
  throw UnsupportedLaunch("\"" + label + "\" cannot use placement " + std::string(placement) +
                          ": its tables are members, which can be only in global or scratch; pass one as a parameter");
}

Support support_of(const AnyLaunch& launch, const PlacedKernels& kernels, int position, const TeamShape& shape) {
  const LaunchPlan plan = plan_launch(launch, kernels[position], {shape});
  if (!plan.unsupported.empty()) return {Support::Status::skipped, {}, plan.unsupported};
  for (int earlier = 0; earlier < position; ++earlier) {
    if (!kernels[earlier].listed || !same_code(launch, kernels[earlier], kernels[position])) continue;
    const std::string_view name = kernels[earlier].placement->name;
    return {Support::Status::same_as, name, "it is " + std::string(name) + " here"};
  }
  return {};
}

std::vector<CheckedCandidate> list_candidates(const AnyLaunch& launch, const PlacedKernels& kernels) {
  std::vector<CheckedCandidate> candidates;
  for (int position = 0; position < kernels.count; ++position) {
    const PlacedKernel& kernel = kernels[position];
    const Candidate plain{{"placement", *kernel.placement}};
    const Support support = support_of(launch, kernels, position, {});
    const bool replayable = std::all_of(kernel.tables, kernel.tables + launch.table_count,
                                        [](const TableRule& rule) { return rule.placement->replayable(); });
    const auto add = [&](const Candidate& each, const Support& its_support) {
      const LaunchPlan plan = plan_launch(launch, kernel, each.settings());
      if (each != plain && !plan.unsupported.empty()) return;
      candidates.push_back(
          {each, its_support, position, replayable, its_support ? describe_tables(launch, kernel, plan) : ""});
    };
    add(plain, support);
    if (support.status == Support::Status::same_as) continue;
    if (kernel.sets_up && support) {
      for (const Candidate& each : other_set_ups(launch, kernel, plain)) add(each, {});
    }
    // A smaller layout may fit where the default does not.
    for (const Candidate& each : other_storages(launch, plain)) add(each, {});
    if (!kernel.may_use_teams || !has_functions(launch)) continue;
    for (const TeamShape& shape : global_team_shapes) {
      if (shape.team_size > launch.traits.most_threads) continue;
      add(plain.with("team", shape), {});
      for (const Candidate& each : other_storages(launch, plain.with("team", shape))) {
        if (each.search() == KnotSearch::guide) add(each, {});
      }
    }
  }
  return candidates;
}

}  // namespace perch::detail
