#pragma once

#include <perch/placement/base.hpp>

namespace perch::placement {

struct Global : detail::Placement<Global> {
  static constexpr std::string_view name = "global";
  static constexpr std::string_view summary = "plain loads from global memory";

  template <class Use>
  static constexpr bool gives_view = true;

  template <class Use, int Fixed>
  struct Binding {
    static constexpr auto setup = detail::Setup::none;
    const typename Use::Value* data;

    explicit Binding(const detail::Site<Use>& site) : data(site.data()) {}

    PERCH_INLINE detail::PointerReader<typename Use::Value> open(const detail::ThreadContext& /*thread*/,
                                                                 std::int64_t first, int /*count*/) const {
      return {data + first};
    }
  };
};

}  // namespace perch::placement
