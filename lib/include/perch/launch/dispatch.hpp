#pragma once

// A dispatch is a kernel with its policy, over a range or over teams, and its pattern, for or reduce. It turns bound
// tables into the policy and the functor that Kokkos gets.

#include <cstdint>
#include <limits>
#include <string>

#include <perch/backend/device.hpp>
#include <perch/core/error.hpp>
#include <perch/core/shape.hpp>
#include <perch/launch/functors.hpp>

namespace perch::detail {

/// Runs a call into Kokkos. A GPU kernel cannot throw, so an exception there means that nothing was enqueued: most
/// often the kernel takes too many registers for its team size.
template <class Policy, class Call>
void enqueue(const std::string& label, const Call& call) {
  try {
    call();
  } catch (const std::runtime_error& error) {
    if (is_host<typename Policy::execution_space>) throw;
    throw Refusal("\"" + label + "\" cannot be launched: " + error.what());
  }
}

struct ForPattern {
  template <template <class...> class Functor, class... Parts>
  using Apply = Functor<Parts...>;
  static constexpr int scratch_bytes = 0;

  template <class Policy, class Functor>
  void operator()(const std::string& label, const Policy& policy, const Functor& functor) const {
    enqueue<Policy>(label, [&] { Kokkos::parallel_for(label, policy, functor); });
  }
};

template <class Result, bool = Kokkos::is_view<Result>::value || Kokkos::is_reducer<Result>::value>
struct Reduced {
  using Type = Result;
};
template <class Result>
struct Reduced<Result, true> {
  using Type = std::remove_const_t<typename Result::value_type>;
};

template <class Result>
struct ReducePattern {
  using Sum = typename Reduced<std::remove_const_t<Result>>::Type;
  template <template <class...> class Functor, class... Parts>
  using Apply = Functor<Parts..., Sum>;
  static constexpr int scratch_bytes = 1024;  // What Kokkos needs to combine a team's sums.
  Result& result;

