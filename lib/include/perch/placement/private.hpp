#pragma once

#include <perch/placement/global.hpp>

namespace perch::placement {

struct Private : detail::Placement<Private> {
  static constexpr std::string_view name = "private";
  static constexpr std::string_view alias = "local";
  static constexpr std::string_view summary = "each thread copies it to an array of its own";

  // A GPU reserves this for every thread that it can hold, used or not.
  template <class U>
  static constexpr int capacity = detail::is_host<typename U::Space> ? 64 * 1024 : 4 * 1024;

  template <class U>
  static detail::Demand demand(const typename U::Table& table, detail::Resources& resources) {
    const std::int64_t bytes = U::visible(table) * U::value_bytes;
    if (!U::per_item) resources.setup_bytes += bytes * resources.team_size;
    return {bytes, capacity<U>};
  }

  template <class U, bool Large>
  struct Binding : Global::Binding<U, Large> {
    static constexpr auto setup = U::per_item ? detail::Setup::none : detail::Setup::thread;
    static constexpr int own_bytes = capacity<U>;
    using Global::Binding<U, Large>::Binding;
    using T = typename U::Value;

    PERCH_INLINE detail::PointerReader<T> open(const detail::Seat& seat, std::int64_t first, int count) const {
      T* copy = reinterpret_cast<T*>(seat.own);
      for (int i = 0; i < count; ++i) copy[i] = this->data[first + i];
      return {copy};
    }
  };
};

}  // namespace perch::placement
