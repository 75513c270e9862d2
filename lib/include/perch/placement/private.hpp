#pragma once

#include <perch/placement/global.hpp>

namespace perch::placement {

struct Private : detail::Placement<Private> {
  static constexpr std::string_view name = "private";
  static constexpr std::string_view alias = "local";
  static constexpr std::string_view summary = "each thread copies it to an array of its own";
  static constexpr ReadPath path = ReadPath::local_memory;

  template <class Use>
  static constexpr bool gives_view = true;

  // Bytes per thread. A GPU reserves them for every thread that can be resident, used or not.
  template <class Use>
  static constexpr int capacity = detail::is_host<typename Use::Space> ? 64 * 1024 : 4 * 1024;

  template <class Use>
  static constexpr const char* unsupported() {
    return Use::static_bytes <= capacity<Use> ? nullptr
                                              : "the table is larger than a thread's 4 KiB, or 64 KiB on a CPU";
  }

  template <class Use>
  static std::string reserve(detail::LaunchPlan& plan, detail::TableSlot& slot) {
    const std::int64_t bytes = Use::visible(*slot.table) * Use::value_bytes;
    if (!Use::per_item) plan.setup_bytes += bytes * plan.team.team_size;
    plan.team_may_grow = false;
    return check_limit(slot, bytes, capacity<Use>);
  }

  template <class Use, int Fixed>
  struct Binding : Global::Binding<Use, Fixed> {
    static constexpr auto setup = Use::per_item ? detail::Setup::none : detail::Setup::thread;
    static constexpr int storage_bytes = Use::static_bytes > 0 ? Use::static_bytes : capacity<Use>;
    using Global::Binding<Use, Fixed>::Binding;
    using T = typename Use::Value;

    PERCH_INLINE detail::PointerReader<T> open(const detail::ThreadContext& thread, std::int64_t first,
                                               int count) const {
      T* copy = reinterpret_cast<T*>(thread.storage);
      for (int i = 0; i < count; ++i) copy[i] = this->data[first + i];
      return {copy};
    }
  };
};

}  // namespace perch::placement
