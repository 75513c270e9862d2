#pragma once

// One launch in one placement: whether it can run, and running it.

#include <map>
#include <string>
#include <utility>
#include <vector>

#include <perch/core/table_view.hpp>
#include <perch/launch/choice.hpp>
#include <perch/launch/dispatch.hpp>
#include <perch/launch/tables.hpp>

namespace perch::detail {

/// Why a launch cannot run; empty if it can. It holds no strings, so that checking costs a launch nothing.
struct Obstacle {
  const char* text = nullptr;
  const std::string* table = nullptr;  ///< The label of the table whose `demand` is too high.
  Demand demand = {};

  explicit operator bool() const { return text != nullptr || table != nullptr; }

  std::string describe() const {
    if (text != nullptr) return text;
    return "table \"" + *table + "\" needs " + std::to_string(demand.amount) + " " + demand.unit + "; the limit is " +
           std::to_string(demand.limit);
  }
};

[[noreturn]] inline void refuse(const std::string& label, std::string_view placement, const Obstacle& obstacle) {
  throw Refusal("\"" + label + "\" cannot use placement " + std::string(placement) + ": " + obstacle.describe());
}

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
  static constexpr bool two_sizes = Placed<Argument>::template has_two_sizes<TableUseOf<Dispatch, Argument>>;

  template <bool Large, class Argument>
  using BindingOf =
      typename Placed<Argument>::template Binding<TableUseOf<Dispatch, Argument>, Large && two_sizes<Argument>>;

  template <bool Large>
  using Tables =
      BoundTables<Indexed<Position, BoundTable<TableUseOf<Dispatch, Arguments>, BindingOf<Large, Arguments>>>...>;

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
      if (Tables<false>::any_setup && !Dispatch::Pattern::has_teams) return "a scan has no teams to set a table up in";
      if (Tables<false>::uses_warp && !Dispatch::allows_shuffles)
        return "the tiles of an MDRangePolicy can leave a warp's lanes idle";
      return nullptr;
    }
  }
  static constexpr bool possible = refusal() == nullptr;

  /// Whether the functor still travels in the 4 KiB of kernel arguments, beside what Kokkos adds. If not, Kokkos would
  /// move it to global memory without a word, and the placement would be another.
  template <bool Large>
  static constexpr bool fits_arguments() {
    constexpr std::size_t room = DeviceTraits<typename Dispatch::Space>::argument_bytes - 192;
    constexpr bool by_value = (std::is_same_v<Placed<Arguments>, placement::ByValue> || ...);
    return !by_value || is_host<typename Dispatch::Space> ||
           sizeof(typename Dispatch::Kernel) + sizeof(Tables<Large>) + Dispatch::map_bytes <= room;
  }

  /// Whether the launch is cut into teams whose shape is Perch's to choose.
  static constexpr bool has_shape() {
    if constexpr (possible) {
      return Dispatch::has_shape && Tables<false>::any_setup;
    } else {
      return false;
    }
  }

  static Obstacle check(const Dispatch& dispatch, const TeamShape& shape, Requirements& requirements,
                        const Arguments&... arguments) {
    if constexpr (!possible) {
      return {refusal()};
    } else {
      requirements.device = DeviceTraits<typename Dispatch::Space>::number(dispatch.policy.space());
      requirements.team_size = dispatch.team_size(shape);
      requirements.scratch_bytes = dispatch.own_scratch();
      Obstacle obstacle;
      const auto add = [&](const Demand& demand, const std::string& table) {
        if (!obstacle && (demand.obstacle != nullptr || demand.amount > demand.limit))
          obstacle = {demand.obstacle, &table, demand};
      };
      (add(Placed<Arguments>::template demand<TableUseOf<Dispatch, Arguments>>(arguments.table, requirements),
           arguments.table.label()),
       ...);
      if (obstacle) return obstacle;
      if (requirements.large ? !fits_arguments<true>() : !fits_arguments<false>()) {
        return {
            "the kernel and its tables exceed the 4 KiB of kernel arguments: each table takes 256 bytes, or 3,712 once "
            "any is larger"};
      }
      if (Tables<false>::uses_warp && requirements.team_size % warp_size<typename Dispatch::Space> != 0)
        return {"a team must be whole warps"};
      if (has_shape() && requirements.team_size > Dispatch::most_threads)
        return {"the team is larger than 1,024 threads or the policy's LaunchBounds"};
      const std::int64_t combining = Dispatch::Pattern::scratch_bytes(dispatch.kernel, requirements.team_size);
      if (Tables<false>::any_setup && combining > 0 && !is_host<typename Dispatch::Space> &&
          requirements.scratch_bytes + combining >
              DeviceTraits<typename Dispatch::Space>::scratch_bytes(requirements.team_size)) {
        return {"the tables leave no scratch for the reduction"};
      }
      return {};
    }
  }

  static void run(const Dispatch& dispatch, const TeamShape& shape, const Arguments&... arguments) {
    Requirements requirements;
    run_with(requirements, dispatch, shape, arguments...);
  }

  static void run_with(Requirements& requirements, const Dispatch& dispatch, const TeamShape& shape,
                       const Arguments&... arguments) {
    if (const Obstacle obstacle = check(dispatch, shape, requirements, arguments...)) {
      refuse(dispatch.label, Tag::name, obstacle);
    }
    if constexpr (possible) {
      using Call = Body<typename Dispatch::Kernel, typename Dispatch::Tag, takes_views<Dispatch, Arguments...>>;
      const auto& space = dispatch.policy.space();
      LaunchResources<typename Dispatch::Space> resources{space, requirements};
      if constexpr ((two_sizes<Arguments> || ...) && fits_arguments<true>()) {
        if (requirements.large) return dispatch.template run<Call, Tables<true>>(resources, shape, arguments.table...);
      }
      if constexpr (fits_arguments<false>())
        dispatch.template run<Call, Tables<false>>(resources, shape, arguments.table...);
    }
  }
};

