#pragma once

// Preconditions on the Views that the shipped kernels take.

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include <perch/core/compat.hpp>
#include <perch/core/error.hpp>

namespace perch::detail {

[[noreturn]] PERCH_COLD inline void reject(const char* function, std::string_view message) {
  throw Error(std::string(function) + ": " + std::string(message));
}

inline void require(bool condition, const char* function, std::string_view message) {
  if (!condition) reject(function, message);
}

template <class View>
std::vector<std::int64_t> extents_of(const View& view) {
  std::vector<std::int64_t> extents(View::rank);
  for (std::size_t axis = 0; axis < extents.size(); ++axis)
    extents[axis] = static_cast<std::int64_t>(view.extent(axis));
  return extents;
}

/// "2 x 500 x 7".
inline std::string extents_text(const std::vector<std::int64_t>& extents) {
  std::string text;
  for (const std::int64_t extent : extents) text += (text.empty() ? "" : " x ") + std::to_string(extent);
  return text;
}

/// The size of a View that a kernel reads as a flat array in C order. Throws unless it is contiguous.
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

/// Throws unless `second` has the extents of `first` followed by `last`, ignoring extents of 1. A rank-1 View matches
/// any shape.
template <class First, class Second>
void require_same_shape([[maybe_unused]] const char* function, [[maybe_unused]] const char* names, const First& first,
                        const Second& second, [[maybe_unused]] std::int64_t last = 1) {
  if constexpr (First::rank > 1 && Second::rank > 1) {
    const auto without_ones = [](std::vector<std::int64_t> extents, std::int64_t added) {
      extents.push_back(added);
      extents.erase(std::remove(extents.begin(), extents.end(), 1), extents.end());
      return extents;
    };
    if (without_ones(extents_of(first), last) == without_ones(extents_of(second), 1)) return;
    reject(function, std::string(names) + " differ in shape: " + extents_text(extents_of(first)) + " and " +
                         extents_text(extents_of(second)));
  }
}

/// Whether a View's last extent matches a table that repeats every `period` elements. A rank-1 View always matches.
template <class View>
bool repeats_along_last_axis(const View& view, std::int64_t period) {
  constexpr int rank = View::rank;
  return rank < 2 || period == 1 || static_cast<std::int64_t>(view.extent(max(0, rank - 1))) == period;
}

}  // namespace perch::detail
