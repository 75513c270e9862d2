#pragma once

// A dispatch is a kernel with its policy, over a range, a box or teams, and its pattern. It turns bound tables into the
// policy and the functor that Kokkos gets.

#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>

#include <perch/backend/device.hpp>
#include <perch/core/shape.hpp>
#include <perch/launch/functors.hpp>
#include <perch/launch/patterns.hpp>

namespace perch::detail {

/// Without the hint, Kokkos sends a functor of 512 bytes or more through a constant buffer and waits for the last one.
using LightWeight = Kokkos::Experimental::WorkItemProperty::HintLightWeight_t;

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
  static constexpr bool allows_per_item = false;
  static constexpr bool allows_shuffles = true;
  static constexpr const char* item_name = "item";
  static constexpr std::size_t map_bytes = 0;  ///< What its indices add to the arguments, beyond those of a range.
  static constexpr int most_threads =
      Work::launch_bounds::maxTperB > 0 ? Work::launch_bounds::maxTperB : DeviceTraits<Space>::max_team_size;

  const std::string& label;
  const Work& policy;
  const Kernel& kernel;
  Pattern pattern;

  std::int64_t own_scratch() const { return 0; }
  std::int64_t first_item() const { return 0; }

  /// What, beside its type and its size, changes the launch's speed.
  std::optional<std::array<int, 3>> settings() const { return {}; }

  int team_size(const TeamShape& shape) const {
    if (is_host<Space>) return 1;
    return shape.team_size > 0 ? shape.team_size : min(Fitted<Space>::team_size, most_threads);
  }

 protected:
  /// How many of `count` work items a team takes. On a CPU that is a multiple of `chunk`.
  std::int64_t items_per_team(std::int64_t count, std::int64_t chunk, const Requirements& requirements,
                              const TeamShape& shape) const {
    const std::int64_t threads = policy.space().concurrency();
    const std::int64_t fewest = count / requirements.team_size / std::numeric_limits<int>::max() + 1;
    if (is_host<Space>) {
      constexpr bool dynamic = std::is_same_v<typename Work::schedule_type::type, Kokkos::Dynamic>;
      return round_up(max(fewest, dynamic ? 1 : divide_up(count, threads)), max<std::int64_t>(1, chunk));
    }
    std::int64_t per_thread = shape.items_per_thread;
    if (per_thread <= 0) {
      // Enough work to hide the set-up, but not so much that the device runs short of teams.
      const std::int64_t traffic =
          max<std::int64_t>(Fitted<Space>::team_traffic, Fitted<Space>::setup_multiple * requirements.setup_bytes);
      per_thread = min(divide_up(traffic, std::int64_t{requirements.team_size} * item_bytes<Kernel>), count / threads);
    }
    return requirements.team_size * max(per_thread, fewest);
  }

  /// Runs `teams` teams that each set the tables up, and then follow the loop.
  template <class Call, class Tables, class Loop, class... Table>
  void run_in_teams(LaunchResources<Space>& resources, std::int64_t teams, const Loop& loop,
                    const Table&... tables) const {
    using Policy = Kokkos::TeamPolicy<Space, typename Work::schedule_type, typename Work::launch_bounds, LightWeight>;
    using Functor = typename Pattern::template Apply<TeamFunctor, Call, Tables, Loop, typename Policy::member_type>;
    const auto scratch = static_cast<int>(resources.requirements.scratch_bytes);
    Policy league(policy.space(), static_cast<int>(teams), resources.requirements.team_size);
    if (is_host<Space>) league.set_chunk_size(1);
    if (Tables::uses_scratch) league.set_scratch_size(0, Kokkos::PerTeam(scratch + scratch_alignment<Space>));
    pattern(label, league, Functor{{kernel}, loop, scratch, Tables(resources, tables...)});
  }
};

template <class Work, class Kernel, class Pattern>
struct RangeDispatch : DispatchParts<Work, Kernel, Pattern> {
  using Space = typename Work::execution_space;
  static constexpr bool allows_per_item = true;

