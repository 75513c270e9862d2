#pragma once

#include <perch/backend/device.hpp>
#include <perch/placement/base.hpp>

namespace perch::detail {

/// One thread's entries, interleaved with those of the other threads to avoid bank conflicts.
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
  static constexpr ReadPath path = ReadPath::scratch;

  template <class Use>
  static constexpr bool gives_view = !Use::per_item;

  /// Where the copy is. A table that may spill to global memory cannot keep others out of scratch. That needs slower,
  /// generic loads, so it is disabled for a single table and for one known to have at most 4 KiB. A known
  /// address lets nvcc issue loads earlier, in more registers: that gains only where scratch limits the occupancy.
  enum Start : int { at_offset, at_offset_or_spilled, at_zero };

  template <class Use>
  static constexpr int fixed(const detail::StaticSizes& sizes) {
    const bool may_be_large = Use::static_bytes == 0 || Use::static_bytes > 4096;
    if (sizes.is_alone && may_be_large) return at_zero;
    return sizes.count > 1 && !Use::per_item && may_be_large ? at_offset_or_spilled : at_offset;
  }
  static constexpr bool may_spill(int fixed) { return fixed == at_offset_or_spilled; }

  template <class Use>
  static std::string reserve(detail::LaunchPlan& plan, detail::TableSlot& slot) {
    const std::int64_t bytes = Use::visible(*slot.table) * Use::value_bytes;
    if (!Use::per_item) plan.setup_bytes += bytes;
    plan.team_may_grow &= !Use::per_item;
    return plan.reserve_scratch(slot, Use::per_item ? bytes * plan.team.team_size : bytes);
  }

  template <class Use, int Fixed>
  struct Binding {
    using T = typename Use::Value;
    static constexpr auto setup = detail::Setup::team;
    const T* data;
    int offset;

    explicit Binding(const detail::Site<Use>& site) : data(site.data()), offset(site.slot.offset) {}

    PERCH_INLINE auto open(const detail::ThreadContext& thread, std::int64_t first, int count) const {
      char* const start = thread.scratch + (Fixed == at_zero ? 0 : offset);
      if constexpr (Use::per_item) {
        T* copy = reinterpret_cast<T*>(start);
        const int stride = detail::is_host<typename Use::Space> ? 1 : thread.size;
        for (int i = 0; i < count; ++i) copy[i * stride + thread.rank] = data[first + i];
        return detail::InterleavedReader<T>{copy + thread.rank, stride};
      } else {
        if (Fixed == at_offset_or_spilled && offset < 0) return detail::PointerReader<T>{data};
        detail::team_copy(thread.rank, thread.size, start, data, count * static_cast<int>(sizeof(T)));
        return detail::PointerReader<T>{reinterpret_cast<T*>(start)};
      }
    }
  };
};

}  // namespace perch::placement
