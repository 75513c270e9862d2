#pragma once

// One launch in one placement: whether it can run, and running it.

#include <string>
#include <utility>
#include <vector>

#include <perch/launch/choice.hpp>
#include <perch/launch/dispatch.hpp>
#include <perch/launch/tables.hpp>
#include <perch/table/table_view.hpp>

namespace perch::detail {

template <class Dispatch, class Argument>
using TableUseOf =
    TableUse<typename Dispatch::Space, typename Argument::Table, rows_per_item<typename Dispatch::Kernel>,
             has_convergent_lookups<typename Dispatch::Kernel>>;

/// The placement that `Tag` amounts to for one table.
template <class Dispatch, class Tag, class Argument>
using EffectiveOf = typename Argument::template Placement<Tag>::template Effective<TableUseOf<Dispatch, Argument>>;

template <class Argument, template <class> class Reader = PointerReader, class T = typename Argument::Table::value_type>
using AccessorOf = Accessor<T, Reader<T>, typename Argument::Table::Extents>;

/// Stands for the readers that no TableView can be made from.
template <class T>
struct OpaqueReader : PointerReader<T> {};

template <class Dispatch, class... Arguments>
inline constexpr bool takes_tables = Dispatch::template Takes<AccessorOf<Arguments>...>::value;

template <class Dispatch, class... Arguments>
inline constexpr bool takes_views =
    takes_tables<Dispatch, Arguments...> && !Dispatch::template Takes<AccessorOf<Arguments, OpaqueReader>...>::value;

template <class Dispatch, class Tag, class Positions, class... Arguments>
struct IndexedPlan;

template <class Dispatch, class Tag, std::size_t... Position, class... Arguments>
struct IndexedPlan<Dispatch, Tag, std::index_sequence<Position...>, Arguments...> {
  template <class Argument>
  using Placed = EffectiveOf<Dispatch, Tag, Argument>;

  template <class Argument>
  static constexpr int fixed(std::size_t position, int size_class) {
    constexpr bool alike[] = {std::is_same_v<Placed<Arguments>, Placed<Argument>>...};
    constexpr std::int64_t bytes[] = {round_up(TableUseOf<Dispatch, Arguments>::static_bytes, 16)...};
    const bool known = ((!alike[Position] || bytes[Position] > 0) && ...);
    const Layout layout{size_class, ((alike[Position] && Position < position ? bytes[Position] : 0) + ...),
                        known ? ((alike[Position] ? bytes[Position] : 0) + ...) : 0};
    return Placed<Argument>::template fixed<TableUseOf<Dispatch, Argument>>(layout);
  }

  template <class Argument, int Fixed>
  using Bound = BoundTable<TableUseOf<Dispatch, Argument>,
                           typename Placed<Argument>::template Binding<TableUseOf<Dispatch, Argument>, Fixed>>;

  /// Size classes that make no difference give one type, and so one kernel.
  template <int SizeClass>
  struct Sized {
    using Type = BoundTables<Indexed<Position, Bound<Arguments, fixed<Arguments>(Position, SizeClass)>>...>;
  };
  template <int SizeClass = 0>
  using Tables = typename Sized<SizeClass>::Type;

  /// Why the tables' types rule the placement out, or null.
  static constexpr const char* table_refusal() {
    const char* reason = nullptr;
    ((reason = reason != nullptr ? reason : Placed<Arguments>::template refusal<TableUseOf<Dispatch, Arguments>>()),
     ...);
    return reason;
  }

  /// The same, with the kernel and its policy and pattern.
  static constexpr const char* refusal() {
    if constexpr (table_refusal() != nullptr) {
      return table_refusal();
    } else {
      if (takes_views<Dispatch, Arguments...> &&
          !(Placed<Arguments>::template gives_view<TableUseOf<Dispatch, Arguments>> && ...)) {
        return "a perch::TableView cannot read it; that takes a functor whose operator() is a template";
      }
      if (Tables<>::any_setup && !Dispatch::Pattern::has_teams) return "a scan has no teams to set a table up in";
      if (Tables<>::uses_warp && !Dispatch::allows_shuffles)
        return "the tiles of an MDRangePolicy can leave a warp's lanes idle";
      return nullptr;
    }
  }
  static constexpr bool possible = refusal() == nullptr;

