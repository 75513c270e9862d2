#pragma once

#include <perch/backend/device.hpp>
#include <perch/placement/base.hpp>

namespace perch::detail {

/// Reserves team scratch, in whole 16-byte words.
template <class Space>
Demand demand_scratch(std::int64_t bytes, Resources& resources) {
  resources.scratch_bytes += round_up(bytes, 16);
  return {resources.scratch_bytes, DeviceTraits<Space>::scratch_bytes(resources.team_size) - scratch_alignment<Space>,
          "bytes of team scratch"};
}

/// One thread's entries, interleaved with those of the other threads so that each keeps to its own bank.
template <class T>
struct InterleavedReader {
  const T* data;
  int stride;

  template <class Index>
  PERCH_INLINE T operator[](Index index) const {
    return data[static_cast<int>(index) * stride];
  }
};

}  // namespace perch::detail

namespace perch::placement {

struct Scratch : detail::Placement<Scratch> {
  static constexpr std::string_view name = "scratch";
  static constexpr std::string_view alias = "shared";
  static constexpr std::string_view summary = "each team copies it to level-0 scratch (shared memory)";

  template <class U>
  static std::int64_t bytes(const typename U::Table& table, int team_size) {
    return U::visible(table) * U::value_bytes * (U::per_item ? team_size : 1);
  }

  template <class U>
  static detail::Demand demand(const typename U::Table& table, detail::Resources& resources) {
    if (!U::per_item) resources.setup_bytes += bytes<U>(table, 1);
    return detail::demand_scratch<typename U::Space>(bytes<U>(table, resources.team_size), resources);
  }

  template <class U, bool Large>
  struct Binding {
    using T = typename U::Value;
    static constexpr auto setup = detail::Setup::team;
    const T* data;
    int offset;

    Binding(detail::Grants<typename U::Space>& grants, const typename U::Table& table)
        : data(U::data(table)),
          offset(grants.take_scratch(detail::round_up(bytes<U>(table, grants.resources.team_size), 16))) {}

    PERCH_INLINE auto open(const detail::Seat& seat, std::int64_t first, int count) const {
      T* copy = reinterpret_cast<T*>(seat.scratch + offset);
      if constexpr (U::per_item) {
        const int stride = detail::is_host<typename U::Space> ? 1 : seat.size;
        for (int i = 0; i < count; ++i) copy[i * stride + seat.rank] = data[first + i];
        return detail::InterleavedReader<T>{copy + seat.rank, stride};
      } else {
        const auto* from = reinterpret_cast<const char*>(data);
        PERCH_NO_UNROLL
        for (int byte = 16 * seat.rank; byte < count * static_cast<int>(sizeof(T)); byte += 16 * seat.size) {
          detail::store_pack(seat.scratch + offset + byte, detail::load_pack<16>(from + byte));
        }
        return detail::PointerReader<T>{copy};
      }
    }
  };
};

}  // namespace perch::placement
