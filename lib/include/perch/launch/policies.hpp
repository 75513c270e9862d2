#pragma once

// The policies that Perch hands to Kokkos, and what they keep of the user's.

#include <cstdint>
#include <type_traits>

#include <perch/launch/reducer_members.hpp>

namespace perch::detail {

template <class Kernel>
using ExecutionSpaceOf = typename Kernel::execution_space;
template <class Kernel>
using DeviceSpaceOf = typename Kernel::device_type::execution_space;

template <class Kernel>
auto default_space() {
  if constexpr (detected<void, ExecutionSpaceOf, Kernel>) {
    return ExecutionSpaceOf<Kernel>();
  } else if constexpr (detected<void, DeviceSpaceOf, Kernel>) {
    return DeviceSpaceOf<Kernel>();
  } else {
    return Kokkos::DefaultExecutionSpace();
  }
}

/// The policy of a launch by count. As in Kokkos, the kernel's `execution_space` or `device_type` says where it runs.
template <class Kernel>
using CountPolicy = Range<decltype(default_space<Kernel>())>;

/// Without this hint, Kokkos passes functors from 512 bytes in a constant buffer, and waits for the previous launch.
using LightWeight = Kokkos::Experimental::WorkItemProperty::HintLightWeight_t;

/// A policy of the given kind with those traits of `Work` that every kind has. The work tag is left to Perch's functor.
template <template <class...> class Kind, class Work, class... Traits>
using PolicyLike = Kind<typename Work::execution_space, typename Work::schedule_type, typename Work::launch_bounds,
                        typename Work::occupancy_control, LightWeight, Traits...>;

/// Kokkos has a StaticBatchSize from version 5 on.
template <class Work, class = void>
struct BatchOf {
  static constexpr unsigned size = 1;
  using RangePolicy = PolicyLike<Kokkos::RangePolicy, Work, Kokkos::IndexType<std::int64_t>>;
};
template <class Work>
struct BatchOf<Work, std::void_t<typename Work::static_batch_size>> {
  static constexpr unsigned size = Work::static_batch_size::batch_size;
  using RangePolicy =
      PolicyLike<Kokkos::RangePolicy, Work, Kokkos::IndexType<std::int64_t>, typename Work::static_batch_size>;
};

/// Whether a policy has a trait that only Kokkos's own launch can honour.
template <class Work>
inline constexpr bool needs_kokkos_launch = Work::experimental_contains_desired_occupancy || BatchOf<Work>::size > 1;

}  // namespace perch::detail
