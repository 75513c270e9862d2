#pragma once

#include <perch/placement/base.hpp>

namespace perch::placement {

struct Global : detail::Placement<Global> {
  static constexpr std::string_view name = "global";
  static constexpr std::string_view summary = "plain loads from global memory";

  template <class U, bool Large>
  struct Binding {
    static constexpr auto setup = detail::Setup::none;
    const typename U::Value* data;

    Binding(detail::Grants<typename U::Space>& /*grants*/, const typename U::Table& table) : data(U::data(table)) {}

    PERCH_INLINE detail::PointerReader<typename U::Value> open(const detail::Seat& /*seat*/, std::int64_t first,
                                                               int /*count*/) const {
      return {data + first};
    }
  };
};

}  // namespace perch::placement