template <class Dispatch, class Tag, class... Arguments>
struct Plan : IndexedPlan<Dispatch, Tag, std::index_sequence_for<Arguments...>, Arguments...> {
  /// Whether `Other` would give the same machine code.
  template <class Other>
  static constexpr bool same_as =
      (std::is_same_v<EffectiveOf<Dispatch, Tag, Arguments>, EffectiveOf<Dispatch, Other, Arguments>> && ...);

  /// The first placement in the list that amounts to this one.
  static std::string_view first_equal() {
    std::string_view name;
    AllPlacements::for_each([&](auto other) {
      if (name.empty() && same_as<decltype(other)>) name = other.name;
    });
    return name.empty() ? Tag::name : name;
  }

  static constexpr bool compiled = PlacementsOf<typename Dispatch::Kernel>::Type::template contains<Tag>;

  static Support support(const Dispatch& dispatch, const TeamShape& shape, const Arguments&... arguments) {
    Requirements requirements;
    if (const Obstacle obstacle = Plan::check(dispatch, shape, requirements, arguments...)) {
      return {Support::Status::skipped, {}, obstacle.describe()};
    }
    if (first_equal() == Tag::name) return {};
    return {Support::Status::same_as, first_equal(), "it is " + std::string(first_equal()) + " here"};
  }
};

inline constexpr const char* not_compiled = "the kernel is not compiled for it: its `placements` list leaves it out";

/// Calls `visitor(Tag{})` for the placement at `index` in the list.
template <class Visitor>
void visit_placement(int index, const Visitor& visitor) {
  int position = 0;
  AllPlacements::for_each([&](auto tag) {
    if (position++ == index) visitor(tag);
  });
}

template <class Dispatch, class... Arguments>
Support support_of(const Dispatch& dispatch, int index, const TeamShape& shape, const Arguments&... arguments) {
  Support support;
  visit_placement(index, [&](auto tag) {
    using Planned = Plan<Dispatch, decltype(tag), Arguments...>;
    support = Planned::support(dispatch, shape, arguments...);
    if (support && !Planned::compiled) support = {Support::Status::skipped, {}, not_compiled};
  });
  return support;
}

/// Every placement, with whether it can run, and after each that is distinct, the other team shapes that can.
template <class Dispatch, class... Arguments>
std::vector<Candidate> list_candidates(const Dispatch& dispatch, const Arguments&... arguments) {
  std::vector<Candidate> candidates;
  std::map<std::string_view, std::string_view> runs_as;  // By first_equal, which may itself not be compiled.
  int next = 0;
  AllPlacements::for_each([&](auto tag) {
    using Planned = Plan<Dispatch, decltype(tag), Arguments...>;
    const int position = next++;
    Support support = support_of(dispatch, position, TeamShape(), arguments...);
    if (support) support.same_as = runs_as.emplace(Planned::first_equal(), tag.name).first->second;
    if (support.same_as == tag.name) support = {};
    candidates.push_back({position, tag.name, {}, support});
    const bool shaped = Planned::has_shape() && support.status == Support::Status::ok;
    for (const TeamShape& shape : other_team_shapes) {
      // Only parallel_for can ask Kokkos whether a larger team would be refused.
      const bool safe = shape.team_size <= safe_team_size || !Dispatch::Pattern::combines;
      if (shaped && safe && support_of(dispatch, position, shape, arguments...))
        candidates.push_back({position, tag.name, shape});
    }
  });
  return candidates;
}

template <class Dispatch, class... Arguments>
void run_placement(const Dispatch& dispatch, int index, const TeamShape& shape, const Arguments&... arguments) {
  visit_placement(index, [&](auto tag) {
    using Planned = Plan<Dispatch, decltype(tag), Arguments...>;
    if constexpr (Planned::compiled) {
      Planned::run(dispatch, shape, arguments...);
    } else {
      Requirements requirements;
      const Obstacle obstacle = Planned::check(dispatch, shape, requirements, arguments...);
      refuse(dispatch.label, tag.name, obstacle ? obstacle : Obstacle{not_compiled});
    }
  });
}

}  // namespace perch::detail
