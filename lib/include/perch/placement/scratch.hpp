#pragma once

#include <perch/backend/device.hpp>
#include <perch/placement/base.hpp>

namespace perch::detail {

/// Reserves team scratch, in whole 16-byte words.
inline Demand demand_scratch(std::int64_t bytes, Requirements& requirements) {
  requirements.scratch_bytes += round_up(bytes, 16);
  return {requirements.scratch_bytes, requirements.scratch_limit, "bytes of team scratch"};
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

  template <class Use>
  static constexpr bool gives_view = !Use::per_item;

  template <class Use>
  static std::int64_t bytes(const typename Use::Table& table, int team_size) {
    return Use::visible(table) * Use::value_bytes * (Use::per_item ? team_size : 1);
  }

  template <class Use>
  static detail::Demand demand(const typename Use::Table& table, detail::Requirements& requirements) {
    if (!Use::per_item) requirements.setup_bytes += bytes<Use>(table, 1);
    requirements.team_may_grow &= !Use::per_item;
    return detail::demand_scratch(bytes<Use>(table, requirements.team_size), requirements);
  }

  template <class Use, int Fixed>
  struct Binding {
    using T = typename Use::Value;
    static constexpr auto setup = detail::Setup::team;
    const T* data;
    int offset;

    Binding(detail::LaunchResources<typename Use::Space>& resources, const typename Use::Table& table)
        : data(Use::data(table)),
          offset(resources.take_scratch(detail::round_up(bytes<Use>(table, resources.requirements.team_size), 16))) {}

    PERCH_INLINE auto open(const detail::ThreadContext& thread, std::int64_t first, int count) const {
      T* copy = reinterpret_cast<T*>(thread.scratch + offset);
      if constexpr (Use::per_item) {
        const int stride = detail::is_host<typename Use::Space> ? 1 : thread.size;
        for (int i = 0; i < count; ++i) copy[i * stride + thread.rank] = data[first + i];
        return detail::InterleavedReader<T>{copy + thread.rank, stride};
      } else {
        const auto* from = reinterpret_cast<const char*>(data);
        PERCH_NO_UNROLL
        for (int byte = 16 * thread.rank; byte < count * static_cast<int>(sizeof(T)); byte += 16 * thread.size) {
          detail::store_pack(thread.scratch + offset + byte, detail::load_pack<16>(from + byte));
        }
        return detail::PointerReader<T>{copy};
      }
    }
  };
};

}  // namespace perch::placement
