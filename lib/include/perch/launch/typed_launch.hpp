#pragma once

// The compile-time input to a plan: which placements suit a launch's types, and the kernel for each.

#include <string>
#include <tuple>
#include <type_traits>
#include <utility>

#include <perch/launch/dispatch.hpp>
#include <perch/launch/plan.hpp>
#include <perch/launch/tables.hpp>
#include <perch/placement/list.hpp>
#include <perch/table/table_view.hpp>

namespace perch::detail {

template <class Argument, template <class> class Reader = PointerReader, class T = typename Argument::Table::value_type>
using AccessorOf = Accessor<T, Reader<T>, typename Argument::Table::Extents>;

/// A reader that does not convert to a TableView, used to detect kernels that need one.
template <class T>
struct OpaqueReader : PointerReader<T> {};

template <class Dispatch, class... Arguments>
inline constexpr bool takes_tables = Dispatch::template Takes<AccessorOf<Arguments>...>::value;

/// Whether the kernel takes a table as a TableView, and not as a template's parameter.
template <class Dispatch, class... Arguments>
inline constexpr bool takes_views =
    takes_tables<Dispatch, Arguments...> && !Dispatch::template Takes<AccessorOf<Arguments, OpaqueReader>...>::value;

template <class Launch, class Tag, class Positions = typename Launch::Positions>
struct Placed;

/// A dispatch and its tables, both held by reference.
template <class DispatchType, class... Arguments>
class TypedLaunch final : public AnyLaunch {
 public:
  using Dispatch = DispatchType;
  using Space = typename Dispatch::Space;
  using Positions = std::index_sequence_for<Arguments...>;
  using Listed = typename PlacementsOf<typename Dispatch::Kernel, AllPlacements>::Type;

  const Dispatch& dispatch;
  std::tuple<Arguments...> arguments;

  explicit TypedLaunch(const Dispatch& work, const Arguments&... given)
      : AnyLaunch(work.label, launch_traits<Dispatch>(), DeviceTraits<Space>::number(work.policy.space()),
                  sizeof...(Arguments), {&Internals::of(given.table)...}),
        dispatch(work),
        arguments(given...) {}

  TeamLimits limits(const TeamShape& shape) const override {
    return team_limits<typename Arguments::Table...>(dispatch, shape);
  }

  /// The kernel for one placement, even if its `placements` list omits it.
  template <class Tag>
  static const PlacedKernel& kernel() {
    static constexpr PlacedKernel placed = Placed<TypedLaunch, Tag>::template describe<true, true>();
    return placed;
  }

  /// The kernel in every placement. Without `Compiled` they can be planned, but no kernel is compiled.
  template <bool Compiled = true>
  static PlacedKernels kernels() {
    return kernels_in<Compiled>(AllPlacements());
  }

 private:
  template <bool Compiled, class... Tags>
  static PlacedKernels kernels_in(Placements<Tags...> /*list*/) {
    static constexpr PlacedKernel placed[] = {
        Placed<TypedLaunch, Tags>::template describe<Listed::template contains<Tags>, Compiled>()...};
    return {placed, sizeof...(Tags)};
  }
};

/// A launch in one placement.
template <class Dispatch, class... Arguments, class Tag, std::size_t... Position>
struct Placed<TypedLaunch<Dispatch, Arguments...>, Tag, std::index_sequence<Position...>> {
  using Space = typename Dispatch::Space;
  using Kernel = typename Dispatch::Kernel;
  using Call = Body<Kernel, typename Dispatch::Tag, typename Dispatch::Index, takes_views<Dispatch, Arguments...>>;

  template <class Argument>
  using Use = TableUse<Space, typename Argument::Table, rows_per_item<Kernel>, has_convergent_lookups<Kernel>>;

  /// The placement that one table gets, after pins and equivalent placements are applied.
  template <class Argument>
  using Effective = typename Argument::template Placement<Tag>::template Effective<Use<Argument>>;

  template <class Argument>
  using SiteOf = SiteWith<Use<Argument>, typename Effective<Argument>::LaunchState>;

  template <class Argument>
  static constexpr int fixed(std::size_t position, int capacity_class) {
    constexpr bool alike[] = {std::is_same_v<Effective<Arguments>, Effective<Argument>>...};
    constexpr std::int64_t bytes[] = {round_up(Use<Arguments>::static_bytes, 16)...};
    const bool known = ((!alike[Position] || bytes[Position] > 0) && ...);
    const StaticSizes sizes{capacity_class, ((alike[Position] && Position < position ? bytes[Position] : 0) + ...),
                            known ? ((alike[Position] ? bytes[Position] : 0) + ...) : 0, (int{alike[Position]} + ...),
                            sizeof...(Arguments) == 1};
    return Effective<Argument>::template fixed<Use<Argument>>(sizes);
  }

