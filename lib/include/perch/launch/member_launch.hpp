#pragma once

// A launch whose tables are members of its functor. With all in global memory, it is Kokkos's own launch. A second
// kernel serves every candidate that uses scratch: its teams stage the tables, and its functor holds their offsets.
// With nothing to stage, that kernel also runs `global` in a team shape.

#include <new>
#include <string>

#include <perch/launch/dispatch.hpp>
#include <perch/launch/plan.hpp>
#include <perch/placement/global.hpp>
#include <perch/placement/scratch.hpp>
#include <perch/table/link.hpp>

namespace perch::detail {

/// A copy of a functor, and the tables found while copying it. Like a kernel's closure, it owns no View or table.
template <class Kernel>
class FunctorCopy {
 public:
  explicit FunctorCopy(const Kernel& original) {
    const UncountedViews uncounted;
    const TableFinder finder(&kernel, sizeof(Kernel), tables);
    new (&kernel) Kernel(original);
  }
  FunctorCopy(const FunctorCopy&) = delete;
  FunctorCopy& operator=(const FunctorCopy&) = delete;
  ~FunctorCopy() { kernel.~Kernel(); }

  union {
    Kernel kernel;
  };
  FoundTables tables;
};

/// Why a reduction cannot have its members in scratch, or null.
template <class Dispatch>
constexpr const char* unstaged_reduction() {
  if constexpr (Dispatch::Pattern::combines) {
    using Sum = typename Dispatch::Pattern::Sum;
    if (ReducerMembers<typename Dispatch::Kernel, typename Dispatch::Tag, Sum>::own)
      return "the functor's init, join or final could read a table before a team has staged it";
    if (std::is_array_v<Sum> && sizeof(std::remove_extent_t<Sum>) < 4)
      return "Kokkos's teams cannot reduce an array of values under 4 bytes";
  }
  return nullptr;
}

/// `Plain` calls Kokkos with the user's own arguments, and the FunctorCopy's kernel.
template <class DispatchType, class Plain>
class MemberLaunch final : public AnyLaunch {
 public:
  using Dispatch = DispatchType;
  using Space = typename Dispatch::Space;
  using Listed = Placements<placement::Global, placement::Scratch>;

  const Dispatch& dispatch;  ///< Refers to the kernel of a FunctorCopy.

  MemberLaunch(const Dispatch& work, const FoundTables& found, const Plain& plain)
      : AnyLaunch(work.label, launch_traits<Dispatch>(), DeviceTraits<Space>::number(work.policy.space()), 0, {}),
        dispatch(work),
        found_(found),
        plain_(plain) {
    for (int i = 0; i < found.count; ++i) add_member(found.links[i]->record());
  }

  TeamLimits limits(const TeamShape& shape) const override { return team_limits<>(dispatch, shape); }

  void store_as(Storage storage) const override {
    for (int i = 0; i < found_.count && traits.chooses_storage; ++i) found_.links[i]->store_as(storage);
  }

  template <bool Compiled = true>
  static PlacedKernels kernels() {
    static const PlacedKernel placed[] = {in_global<Compiled>(), in_scratch<Compiled>()};
    return {placed, 2};
  }

 private:
  static constexpr bool lists_scratch =
      PlacementsOf<typename Dispatch::Kernel, Listed>::Type::template contains<placement::Scratch>;

  template <bool Compiled>
  static PlacedKernel in_global() {
    PlacedKernel kernel{&Listed::info[0], members_in_global.data()};
    kernel.run = run_plain;
    if constexpr (Dispatch::own_launch && Dispatch::has_shape && lists_scratch) {
      kernel.may_use_teams = true;
      if constexpr (Compiled) kernel.run = run_plain_or_teams;
    }
    return kernel;
  }

  template <bool Compiled>
  static PlacedKernel in_scratch() {
    // On a CPU a copy would be read through the same caches, so scratch is the same as global.
    PlacedKernel kernel{&Listed::info[1], members_in_global.data()};
    kernel.listed = lists_scratch;
    if constexpr (is_host<Space>) {
      kernel.run = run_plain;
      return kernel;
    } else {
      kernel.tables = members_in_scratch.data();
      kernel.sets_up = true;
      if constexpr (!is_cuda<Space>) {
        kernel.unsupported = "members are staged only on CUDA";
      } else if constexpr (!Dispatch::Pattern::has_teams) {
        kernel.unsupported = "this pattern has no teams to set a table up in";
      } else if constexpr (unstaged_reduction<Dispatch>() != nullptr) {
        kernel.unsupported = unstaged_reduction<Dispatch>();
      } else if constexpr (Compiled && lists_scratch) {
        kernel.run = run_staged;
      }
      return kernel;
    }
  }

  static void run_plain(const AnyLaunch& any, LaunchPlan& /*plan*/) { static_cast<const MemberLaunch&>(any).plain_(); }

  static void run_plain_or_teams(const AnyLaunch& any, LaunchPlan& plan) {
    (plan.shape.team_size > 0 ? run_staged : run_plain)(any, plan);
  }

  static void run_staged(const AnyLaunch& any, LaunchPlan& plan) {
    const auto& launch = static_cast<const MemberLaunch&>(any);
    if (launch.table_count == 0) return launch.plain_();
    for (int i = 0; i < launch.found_.count; ++i) {
      const TableLink& link = *launch.found_.links[i];
      if (link.record() != nullptr) link.stage_at(plan.distance_from_end(link.record()->stored_as(plan.storage)));
    }
    using Call = Body<typename Dispatch::Kernel, typename Dispatch::Tag, typename Dispatch::Index, false>;
    launch.dispatch.template run<Call, BoundTables<>>(plan);
  }

  const FoundTables& found_;
  const Plain& plain_;
};

}  // namespace perch::detail
