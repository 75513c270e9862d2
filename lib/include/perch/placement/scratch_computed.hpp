#pragma once

#include <perch/placement/scratch.hpp>

namespace perch::placement {

struct ScratchComputed : detail::Placement<ScratchComputed> {
  static constexpr std::string_view name = "scratch_computed";
  static constexpr std::string_view summary = "each team computes it into scratch (tables with a generator)";

  template <class U>
  static constexpr const char* refusal() {
    return U::Table::computed ? nullptr : "the table has no generator";
  }

  template <class U>
  static detail::Demand demand(const typename U::Table& table, detail::Resources& resources) {
    return Scratch::demand<U>(table, resources);
  }

  template <class U, bool Large>
  struct Binding {
    using T = typename U::Value;
    static constexpr auto setup = detail::Setup::team;
    decltype(detail::Internals::of(std::declval<typename U::Table>()).kind) generator;
    int columns;
    int offset;

    Binding(detail::Grants<typename U::Space>& grants, const typename U::Table& table)
        : generator(detail::Internals::of(table).kind),
          columns(static_cast<int>(table.columns())),
          offset(grants.take_scratch(detail::round_up(table.size() * U::value_bytes, 16))) {}

    PERCH_INLINE detail::PointerReader<T> open(const detail::Seat& seat, std::int64_t /*first*/, int count) const {
      T* entries = reinterpret_cast<T*>(seat.scratch + offset);
      for (int i = seat.rank; i < count; i += seat.size) entries[i] = detail::generated_entry<T>(generator, i, columns);
      return {entries};
    }
  };
};

}  // namespace perch::placement