  using Call = Body<typename Dispatch::Kernel, typename Dispatch::Tag, typename Dispatch::Index,
                    takes_views<Dispatch, Arguments...>>;
  static constexpr bool sends_values =
      !is_host<typename Dispatch::Space> && (std::is_same_v<Placed<Arguments>, placement::ByValue> || ...);

  /// Whether the functor still travels in the kernel's arguments, beside what Kokkos adds. If not, Kokkos would move it
  /// to global memory without a word, and the placement would be another.
  template <int SizeClass>
  static constexpr bool fits_arguments() {
    if constexpr (sends_values) {
      return Dispatch::template argument_bytes<Call, Tables<SizeClass>>() <
             DeviceTraits<typename Dispatch::Space>::argument_bytes;
    } else {
      return true;
    }
  }

  /// Whether the launch is cut into teams whose shape is Perch's to choose.
  static constexpr bool has_shape() {
    if constexpr (possible) {
      return Dispatch::has_shape && Tables<>::any_setup;
    } else {
      return false;
    }
  }

  PERCH_ONCE static Obstacle check(const Dispatch& dispatch, const TeamShape& shape, Requirements& requirements,
                                   const Arguments&... arguments) {
    if constexpr (!possible) {
      return {refusal()};
    } else {
      requirements.device = DeviceTraits<typename Dispatch::Space>::number(dispatch.policy.space());
      requirements.team_size = dispatch.team_size(shape);
      requirements.scratch_bytes = dispatch.own_scratch();
      requirements.scratch_limit =
          dispatch.template scratch_limit<typename Arguments::Table...>(requirements.team_size);
      const std::int64_t combining = is_host<typename Dispatch::Space>
                                         ? 0
                                         : Dispatch::Pattern::scratch_bytes(dispatch.kernel, requirements.team_size);
      constexpr int replicated = (int{std::is_same_v<Placed<Arguments>, placement::ScratchReplicated>} + ...);
      requirements.copies_bytes =
          (requirements.scratch_limit - requirements.scratch_bytes - combining) / max(1, replicated);
      Obstacle obstacle;
      const auto add = [&](const Demand& demand, const std::string& table) {
        if (!obstacle && (demand.obstacle != nullptr || demand.amount > demand.limit))
          obstacle = {demand.obstacle, &table, demand};
      };
      (add(Placed<Arguments>::template demand<TableUseOf<Dispatch, Arguments>>(arguments.table, requirements),
           arguments.table.label()),
       ...);
      if (obstacle) return obstacle;
      constexpr bool fits[size_classes] = {fits_arguments<0>(), fits_arguments<1>(), fits_arguments<2>(),
                                           fits_arguments<3>()};
      if (!fits[requirements.size_class]) {
        return {
            "the kernel and its tables exceed the room for a kernel's arguments: each table takes the least of 256, "
            "1,024, 3,712 and 32,384 bytes that holds the largest"};
      }
      if (Tables<>::uses_warp && requirements.team_size % warp_size<typename Dispatch::Space> != 0)
        return {"a team must be whole warps"};
      if (has_shape() && requirements.team_size > Dispatch::most_threads)
        return {"the team is larger than 1,024 threads or the policy's LaunchBounds"};
      if (Tables<>::any_setup && combining > 0 && requirements.scratch_bytes + combining > requirements.scratch_limit) {
        return {"the tables leave no scratch for the reduction"};
      }
      return {};
    }
  }

  static void run(const Dispatch& dispatch, const TeamShape& shape, const Arguments&... arguments) {
    Requirements requirements;
    run_with(requirements, dispatch, shape, arguments...);
  }

  PERCH_ONCE static void run_with(Requirements& requirements, const Dispatch& dispatch, const TeamShape& shape,
                                  const Arguments&... arguments) {
    if (const Obstacle obstacle = check(dispatch, shape, requirements, arguments...)) {
      refuse(dispatch.label, Tag::name, obstacle);
    }
    if constexpr (possible) {
      const auto& space = dispatch.policy.space();
      LaunchResources<typename Dispatch::Space> resources{space, requirements};
      // The first class is compiled only where the second is too large.
      run_sized<fits_arguments<1>() ? 1 : 0>(resources, dispatch, shape, arguments...);
    }
  }

