#pragma once

// Preconditions on the Views that the shipped kernels take.

#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>

#include <perch/core/compat.hpp>
#include <perch/core/error.hpp>

namespace perch::detail {

[[noreturn]] PERCH_COLD inline void reject(const char* function, std::string_view message) {
  throw Error(std::string(function) + ": " + std::string(message));
}

inline void require(bool condition, const char* function, std::string_view message) {
  if (!condition) reject(function, message);
}

/// The elements of a View that a kernel reads as one run, in C order.
template <class Space, class View>
std::int64_t flat_size(const char* function, const View& view) {
  static_assert(Kokkos::is_view<View>::value, "Perch's kernels take Kokkos Views");
  static_assert(Kokkos::SpaceAccessibility<Space, typename View::memory_space>::accessible,
                "the execution space cannot access this View's memory");
  static_assert(View::rank <= 1 || std::is_same_v<typename View::array_layout, Kokkos::LayoutRight>,
                "a View of rank 2 or more must have Kokkos::LayoutRight");
  require(view.size() == 0 || view.span_is_contiguous(), function, "a View is not contiguous");
  return static_cast<std::int64_t>(view.size());
}

/// Whether a View's last axis suits a table that repeats every `period` elements. A rank-1 View is taken as flat.
template <class View>
bool repeats_along_last_axis(const View& view, std::int64_t period) {
  constexpr int rank = View::rank;
  return rank < 2 || period == 1 || static_cast<std::int64_t>(view.extent(max(0, rank - 1))) == period;
}

}  // namespace perch::detail
