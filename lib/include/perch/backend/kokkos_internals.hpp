#pragma once

// Everything that Perch takes from Kokkos beyond its public interface. Check this file against each new Kokkos.

#include <atomic>
#include <iterator>
#include <type_traits>
#include <utility>

#include <perch/core/compat.hpp>

namespace perch::detail {

/// Whether Perch launches CUDA kernels itself. The CMake option PERCH_KOKKOS_LAUNCH leaves every launch to Kokkos.
#if defined(KOKKOS_ENABLE_CUDA) && !defined(PERCH_KOKKOS_LAUNCH)
#define PERCH_OWN_LAUNCH
template <class Space>
constexpr bool has_own_launch = is_cuda<Space>;

/// The one step of Kokkos's launch that Perch's own must repeat: giving this translation unit's kernels the locks
/// behind Kokkos's wide atomics. It is static because each unit has its own pointers to them.
[[maybe_unused]] static void share_atomic_locks() {
#if KOKKOS_VERSION >= 40100
  desul::ensure_cuda_lock_arrays_on_device();
#elif defined(KOKKOS_ENSURE_CUDA_LOCK_ARRAYS_ON_DEVICE)
  using namespace Kokkos::Impl;  // The macro is written for use there.
  KOKKOS_ENSURE_CUDA_LOCK_ARRAYS_ON_DEVICE();
#else
  Kokkos::Impl::ensure_cuda_lock_arrays_on_device();
#endif
}

/// A Kokkos team member over `scratch`: `reduce_bytes` for Kokkos, followed by `own_bytes` for the kernel.
PERCH_INLINE auto cuda_team_member(char* scratch, int reduce_bytes, int own_bytes, int league_rank, int league_size) {
  return Kokkos::TeamPolicy<Kokkos::Cuda>::member_type(scratch, reduce_bytes, own_bytes, nullptr, 0, league_rank,
                                                       league_size);
}
#else
template <class Space>
constexpr bool has_own_launch = false;
#endif

#ifdef KOKKOS_ENABLE_CUDA
/// The largest functor that Kokkos passes as a kernel's argument: 4 KiB, or 32 KiB from Kokkos 5 on.
inline constexpr int cuda_argument_bytes = Kokkos::Impl::CudaTraits::KernelArgumentLimit;
#endif
#ifdef KOKKOS_ENABLE_HIP
inline constexpr int hip_warp_size = Kokkos::Impl::HIPTraits::WarpSize;
#endif

/// Whether this thread's View copies are reference-counted. They are not while Kokkos builds a kernel's closure.
inline bool views_are_counted() { return Kokkos::Impl::SharedAllocationRecord<void, void>::tracking_enabled() != 0; }

/// Disables reference counting of this thread's View copies during its lifetime, as Kokkos does for a closure.
class UncountedViews {
 public:
  UncountedViews() { Kokkos::Impl::SharedAllocationRecord<void, void>::tracking_disable(); }
  UncountedViews(const UncountedViews&) = delete;
  UncountedViews& operator=(const UncountedViews&) = delete;
  ~UncountedViews() {
    if (counted_before_) Kokkos::Impl::SharedAllocationRecord<void, void>::tracking_enable();
  }

 private:
  bool counted_before_ = views_are_counted();
};

/// The requested vector length; below 1 for Kokkos::AUTO.
template <class TeamPolicy>
int vector_length(const TeamPolicy& policy) {
  return policy.impl_vector_length();
}

template <class From, class To>
void copy_desired_occupancy([[maybe_unused]] const From& from, [[maybe_unused]] To& to) {
  if constexpr (From::experimental_contains_desired_occupancy)
    to.impl_set_desired_occupancy(from.impl_get_desired_occupancy());
}

/// The policy of a graph's node. From Kokkos 5.1 on, a graph belongs to a device, and its nodes must name the default
/// instance.
template <class Policy>
Policy graph_node_policy(const Policy& policy) {
#if KOKKOS_VERSION >= 50100
  return Policy(Kokkos::Impl::PolicyUpdate{}, policy, typename Policy::execution_space());
#else
  return policy;
#endif
}

// Each team launch on a CUDA or HIP instance takes one of ten slots for level-1 scratch. Kokkos takes the slot before
// it checks the launch, and does not give it back if it then throws. After five such losses its search for a slot never
// ends. Perch cannot check first, because the check depends on a closure type that is private to Kokkos, so it frees
// the lost slot.

template <class Space, class = void>
inline constexpr bool has_scratch_slots = false;
template <class Space>
inline constexpr bool has_scratch_slots<
    Space, std::void_t<decltype(std::declval<const Space&>().impl_internal_space_instance()->m_team_scratch_pool)>> =
    true;

/// A mask with one bit for each slot in use.
template <class Space>
unsigned taken_scratch_slots([[maybe_unused]] const Space& space) {
  unsigned taken = 0;
  if constexpr (has_scratch_slots<Space>) {
    for (const std::atomic<int>& slot : space.impl_internal_space_instance()->m_team_scratch_pool)
      taken = taken << 1 | (slot.load(std::memory_order_relaxed) != 0 ? 1 : 0);
  }
  return taken;
}

/// Frees the slots acquired since taken_scratch_slots returned `before`.
template <class Space>
void free_scratch_slots([[maybe_unused]] const Space& space, [[maybe_unused]] unsigned before) {
  if constexpr (has_scratch_slots<Space>) {
    auto& slots = space.impl_internal_space_instance()->m_team_scratch_pool;
    unsigned lost = taken_scratch_slots(space) & ~before;
    for (auto slot = std::rbegin(slots); lost != 0; ++slot, lost >>= 1) {
      if ((lost & 1) != 0) *slot = 0;
    }
  }
}

}  // namespace perch::detail
