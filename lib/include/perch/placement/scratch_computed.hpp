#pragma once

#include <perch/placement/scratch.hpp>

namespace perch::placement {

struct ScratchComputed : detail::Placement<ScratchComputed> {
  static constexpr std::string_view name = "scratch_computed";
  static constexpr std::string_view summary = "each team computes it into scratch (tables with a generator)";

  template <class Use>
  static constexpr bool gives_view = true;

  template <class Use>
  static constexpr const char* refusal() {
    return Use::Table::computed ? nullptr : "the table has no generator";
  }

  template <class Use>
  static detail::Demand demand(const typename Use::Table& table, detail::Requirements& requirements) {
    return Scratch::demand<Use>(table, requirements);
  }

  template <class Use, int Fixed>
  struct Binding {
    using T = typename Use::Value;
    static constexpr auto setup = detail::Setup::team;
    decltype(detail::Internals::of(std::declval<typename Use::Table>()).kind) generator;
    int columns;
    int offset;

    Binding(detail::LaunchResources<typename Use::Space>& resources, const typename Use::Table& table)
        : generator(detail::Internals::of(table).kind),
          columns(static_cast<int>(table.columns())),
          offset(resources.take_scratch(detail::round_up(table.size() * Use::value_bytes, 16))) {}

    PERCH_INLINE detail::PointerReader<T> open(const detail::ThreadContext& thread, std::int64_t /*first*/,
                                               int count) const {
      T* entries = reinterpret_cast<T*>(thread.scratch + offset);
      for (int i = thread.rank; i < count; i += thread.size)
        entries[i] = detail::generated_entry<T>(generator, i, columns);
      return {entries};
    }
  };
};

}  // namespace perch::placement