  template <class Policy, class Functor>
  void operator()(const std::string& label, const Policy& policy, const Functor& functor) const {
    enqueue<Policy>(label, [&] { Kokkos::parallel_reduce(label, policy, functor, result); });
  }
};

/// Without the hint, Kokkos sends a functor of 512 bytes or more through a constant buffer and waits for the last one.
using LightWeight = Kokkos::Experimental::WorkItemProperty::HintLightWeight_t;

inline namespace PERCH_ISA {

template <class UserPolicy, class KernelType, class PatternType>
struct RangeDispatch {
  using Work = UserPolicy;
  using Space = typename UserPolicy::execution_space;
  using Kernel = KernelType;
  using Pattern = PatternType;
  template <class OtherKernel, class OtherPattern = Pattern>
  using With = RangeDispatch<UserPolicy, OtherKernel, OtherPattern>;
  static constexpr bool has_shape = !is_host<Space>;
  static constexpr bool allows_per_item = true;
  static constexpr int most_threads = UserPolicy::launch_bounds::maxTperB > 0 ? UserPolicy::launch_bounds::maxTperB
                                                                              : DeviceTraits<Space>::max_team_size;
  static constexpr int default_team_size = min(Fitted<Space>::team_size, most_threads);

  const std::string& label;
  const UserPolicy& policy;
  const Kernel& kernel;
  Pattern pattern;

  using FirstArgument = std::int64_t;

  std::int64_t items() const { return static_cast<std::int64_t>(policy.end() - policy.begin()); }
  std::int64_t own_scratch() const { return 0; }

  int team_size(const TeamShape& shape) const {
    if (is_host<Space>) return 1;
    return shape.team_size > 0 ? shape.team_size : default_team_size;
  }

  template <class Tables, class... Table>
  void run(LaunchResources<Space>& resources, const TeamShape& shape, const Table&... tables) const {
    if constexpr (Tables::any_setup) {
      using Policy = Kokkos::TeamPolicy<Space, typename UserPolicy::launch_bounds, LightWeight>;
      using Functor = typename Pattern::template Apply<TileFunctor, Kernel, Tables, typename Policy::member_type>;
      const Requirements& requirements = resources.requirements;
      const std::int64_t tile = tile_items(requirements, shape);
      const auto scratch = static_cast<int>(requirements.scratch_bytes);
      Policy teams(policy.space(), static_cast<int>(divide_up(items(), tile)), requirements.team_size);
      if (Tables::uses_scratch) teams.set_scratch_size(0, Kokkos::PerTeam(scratch + scratch_alignment<Space>));
      const auto begin = static_cast<std::int64_t>(policy.begin());
      pattern(label, teams, Functor{kernel, Tables(resources, tables...), begin, begin + items(), tile, scratch});
    } else {
      using Policy = Kokkos::RangePolicy<Space, Kokkos::IndexType<std::int64_t>, typename UserPolicy::schedule_type,
                                         typename UserPolicy::launch_bounds, LightWeight>;
      using Functor = typename Pattern::template Apply<ItemFunctor, Kernel, Tables>;
      pattern(label, Policy(policy), Functor{kernel, Tables(resources, tables...)});
    }
  }

  /// The work items of one team.
  std::int64_t tile_items(const Requirements& requirements, const TeamShape& shape) const {
    const std::int64_t threads = policy.space().concurrency();
    if (is_host<Space>) return max<std::int64_t>(1, divide_up(items(), threads));
    std::int64_t per_thread = shape.items_per_thread;
    if (per_thread <= 0) {
      // Enough work to hide the set-up, but not so much that the device runs short of teams.
      const std::int64_t traffic =
          max<std::int64_t>(Fitted<Space>::team_traffic, Fitted<Space>::setup_multiple * requirements.setup_bytes);
      per_thread =
          min(divide_up(traffic, std::int64_t{requirements.team_size} * item_bytes<Kernel>), items() / threads);
    }
    const std::int64_t fewest = items() / requirements.team_size / std::numeric_limits<int>::max() + 1;
    return requirements.team_size * max(per_thread, fewest);
  }
};

template <class UserPolicy, class KernelType, class PatternType>
struct TeamDispatch {
  using Work = UserPolicy;
  using Space = typename UserPolicy::execution_space;
  using Kernel = KernelType;
  using Pattern = PatternType;
  template <class OtherKernel, class OtherPattern = Pattern>
  using With = TeamDispatch<UserPolicy, OtherKernel, OtherPattern>;
  static constexpr bool has_shape = false;
  static constexpr bool allows_per_item = false;
  static constexpr int most_threads = DeviceTraits<Space>::max_team_size;

  const std::string& label;
  const UserPolicy& policy;
  const Kernel& kernel;
  Pattern pattern;

  using FirstArgument = typename UserPolicy::member_type;

  std::int64_t items() const { return policy.league_size(); }

  std::int64_t own_scratch() const { return policy.scratch_size(0, max(1, policy.team_size())); }

  /// With its vector lanes. Kokkos::AUTO gives whole warps, and shrinks the team until the scratch fits.
  int team_size(const TeamShape& /*shape*/) const {
    return policy.team_size() > 0 ? policy.team_size() * max(1, policy.impl_vector_length()) : warp_size<Space>;
  }

  template <class Tables, class... Table>
  void run(LaunchResources<Space>& resources, const TeamShape& /*shape*/, const Table&... tables) const {
    using Functor = typename Pattern::template Apply<TeamFunctor, Kernel, Tables, typename UserPolicy::member_type>;
    auto teams = Kokkos::Experimental::require(policy, LightWeight());
    const auto scratch = static_cast<int>(resources.requirements.scratch_bytes - own_scratch());
    if (Tables::uses_scratch) {
      teams.set_scratch_size(0, Kokkos::PerTeam(policy.scratch_size(0, 0) + scratch + scratch_alignment<Space>));
    }
    pattern(label, teams, Functor{kernel, Tables(resources, tables...), scratch});
  }
};

}  // namespace PERCH_ISA

template <class Work>
inline constexpr bool is_range_policy = false;
template <class... Traits>
inline constexpr bool is_range_policy<Kokkos::RangePolicy<Traits...>> = true;

template <class Work>
inline constexpr bool is_team_policy = false;
template <class... Traits>
inline constexpr bool is_team_policy<Kokkos::TeamPolicy<Traits...>> = true;

/// Calls `action` with the dispatch that `work` asks for.
template <class Work, class Kernel, class Pattern, class Action>
decltype(auto) with_dispatch(const std::string& label, const Work& work, const Kernel& kernel, const Pattern& pattern,
                             const Action& action) {
  static_assert(std::is_integral_v<Work> || is_range_policy<Work> || is_team_policy<Work>,
                "the second argument of a Perch launch must be a count, a Kokkos::RangePolicy or a Kokkos::TeamPolicy");
  if constexpr (std::is_integral_v<Work>) {
    using Policy = Range<Kokkos::DefaultExecutionSpace>;
    const auto count = static_cast<std::int64_t>(work);
    if (count < 0) throw Error("\"" + label + "\" cannot run " + std::to_string(count) + " work items");
    return action(RangeDispatch<Policy, Kernel, Pattern>{label, Policy(0, count), kernel, pattern});
  } else if constexpr (is_range_policy<Work> || is_team_policy<Work>) {
    static_assert(std::is_void_v<typename Work::work_tag>, "a Perch launch takes a policy without a work tag");
    using Dispatch = std::conditional_t<is_range_policy<Work>, RangeDispatch<Work, Kernel, Pattern>,
                                        TeamDispatch<Work, Kernel, Pattern>>;
    return action(Dispatch{label, work, kernel, pattern});
  }
}

}  // namespace perch::detail
