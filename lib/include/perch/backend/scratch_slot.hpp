#pragma once

// Each team launch on a CUDA or HIP instance takes one of ten slots for level-1 scratch. Kokkos takes it before it
// checks the launch, and does not give it back if it then throws. After five such losses its search for a slot never
// ends. Which launches it refuses depends on a closure type that cannot be named from outside, so Perch cannot check
// first, and frees the slot instead.

#include <atomic>
#include <type_traits>
#include <utility>

namespace perch::detail {

template <class Space, class = void>
inline constexpr bool has_scratch_slots = false;
template <class Space>
inline constexpr bool has_scratch_slots<
    Space, std::void_t<decltype(std::declval<const Space&>().impl_internal_space_instance()->m_team_scratch_pool)>> =
    true;

/// The flag of the slot that the next team launch will take; null if there is none.
template <class Space>
std::atomic<int>* next_scratch_slot([[maybe_unused]] const Space& space) {
  if constexpr (has_scratch_slots<Space>) {
    for (std::atomic<int>& taken : space.impl_internal_space_instance()->m_team_scratch_pool) {
      if (taken == 0) return &taken;
    }
  }
  return nullptr;
}

}  // namespace perch::detail