  template <class... Tables>
  using Takes =
      typename Pattern::template Apply<Accepts, Kernel, typename Work::work_tag, const std::int64_t&, const Tables&...>;

  std::int64_t first_item() const { return static_cast<std::int64_t>(this->policy.begin()); }
  std::int64_t items() const { return static_cast<std::int64_t>(this->policy.end() - this->policy.begin()); }
  std::int64_t group_items() const { return warp_size<Space>; }
  std::string name_item(std::int64_t item) const { return "work item " + std::to_string(item); }

  template <class Call, class Tables, class... Table>
  void run(LaunchResources<Space>& resources, [[maybe_unused]] const TeamShape& shape, const Table&... tables) const {
    if constexpr (Tables::any_setup) {
      const std::int64_t tile = this->items_per_team(items(), this->policy.chunk_size(), resources.requirements, shape);
      this->template run_in_teams<Call, Tables>(resources, divide_up(items(), tile),
                                                RangeTiles{first_item(), first_item() + items(), tile}, tables...);
    } else {
      using Policy = Kokkos::RangePolicy<Space, Kokkos::IndexType<std::int64_t>, typename Work::schedule_type,
                                         typename Work::launch_bounds, LightWeight>;
      using Functor = typename Pattern::template Apply<ItemFunctor, Call, Tables>;
      this->pattern(this->label, Policy(this->policy), Functor{{this->kernel}, Tables(resources, tables...)});
    }
  }
};

template <class Work, class Kernel, class Pattern, class Axes = std::make_index_sequence<Work::rank>>
struct BoxDispatch;

template <class Work, class Kernel, class Pattern, std::size_t... Axis>
struct BoxDispatch<Work, Kernel, Pattern, std::index_sequence<Axis...>> : DispatchParts<Work, Kernel, Pattern> {
  using Space = typename Work::execution_space;
  using Policy =
      Kokkos::MDRangePolicy<Space, typename Work::iteration_pattern, Kokkos::IndexType<typename Work::index_type>,
                            typename Work::schedule_type, typename Work::launch_bounds, LightWeight>;
  static constexpr bool allows_shuffles = is_host<Space>;  // Tiles at the edges leave lanes idle.
  static constexpr std::size_t map_bytes = sizeof(Policy) + sizeof(Box<Policy>);

  template <class... Tables>
  using Takes = typename Pattern::template Apply<Accepts, Kernel, typename Work::work_tag,
                                                 const Repeated<Axis, typename Work::index_type>&..., const Tables&...>;

  Box<Policy> box() const { return Box<Policy>(Policy(this->policy)); }
  std::int64_t items() const { return box().points(); }
  std::int64_t group_items() const { return box().tile_size(); }

  std::optional<std::array<int, 3>> settings() const {
    const Box<Policy> map = box();
    return {{static_cast<int>(map.tile_size()), map.tile[0], map.tile[Work::rank - 1]}};
  }

  std::string name_item(std::int64_t item) const {
    const auto point = box().point_of(item);
    return "work item " + (((Axis == 0 ? "(" : ", ") + std::to_string(point[Axis])) + ...) + ")";
  }

  template <class Call, class Tables, class... Table>
  void run(LaunchResources<Space>& resources, [[maybe_unused]] const TeamShape& shape, const Table&... tables) const {
    const Box<Policy> map = box();
    if constexpr (Tables::any_setup) {
      const std::int64_t count = map.tiles() * map.tile_size();
      const std::int64_t run = this->items_per_team(count, map.tile_size(), resources.requirements, shape);
      this->template run_in_teams<Call, Tables>(resources, divide_up(count, run), BoxTiles<Policy>{map, run},
                                                tables...);
    } else {
      using Functor =
          typename Pattern::template Apply<PointFunctor, Call, Tables, Box<Policy>, std::index_sequence<Axis...>>;
      this->pattern(this->label, Policy(this->policy), Functor{{this->kernel}, map, Tables(resources, tables...)});
      // Kokkos does not check a tile against the kernel's registers, and such a launch fails in silence.
      if (map.tile_size() > safe_team_size && DeviceTraits<Space>::launch_lacked_resources()) {
        throw Refusal("\"" + this->label + "\" takes too many registers for tiles of that size");
      }
    }
  }
};

