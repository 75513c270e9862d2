#pragma once

#include <perch/engine/device.hpp>

#include "model/device.hpp"

namespace perch::app {

using Space = Kokkos::DefaultExecutionSpace;
using KokkosQueue = engine::KokkosQueue<Space>;

inline constexpr bool on_cpu = std::is_same_v<Space::memory_space, Kokkos::HostSpace>;

/// An unmanaged View of a chunk's device memory.
template <class Data>
using DeviceSpan =
    Kokkos::View<Data, Kokkos::LayoutRight, Space::memory_space, Kokkos::MemoryTraits<Kokkos::Unmanaged>>;

inline const Space& space_of(Queue& queue) { return dynamic_cast<KokkosQueue&>(queue).space(); }

}  // namespace perch::app