  template <class Argument, int Fixed>
  using Bound = BoundTable<Use<Argument>, typename Effective<Argument>::template Binding<Use<Argument>, Fixed>>;

  /// Capacity classes with equal bindings give the same type, and so share one kernel.
  template <int Capacity>
  struct Sized {
    using Type = BoundTables<Indexed<Position, Bound<Arguments, fixed<Arguments>(Position, Capacity)>>...>;
  };
  template <int Capacity = 0>
  using Tables = typename Sized<Capacity>::Type;

  template <class... Reasons>
  static constexpr const char* first_reason(Reasons... reasons) {
    const char* first = nullptr;
    ((first = first != nullptr ? first : reasons), ...);
    return first;
  }

  /// Why the types of the tables, the kernel or its policy rule the placement out, or null.
  static constexpr const char* unsupported() {
    constexpr const char* of_tables = first_reason(Effective<Arguments>::template unsupported<Use<Arguments>>()...);
    if constexpr (of_tables != nullptr) {
      return of_tables;
    } else {
      if (takes_views<Dispatch, Arguments...> && !(Effective<Arguments>::template gives_view<Use<Arguments>> && ...))
        return "a perch::TableView cannot read it; that takes a functor whose operator() is a template";
      if (Tables<>::any_setup && !Dispatch::Pattern::has_teams) return "a scan has no teams to set a table up in";
      if (Tables<>::uses_warp && !Dispatch::allows_shuffles)
        return "the tiles of an MDRangePolicy can leave a warp's lanes idle";
      return nullptr;
    }
  }

  /// Why the functor and Kokkos's closure exceed a GPU kernel's arguments; null if they fit, or no table must be in
  /// them. Kokkos would silently move a larger functor, and any table inside it, to global memory.
  template <int Capacity>
  static constexpr const char* oversized() {
    constexpr const char* reason = first_reason(Effective<Arguments>::beyond_arguments...);
    if constexpr (reason != nullptr && !is_host<Space>) {
      if (Dispatch::template argument_bytes<Call, Tables<Capacity>>() >= DeviceTraits<Space>::argument_bytes)
        return reason;
    }
    return nullptr;
  }

  static constexpr TableRule rules[] = {{&placement_info<Effective<Arguments>>,
                                         &Effective<Arguments>::template reserve<Use<Arguments>>,
                                         Effective<Arguments>::may_spill(fixed<Arguments>(Position, 0))}...};

  template <bool IsListed, bool Compiled>
  static constexpr PlacedKernel describe() {
    PlacedKernel kernel{&placement_info<Tag>, rules, unsupported(), IsListed};
    if constexpr (unsupported() == nullptr) {
      kernel.sets_up = Tables<>::any_setup;
      kernel.uses_warp = Tables<>::uses_warp;
      kernel.oversized = {oversized<0>(), oversized<1>(), oversized<2>(), oversized<3>()};
      if constexpr (IsListed && Compiled) kernel.run = run;
    }
    return kernel;
  }

  static void run(const AnyLaunch& any, LaunchPlan& plan) {
    const auto& launch = static_cast<const TypedLaunch<Dispatch, Arguments...>&>(any);
    const auto& space = launch.dispatch.policy.space();
    // Capacity class 0 is compiled only if class 1 exceeds the argument limit.
    run_sized<oversized<1>() == nullptr ? 1 : 0>(
        launch.dispatch, plan,
        SiteOf<Arguments>{{space, std::get<Position>(launch.arguments).table, plan, plan.tables[Position]}}...);
  }

  template <int Capacity>
  static void run_sized([[maybe_unused]] const Dispatch& dispatch, [[maybe_unused]] const LaunchPlan& plan,
                        [[maybe_unused]] const SiteOf<Arguments>&... sites) {
    if constexpr (Capacity + 1 < capacity_classes) {
      if constexpr (!std::is_same_v<Tables<Capacity>, Tables<capacity_classes - 1>>) {
        if (plan.capacity_class > Capacity) return run_sized<Capacity + 1>(dispatch, plan, sites...);
      }
    }
    if constexpr (oversized<Capacity>() == nullptr) dispatch.template run<Call, Tables<Capacity>>(plan, sites...);
  }
};

}  // namespace perch::detail