template <class Work, class Kernel, class Pattern>
struct TeamDispatch : DispatchParts<Work, Kernel, Pattern> {
  using Space = typename Work::execution_space;
  static constexpr bool has_shape = false;
  static constexpr const char* item_name = "team";

  template <class... Tables>
  using Takes = typename Pattern::template Apply<Accepts, Kernel, typename Work::work_tag,
                                                 const typename Work::member_type&, const Tables&...>;

  std::int64_t items() const { return this->policy.league_size(); }
  std::int64_t group_items() const { return 1; }
  std::string name_item(std::int64_t item) const { return "team " + std::to_string(item); }

  std::int64_t own_scratch() const {
    const int threads = max(1, this->policy.team_size());
    return this->policy.scratch_size(0, threads) + own_team_scratch(this->kernel, threads);
  }

  std::optional<std::array<int, 3>> settings() const {
    return {{this->policy.team_size(), this->policy.impl_vector_length(), static_cast<int>(own_scratch())}};
  }

  /// With its vector lanes. Kokkos::AUTO gives whole warps, and shrinks the team until the scratch fits.
  int team_size(const TeamShape& /*shape*/) const {
    const Work& teams = this->policy;
    return teams.team_size() > 0 ? teams.team_size() * max(1, teams.impl_vector_length()) : warp_size<Space>;
  }

  template <class Call, class Tables, class... Table>
  void run(LaunchResources<Space>& resources, const TeamShape& /*shape*/, const Table&... tables) const {
    using Policy = Kokkos::TeamPolicy<Space, typename Work::schedule_type, typename Work::launch_bounds, LightWeight>;
    using Functor =
        typename Pattern::template Apply<TeamFunctor, Call, Tables, WholeTeam, typename Policy::member_type>;
    Policy teams(this->policy);
    const auto scratch = static_cast<int>(resources.requirements.scratch_bytes - own_scratch());
    if (Tables::uses_scratch)
      teams.set_scratch_size(0, Kokkos::PerTeam(teams.scratch_size(0, 0) + scratch + scratch_alignment<Space>));
    this->pattern(this->label, teams, Functor{{this->kernel}, {}, scratch, Tables(resources, tables...)});
  }
};

}  // namespace PERCH_ISA

template <class Work>
inline constexpr bool is_range_policy = false;
template <class... Traits>
inline constexpr bool is_range_policy<Kokkos::RangePolicy<Traits...>> = true;

template <class Work>
inline constexpr bool is_box_policy = false;
template <class... Traits>
inline constexpr bool is_box_policy<Kokkos::MDRangePolicy<Traits...>> = true;

/// Calls `action` with the dispatch that `work` asks for.
template <class Work, class Kernel, class Pattern, class Action>
decltype(auto) with_dispatch(const std::string& label, const Work& work, const Kernel& kernel, const Pattern& pattern,
                             const Action& action) {
  static_assert(
      std::is_integral_v<Work> || is_range_policy<Work> || is_box_policy<Work> || is_team_policy<Work>,
      "the second argument of a Perch launch must be a count, or a Kokkos RangePolicy, MDRangePolicy or TeamPolicy");
  if constexpr (std::is_integral_v<Work>) {
    const auto count = static_cast<std::int64_t>(work);
    if (count < 0) throw Error("\"" + label + "\" cannot run " + std::to_string(count) + " work items");
    return with_dispatch(label, Range<Kokkos::DefaultExecutionSpace>(0, count), kernel, pattern, action);
  } else if constexpr (is_range_policy<Work>) {
    return action(RangeDispatch<Work, Kernel, Pattern>{{label, work, kernel, pattern}});
  } else if constexpr (is_box_policy<Work>) {
    return action(BoxDispatch<Work, Kernel, Pattern>{{label, work, kernel, pattern}});
  } else if constexpr (is_team_policy<Work>) {
    return action(TeamDispatch<Work, Kernel, Pattern>{{label, work, kernel, pattern}});
  }
}

}  // namespace perch::detail
