#pragma once

// What a program that measures with the engine needs of a Kokkos device. No other header of the engine sees Kokkos.

#include <perch/placement/list.hpp>
#include <perch/study/ceilings.hpp>

namespace perch::engine {

using detail::allocate;
using detail::describe_machine;
using detail::DeviceTraits;
using detail::KokkosQueue;
using detail::measure_ceilings;
using detail::new_instance;

/// The largest table that each placement holds, and the device's other limits, by name.
template <class Space>
Parameters device_limits([[maybe_unused]] const Space& space) {
  using Words = detail::TableUse<Space, Table<std::uint32_t>, 1, true>;
  Parameters limits{{"scratch, bytes", DeviceTraits<Space>::most_scratch_bytes(256, detail::has_own_launch<Space>) -
                                           (detail::is_host<Space> ? detail::scratch_alignment<Space> : 0)},
                    {"by_value, bytes", std::int64_t{placement::ByValue::large_bytes}},
                    {"private, bytes", std::int64_t{placement::Private::capacity<Words>}},
                    {"registers, entries", std::int64_t{placement::Registers::large_size}},
                    {"shuffle, bytes", std::int64_t{placement::Shuffle::Reader<Words>::capacity_bytes}}};
#ifdef KOKKOS_ENABLE_CUDA
  limits.emplace_back("constant, bytes", std::int64_t{PERCH_CONSTANT_BYTES});
  limits.emplace_back("texture texels (longer streams are bound in pieces)",
                      detail::texture_limit() + detail::texture_alignment);
  limits.emplace_back("multiprocessors", std::int64_t{DeviceTraits<Space>::multiprocessors(space)});
#endif
  return limits;
}

}  // namespace perch::engine
