#pragma once

// Each team launch on a CUDA or HIP instance takes one of ten slots for level-1 scratch. Kokkos takes it before it
// checks the launch, and does not give it back if it then throws. After five such losses its search for a slot never
// ends. Which launches it refuses depends on a closure type that cannot be named from outside, so Perch cannot check
// first, and frees the slot instead.

#include <atomic>
#include <iterator>
#include <type_traits>
#include <utility>

namespace perch::detail {

template <class Space, class = void>
inline constexpr bool has_scratch_slots = false;
template <class Space>
inline constexpr bool has_scratch_slots<
    Space, std::void_t<decltype(std::declval<const Space&>().impl_internal_space_instance()->m_team_scratch_pool)>> =
    true;

/// A bit for each slot that is taken.
template <class Space>
unsigned taken_scratch_slots([[maybe_unused]] const Space& space) {
  unsigned taken = 0;
  if constexpr (has_scratch_slots<Space>) {
    for (const std::atomic<int>& slot : space.impl_internal_space_instance()->m_team_scratch_pool)
      taken = taken << 1 | (slot.load(std::memory_order_relaxed) != 0 ? 1 : 0);
  }
  return taken;
}

/// Frees the slots that were taken since taken_scratch_slots gave `before`.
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