  template <int SizeClass>
  static void run_sized([[maybe_unused]] LaunchResources<typename Dispatch::Space>& resources,
                        [[maybe_unused]] const Dispatch& dispatch, [[maybe_unused]] const TeamShape& shape,
                        [[maybe_unused]] const Arguments&... arguments) {
    if constexpr (SizeClass + 1 < size_classes) {
      if constexpr (!std::is_same_v<Tables<SizeClass>, Tables<size_classes - 1>>) {
        if (resources.requirements.size_class > SizeClass)
          return run_sized<SizeClass + 1>(resources, dispatch, shape, arguments...);
      }
    }
    if constexpr (fits_arguments<SizeClass>())
      dispatch.template run<Call, Tables<SizeClass>>(resources, shape, arguments.table...);
  }
};

template <class Dispatch, class Tag, class... Arguments>
struct Plan : IndexedPlan<Dispatch, Tag, std::index_sequence_for<Arguments...>, Arguments...> {
  /// Whether `Other` would give the same machine code.
  template <class Other>
  static constexpr bool same_as =
      (std::is_same_v<EffectiveOf<Dispatch, Tag, Arguments>, EffectiveOf<Dispatch, Other, Arguments>> && ...);

  template <class... Others>
  static constexpr PlacementFacts facts(Placements<Others...> /*list*/) {
    std::string_view first_equal;
    ((first_equal = first_equal.empty() && same_as<Others> ? Others::name : first_equal), ...);
    return {Tag::name, first_equal, compiled, Plan::has_shape(),
            (EffectiveOf<Dispatch, Tag, Arguments>::replayable && ...)};
  }

  static constexpr bool compiled = PlacementsOf<typename Dispatch::Kernel>::Type::template contains<Tag>;
};

/// Calls `visitor(Tag{})` for the placement at `index` in the list.
template <class Visitor>
void visit_placement(int index, const Visitor& visitor) {
  int position = 0;
  AllPlacements::for_each([&](auto tag) {
    if (position++ == index) visitor(tag);
  });
}

template <class Dispatch, class... Arguments, class... Tags>
std::vector<PlacementFacts> placement_facts(Placements<Tags...> /*list*/) {
  static constexpr PlacementFacts facts[] = {Plan<Dispatch, Tags, Arguments...>::facts(AllPlacements())...};
  return {std::begin(facts), std::end(facts)};
}

template <class Dispatch, class... Arguments>
PERCH_COLD Obstacle obstacle_to(const Dispatch& dispatch, int index, const TeamShape& shape, Requirements& requirements,
                                const Arguments&... arguments) {
  Obstacle obstacle;
  visit_placement(index, [&](auto tag) {
    obstacle = Plan<Dispatch, decltype(tag), Arguments...>::check(dispatch, shape, requirements, arguments...);
  });
  return obstacle;
}

template <class Dispatch, class... Arguments>
Support support_of(const Dispatch& dispatch, int index, const TeamShape& shape, const Arguments&... arguments) {
  Requirements requirements;
  return support_from(placement_facts<Dispatch, Arguments...>(AllPlacements())[index],
                      obstacle_to(dispatch, index, shape, requirements, arguments...));
}

template <class Dispatch, class... Arguments>
PERCH_COLD std::vector<Candidate> list_candidates(const Dispatch& dispatch, const Arguments&... arguments) {
  const auto check = [&](int index, const TeamShape& shape) {
    Requirements needs;
    const Obstacle obstacle = obstacle_to(dispatch, index, shape, needs, arguments...);
    const bool wasteful = shape.team_size > 0 && needs.team_may_grow &&
                          needs.scratch_bytes >= TuningParameters<typename Dispatch::Space>::lasting_setup_bytes;
    return wasteful ? Obstacle{"short-lived teams would spend their time on the copy"} : obstacle;
  };
  // Reductions keep to teams that every kernel can have.
  return candidates_from(placement_facts<Dispatch, Arguments...>(AllPlacements()),
                         Dispatch::Pattern::combines ? safe_team_size : Dispatch::most_threads, check);
}

template <class Dispatch, class... Arguments>
PERCH_ONCE void run_placement(const Dispatch& dispatch, int index, const TeamShape& shape,
                              const Arguments&... arguments) {
  visit_placement(index, [&](auto tag) {
    using Planned = Plan<Dispatch, decltype(tag), Arguments...>;
    if constexpr (Planned::compiled) {
      Planned::run(dispatch, shape, arguments...);
    } else {
      Requirements requirements;
      refuse(dispatch.label, tag.name, obstacle_to(dispatch, index, shape, requirements, arguments...));
    }
  });
}

}  // namespace perch::detail
