#pragma once

#include <perch/placement/scratch.hpp>

namespace perch::placement {

struct ScratchComputed : detail::Placement<ScratchComputed> {
  static constexpr std::string_view name = "scratch_computed";
  static constexpr std::string_view summary = "each team computes it into scratch (tables with a generator)";
  static constexpr ReadPath path = ReadPath::scratch;

  template <class Use>
  static constexpr bool gives_view = true;

  template <class Use>
  static constexpr const char* unsupported() {
    return Use::Table::computed ? nullptr : "the table has no generator";
  }

  template <class Use>
  static std::string reserve(detail::LaunchPlan& plan, detail::TableSlot& slot) {
    return Scratch::reserve<Use>(plan, slot);
  }

  template <class Use, int Fixed>
  struct Binding {
    using T = typename Use::Value;
    static constexpr auto setup = detail::Setup::team;
    decltype(detail::Internals::of(std::declval<typename Use::Table>()).kind) generator;
    int columns;
    int offset;

    explicit Binding(const detail::Site<Use>& site)
        : generator(detail::Internals::of(site.table).kind),
          columns(static_cast<int>(site.table.columns())),
          offset(site.slot.offset) {}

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
