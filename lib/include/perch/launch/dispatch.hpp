#pragma once

// A dispatch combines a kernel, its policy (range, MDRange or teams) and its pattern (for, reduce or scan). Given the
// bound tables, it builds the policy and the functor that are launched.

#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>

#include <perch/backend/device.hpp>
#include <perch/core/shape.hpp>
#include <perch/launch/functors.hpp>
#include <perch/launch/patterns.hpp>
#include <perch/launch/plan.hpp>
#include <perch/launch/policies.hpp>
#include <perch/launch/team_items.hpp>

namespace perch::detail {

template <class Kernel, class Tag, class... Parameters>
struct Accepts
    : std::conditional_t<
          std::is_void_v<Tag>, std::is_invocable<const Kernel&, Parameters...>,
          std::is_invocable<const Kernel&, std::conditional_t<std::is_void_v<Tag>, int, Tag>, Parameters...>> {};

inline namespace PERCH_ISA {

template <class UserPolicy, class KernelType, class PatternType>
struct DispatchParts {
  using Work = UserPolicy;
  using Space = typename Work::execution_space;
  using Tag = typename Work::work_tag;
  using Kernel = KernelType;
  using Pattern = PatternType;
  static constexpr bool has_shape = !is_host<Space>;
  /// Whether Perch launches the kernel itself. Only Kokkos can pass a functor that exceeds the argument limit.
  static constexpr bool own_launch = has_own_launch<Space> && std::is_same_v<Pattern, ForPattern> &&
                                     !needs_kokkos_launch<Work> &&
                                     sizeof(Kernel) + 1024 <= DeviceTraits<Space>::argument_bytes;
  static constexpr bool allows_per_item = false;
  static constexpr bool allows_shuffles = true;
  static constexpr const char* item_name = "item";
  static constexpr int most_threads =
      Work::launch_bounds::maxTperB > 0 ? Work::launch_bounds::maxTperB : DeviceTraits<Space>::max_team_size;

  const std::string& label;
  const Work& policy;
  const Kernel& kernel;
  Pattern pattern;

  std::int64_t own_scratch() const { return 0; }
  std::int64_t first_item() const { return 0; }

  /// The policy's settings that affect speed, such as its tile or team size. They are part of the tuning key.
  std::optional<std::array<int, 3>> settings() const { return {}; }

  int team_size(const TeamShape& shape) const {
    if (is_host<Space>) return 1;
    return shape.team_size > 0 ? shape.team_size : min(TuningParameters<Space>::team_size, most_threads);
  }

  /// The bytes of team scratch available to the tables and the kernel together.
  template <class... Table>
  std::int64_t scratch_limit(int threads) const {
    return DeviceTraits<Space>::most_scratch_bytes(threads, own_launch) - (own_launch ? 0 : scratch_alignment<Space>);
  }

 protected:
  using TeamPolicy = PolicyLike<Kokkos::TeamPolicy, Work>;
  template <class Call, class Tables, class Loop>
  using InTeams = typename Pattern::template Apply<TeamFunctor, Call, Tables, Loop, typename TeamPolicy::member_type>;

  /// The bytes of the kernel's arguments, if Kokkos launches a functor under a policy.
  template <class Functor, class Policy>
  static constexpr std::size_t closure_bytes() {
    return round_up(round_up(sizeof(Functor), 8) + sizeof(Policy) + Pattern::closure_bytes(is_team_policy<Policy>),
                    alignof(Functor));
  }

  template <class Call, class Tables, class Loop>
  static constexpr std::size_t bytes_in_teams() {
    return own_launch ? sizeof(InTeams<Call, Tables, Loop>) : closure_bytes<InTeams<Call, Tables, Loop>, TeamPolicy>();
  }

  /// Runs `count` work items in teams that each set the tables up once. `loop_for(items per team, team size)` returns
  /// the loop that the teams then run.
  template <class Call, class Tables, class LoopFor, class... Sites>
  void run_in_teams(const LaunchPlan& plan, std::int64_t count, std::int64_t chunk, const LoopFor& loop_for,
                    const Sites&... sites) const {
    using Loop = decltype(loop_for(count, 1));
    const Space& space = policy.space();
    const auto scratch = static_cast<int>(plan.scratch_bytes);
    TeamLoad load{count, plan.team.team_size, plan.setup_bytes, item_bytes<Kernel>, plan.shape.items_per_thread};
    if constexpr (own_launch) {
      using Functor = TeamFunctor<Call, Tables, Loop, CudaBlock>;
      auto& code = own_kernel<Functor, typename Work::launch_bounds>();
      if (plan.shape.team_size <= 0 && plan.team_may_grow) load.team_size = code.best_team_size(space, scratch);
      const TeamResources team{load.team_size, scratch};
      const Loop loop =
          loop_for(gpu_team_items<TuningParameters<Space>>(load, code.resident_threads(space, team)), team.threads);
      const Functor functor{{kernel}, loop, scratch, Tables(plan, sites...)};
      code.launch(label, space, loop.teams(), team, &functor);
    } else {
      constexpr bool dynamic = std::is_same_v<typename Work::schedule_type::type, Kokkos::Dynamic>;
      const Loop loop = loop_for(is_host<Space> ? cpu_team_items(count, chunk, dynamic, space.concurrency())
                                                : gpu_team_items<TuningParameters<Space>>(load, space.concurrency()),
                                 plan.team.team_size);
      TeamPolicy league(space, static_cast<int>(loop.teams()), plan.team.team_size);
      copy_desired_occupancy(policy, league);
      if (is_host<Space>) league.set_chunk_size(1);
      if (Tables::uses_scratch) league.set_scratch_size(0, Kokkos::PerTeam(scratch + scratch_alignment<Space>));
      pattern(label, league, InTeams<Call, Tables, Loop>{{kernel}, loop, scratch, Tables(plan, sites...)});
    }
  }
};

template <class Work, class Kernel, class Pattern>
struct RangeDispatch : DispatchParts<Work, Kernel, Pattern> {
  using Space = typename Work::execution_space;
  using Index = typename Work::member_type;
  using Policy = typename BatchOf<Work>::RangePolicy;
  static constexpr bool allows_per_item = true;

  template <class Call, class Tables>
  using ByItem = typename Pattern::template Apply<ItemFunctor, Call, Tables>;

  template <class Call, class Tables>
  static constexpr std::size_t argument_bytes() {
    if constexpr (Tables::any_setup) {
      return RangeDispatch::template bytes_in_teams<Call, Tables, RangeTiles>();
    } else {
      return RangeDispatch::own_launch ? sizeof(EachItem<ByItem<Call, Tables>, true>)
                                       : RangeDispatch::template closure_bytes<ByItem<Call, Tables>, Policy>();
    }
  }

  template <class... Tables>
  using Takes =
      typename Pattern::template Apply<Accepts, Kernel, typename Work::work_tag, const Index&, const Tables&...>;

  std::int64_t first_item() const { return static_cast<std::int64_t>(this->policy.begin()); }
  std::int64_t items() const { return static_cast<std::int64_t>(this->policy.end() - this->policy.begin()); }
  std::int64_t group_items() const { return warp_size<Space>; }
  std::string name_item(std::int64_t item) const { return "work item " + std::to_string(item); }

  template <class Call, class Tables, class... Sites>
  void run(const LaunchPlan& plan, const Sites&... sites) const {
    if constexpr (Tables::any_setup) {
      this->template run_in_teams<Call, Tables>(plan, items(), this->policy.chunk_size(),
                                                RangeTiles::Of{first_item(), first_item() + items()}, sites...);
    } else if constexpr (RangeDispatch::own_launch) {
      using Functor = EachItem<ItemFunctor<Call, Tables>, !Tables::any_constant>;
      auto& code = own_kernel<Functor, typename Work::launch_bounds>();
      const bool large = plan.shared_bytes >= TuningParameters<Space>::large_table_bytes &&
                         (only_looks_up<Kernel> || code.registers() <= TuningParameters<Space>::light_kernel_registers);
      int threads = code.best_team_size(this->policy.space(), 0, large);
      // A short range spreads over more multiprocessors in small teams.
      if (items() < std::int64_t{threads} * DeviceTraits<Space>::multiprocessors(this->policy.space()))
        threads = min(threads, 128);
      Functor functor{first_item(), 0, {{this->kernel}, Tables(plan, sites...)}};
      const std::int64_t most_teams = large && Functor::loops
                                          ? code.resident_threads(this->policy.space(), {threads}) / threads
                                          : std::numeric_limits<int>::max();
      std::int64_t left = items();
      do {
        functor.begin += functor.count;
        functor.count = static_cast<std::uint32_t>(min(left, Functor::most_items));
        code.launch(this->label, this->policy.space(), min(divide_up(functor.count, threads), most_teams), {threads},
                    &functor);
      } while ((left -= functor.count) > 0);
    } else {
      using Functor = ByItem<Call, Tables>;
      this->pattern(this->label, Policy(this->policy), Functor{{this->kernel}, Tables(plan, sites...)});
    }
  }
};

template <class Work, class Kernel, class Pattern, class Axes = std::make_index_sequence<Work::rank>>
struct MDRangeDispatch;

template <class Work, class Kernel, class Pattern, std::size_t... Axis>
struct MDRangeDispatch<Work, Kernel, Pattern, std::index_sequence<Axis...>> : DispatchParts<Work, Kernel, Pattern> {
  using Space = typename Work::execution_space;
  using Index = typename Work::index_type;
  using Policy = PolicyLike<Kokkos::MDRangePolicy, Work, typename Work::iteration_pattern, Kokkos::IndexType<Index>>;
  static constexpr bool allows_shuffles = is_host<Space>;  // Tiles at the edges leave lanes idle.

  template <class Call, class Tables>
  using ByPoint =
      typename Pattern::template Apply<PointFunctor, Call, Tables, MDRangeMap<Policy>, std::index_sequence<Axis...>>;

  template <class Call, class Tables>
  static constexpr std::size_t argument_bytes() {
    if constexpr (Tables::any_setup) {
      return MDRangeDispatch::template bytes_in_teams<Call, Tables, MDRangeTiles<Policy>>();
    } else {
      return MDRangeDispatch::template closure_bytes<ByPoint<Call, Tables>, Policy>();
    }
  }

  template <class... Tables>
  using Takes = typename Pattern::template Apply<Accepts, Kernel, typename Work::work_tag,
                                                 const Repeated<Axis, Index>&..., const Tables&...>;

  MDRangeMap<Policy> point_map() const { return MDRangeMap<Policy>(Policy(this->policy)); }
  std::int64_t items() const { return point_map().points(); }
  std::int64_t group_items() const { return point_map().tile_size(); }

  std::optional<std::array<int, 3>> settings() const {
    const MDRangeMap<Policy> map = point_map();
    return {{static_cast<int>(map.tile_size()), map.tile[0], map.tile[Work::rank - 1]}};
  }

  std::string name_item(std::int64_t item) const {
    const auto point = point_map().point_of(item);
    return "work item " + (((Axis == 0 ? "(" : ", ") + std::to_string(point[Axis])) + ...) + ")";
  }

  template <class Call, class Tables, class... Sites>
  void run(const LaunchPlan& plan, const Sites&... sites) const {
    const MDRangeMap<Policy> map = point_map();
    if constexpr (Tables::any_setup) {
      if (!is_host<Space> && map.tiles() > std::numeric_limits<int>::max())
        throw UnsupportedLaunch("\"" + this->label + "\" has too many tiles to set its tables up in teams");
      this->template run_in_teams<Call, Tables>(plan, map.tiles() * map.tile_size(), map.tile_size(),
                                                typename MDRangeTiles<Policy>::Of{map}, sites...);
    } else {
      using Functor = ByPoint<Call, Tables>;
      this->pattern(this->label, Policy(this->policy), Functor{{this->kernel}, map, Tables(plan, sites...)});
      // Kokkos does not check a tile against the kernel's registers, and such a launch fails in silence.
      if (map.tile_size() > safe_team_size && DeviceTraits<Space>::launch_lacked_resources()) {
        throw UnsupportedLaunch("\"" + this->label + "\" takes too many registers for tiles of that size");
      }
    }
  }
};

template <class Work, class Kernel, class Pattern>
struct TeamDispatch : DispatchParts<Work, Kernel, Pattern> {
  using Space = typename Work::execution_space;
  static constexpr bool has_shape = false;
  static constexpr const char* item_name = "team";
  using Index = typename Work::index_type;
  using Policy = PolicyLike<Kokkos::TeamPolicy, Work>;

  template <class Call, class Tables>
  using ByTeam = typename Pattern::template Apply<TeamFunctor, Call, Tables, WholeTeam, typename Policy::member_type>;

  template <class Call, class Tables>
  static constexpr std::size_t argument_bytes() {
    return TeamDispatch::template closure_bytes<ByTeam<Call, Tables>, Policy>();
  }

  template <class... Tables>
  using Takes = typename Pattern::template Apply<Accepts, Kernel, typename Work::work_tag,
                                                 const typename Work::member_type&, const Tables&...>;

  std::int64_t items() const { return this->policy.league_size(); }
  std::int64_t group_items() const { return 1; }
  std::string name_item(std::int64_t item) const { return "team " + std::to_string(item); }

  std::int64_t own_scratch() const { return own_scratch(max(1, this->policy.team_size())); }
  std::int64_t own_scratch(int threads) const {
    return this->policy.scratch_size(0, threads) + own_team_scratch(this->kernel, threads);
  }

  std::optional<std::array<int, 3>> settings() const {
    return {{this->policy.team_size(), vector_length(this->policy), static_cast<int>(own_scratch())}};
  }

  /// Team size times vector length. Kokkos::AUTO counts as one warp, since it shrinks the team until scratch fits.
  int team_size(const TeamShape& /*shape*/) const {
    const Work& teams = this->policy;
    return teams.team_size() > 0 ? teams.team_size() * max(1, vector_length(teams)) : warp_size<Space>;
  }

  /// Whether the tables may exceed Kokkos's scratch limit, so that run_resident must be compiled too.
  template <class... Table>
  static constexpr bool may_outgrow_kokkos =
      TeamDispatch::own_launch && !has_small_tables<Kernel> &&
      ((Table::Extents::static_size == 0 || Table::Extents::static_size * sizeof(typename Table::value_type) > 16384) ||
       ...);

  /// A policy with level-1 scratch needs Kokkos's launch, and so has Kokkos's limit.
  template <class... Table>
  std::int64_t scratch_limit(int threads) const {
    const bool own = may_outgrow_kokkos<Table...> && this->policy.scratch_size(1, 1) == 0;
    return DeviceTraits<Space>::most_scratch_bytes(threads, own) -
           (own ? team_reduce_bytes(threads) : scratch_alignment<Space>);
  }

  template <class Call, class Tables, class... Sites>
  void run(const LaunchPlan& plan, const Sites&... sites) const {
    const auto scratch = static_cast<int>(plan.scratch_bytes);
    if constexpr (Tables::uses_scratch && may_outgrow_kokkos<typename Sites::Table...>) {
      const std::int64_t kokkos_gives =
          DeviceTraits<Space>::scratch_bytes(plan.team.team_size) - scratch_alignment<Space>;
      if (scratch + plan.team.kernel_scratch > kokkos_gives && this->policy.scratch_size(1, 1) == 0)
        return run_resident<Call, Tables>(plan, sites...);
    }
    using Functor = ByTeam<Call, Tables>;
    Policy teams(this->policy);
    if (Tables::uses_scratch)
      teams.set_scratch_size(0, Kokkos::PerTeam(teams.scratch_size(0, 0) + scratch + scratch_alignment<Space>));
    this->pattern(this->label, teams, Functor{{this->kernel}, {}, scratch, Tables(plan, sites...)});
  }

 private:
  /// Launches only as many teams as can be resident, each of which loops over the league.
  template <class Call, class Tables, class... Sites>
  void run_resident(const LaunchPlan& plan, const Sites&... sites) const {
    const auto table_bytes = static_cast<int>(plan.scratch_bytes);
    using Functor = TeamFunctor<Call, Tables, LeagueTiles, CudaBlock>;
    auto& code = own_kernel<Functor, typename Work::launch_bounds>();
    const int lanes = max(1, vector_length(this->policy));
    const auto team_of = [&](int size) {
      return TeamResources{size * lanes, table_bytes + team_reduce_bytes(size) + static_cast<int>(own_scratch(size)),
                           lanes};
    };
    int size = this->policy.team_size();
    if (size <= 0) {
      size = TeamDispatch::most_threads / lanes;
      while (size * lanes > warp_size<Space> && code.resident_threads(this->policy.space(), team_of(size)) == 0)
        size /= 2;
    }
    const TeamResources team = team_of(size);
    const LeagueTiles loop{this->policy.league_size(), size, table_bytes, static_cast<int>(own_scratch(size))};
    const Functor functor{{this->kernel}, loop, table_bytes, Tables(plan, sites...)};
    code.launch(this->label, this->policy.space(),
                min(items(), code.resident_threads(this->policy.space(), team) / team.threads), team, &functor);
  }
};

template <class Dispatch>
constexpr AnyLaunch::Traits launch_traits() {
  using Space = typename Dispatch::Space;
  return {warp_size<Space>,
          Dispatch::most_threads,
          Dispatch::has_shape,
          Dispatch::Pattern::combines,
          TuningParameters<Space>::lasting_setup_bytes,
          is_host<Space> == is_host<Kokkos::DefaultExecutionSpace>};
}

/// `Table` lists the types of the kernel's table parameters.
template <class... Table, class Dispatch>
TeamLimits team_limits(const Dispatch& dispatch, const TeamShape& shape) {
  const int threads = dispatch.team_size(shape);
  return {threads, dispatch.template scratch_limit<Table...>(threads), dispatch.own_scratch(),
          is_host<typename Dispatch::Space> ? 0 : Dispatch::Pattern::scratch_bytes(dispatch.kernel, threads)};
}

}  // namespace PERCH_ISA

template <class Work>
inline constexpr bool is_range_policy = false;
template <class... Traits>
inline constexpr bool is_range_policy<Kokkos::RangePolicy<Traits...>> = true;

template <class Work>
inline constexpr bool is_md_range_policy = false;
template <class... Traits>
inline constexpr bool is_md_range_policy<Kokkos::MDRangePolicy<Traits...>> = true;

template <class Work>
inline constexpr bool is_work =
    std::is_integral_v<Work> || is_range_policy<Work> || is_md_range_policy<Work> || is_team_policy<Work>;

inline namespace PERCH_ISA {

/// Calls `action` with the dispatch for the type of `work`.
template <class Work, class Kernel, class Pattern, class Action>
decltype(auto) with_dispatch(const std::string& label, const Work& work, const Kernel& kernel, const Pattern& pattern,
                             const Action& action) {
  static_assert(
      is_work<Work>,
      "the second argument of a Perch launch must be a count, or a Kokkos RangePolicy, MDRangePolicy or TeamPolicy");
  if constexpr (std::is_integral_v<Work>) {
    const auto count = static_cast<std::int64_t>(work);
    if (count < 0) throw Error("\"" + label + "\" cannot run " + std::to_string(count) + " work items");
    return with_dispatch(label, CountPolicy<Kernel>(0, count), kernel, pattern, action);
  } else if constexpr (is_range_policy<Work>) {
    return action(RangeDispatch<Work, Kernel, Pattern>{{label, work, kernel, pattern}});
  } else if constexpr (is_md_range_policy<Work>) {
    return action(MDRangeDispatch<Work, Kernel, Pattern>{{label, work, kernel, pattern}});
  } else if constexpr (is_team_policy<Work>) {
    return action(TeamDispatch<Work, Kernel, Pattern>{{label, work, kernel, pattern}});
  }
}

}  // namespace PERCH_ISA
}  // namespace perch::detail
