#pragma once

#include <perch/placement/base.hpp>

namespace perch::detail {

template <class T>
struct ArithmeticReader {
  T seed;

  template <class Index>
  PERCH_INLINE T operator[](Index index) const {
    return static_cast<T>(static_cast<T>(index) + seed);
  }
};

}  // namespace perch::detail

namespace perch::placement {

/// The no-lookup twin: arithmetic on the index stands in for the table, so the kernel's result is wrong and its time
/// is what the best imaginable placement would give. It is in no list, and no Choice or Tuner picks it.
struct NoLookup : detail::Placement<NoLookup> {
  static constexpr std::string_view name = "no_lookup";

  template <class Use>
  static constexpr const char* refusal() {
    return std::is_arithmetic_v<typename Use::Value> ? nullptr : "its entries must be numbers";
  }

  template <class Use, bool Large>
  struct Binding {
    using T = typename Use::Value;
    static constexpr auto setup = detail::Setup::none;
    T seed = 1;  // A kernel argument, so that the compiler cannot fold a chain of lookups.

    Binding(detail::LaunchResources<typename Use::Space>& /*resources*/, const typename Use::Table& /*table*/) {}

    PERCH_INLINE detail::ArithmeticReader<T> open(const detail::ThreadContext& /*thread*/, std::int64_t /*first*/,
                                                  int /*count*/) const {
      return {seed};
    }
  };
};

}  // namespace perch::placement
