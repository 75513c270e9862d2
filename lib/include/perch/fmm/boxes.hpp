#pragma once

// The parts of a tree that the list operators take.

#include <cstdint>

#include <perch/fmm/batch.hpp>
#include <perch/fmm/detail/periodic_sums.hpp>

namespace perch::fmm {
/// A row of (P + 1)^2 reals for each expansion of real charges. For m >= 0, slot n * n + n + m holds Re C(n, m), and
/// for m > 0 slot n * n + n - m holds Im C(n, m).
template <class T, class Space = Kokkos::DefaultExecutionSpace>
using RealExpansions = Kokkos::View<T**, Kokkos::LayoutRight, typename Space::memory_space>;

/// Target t takes sources[starts[t]] up to sources[starts[t + 1]].
template <class Space = Kokkos::DefaultExecutionSpace>
struct Lists {
  Kokkos::View<const std::int32_t*, typename Space::memory_space> starts;
  Kokkos::View<const std::int32_t*, typename Space::memory_space> sources;
};

/// The centres of expansions, of any level, and their length units.
template <class T, class Space = Kokkos::DefaultExecutionSpace>
struct Boxes {
  typename Vectors<T, Space>::const_type centres;
  LengthUnit<T, Space> unit = {};
};

namespace detail {

/// An unmanaged strided array of rank 1 or 2.
template <class T>
struct Strided {
  T* data = nullptr;
  std::int64_t row_stride = 1;
  std::int64_t column_stride = 1;

  PERCH_INLINE T& operator()(std::int64_t row, int column = 0) const {
    return data[row * row_stride + column * column_stride];
  }
};

/// Boxes as raw pointers, for kernels: a centre and a length unit each.
template <class T>
struct Spheres {
  Strided<const T> centre = {};
  Strided<const T> units = {};
  T shared_unit = 1;

  PERCH_INLINE T unit(std::int64_t box) const { return units.data != nullptr ? units(box) : shared_unit; }
};

/// Lists as raw pointers, for kernels. Without `starts`, target t has the one entry t. Without `sources`, entry i is
/// source i.
struct ListRanges {
  const std::int32_t* starts = nullptr;
  const std::int32_t* sources = nullptr;
  const std::int32_t* first_child = nullptr;  ///< If given, only this tree's leaves have entries.

  PERCH_INLINE std::int64_t begin(std::int64_t target) const { return starts != nullptr ? starts[target] : target; }
  PERCH_INLINE std::int64_t end(std::int64_t target) const {
    return begin(first_child == nullptr || first_child[target] == first_child[target + 1] ? target + 1 : target);
  }
  PERCH_INLINE std::int64_t source(std::int64_t entry) const { return sources != nullptr ? sources[entry] : entry; }
};

/// Half of the displacement of a source's periodic image. The source moves by it and the target against it: near the
/// box's faces both results are exact, whereas the whole displacement could be rounded.
template <class T>
struct HalfShift {
  T along[3];

  /// From a target to the source's image.
  PERCH_INLINE T between(T target, T source, int axis) const { return (source + along[axis]) - (target - along[axis]); }
  PERCH_INLINE HalfShift reversed() const { return {{-along[0], -along[1], -along[2]}}; }
};

/// The periodic image of the source in each entry of a list. Open space has none.
template <class T>
struct ListImages {
  const Image* images = nullptr;
  T half_sides[3] = {};

  PERCH_INLINE Image at(std::int64_t entry) const { return images != nullptr ? images[entry] : Image{}; }

  PERCH_INLINE HalfShift<T> shift(const Image& image) const {
    const auto along = [&](int axis) { return static_cast<T>(image.along[axis]) * half_sides[axis]; };
    return {{along(0), along(1), along(2)}};
  }

  PERCH_INLINE HalfShift<T> shift(std::int64_t entry) const {
    return images != nullptr ? shift(images[entry]) : HalfShift<T>{};
  }
};

PERCH_INLINE bool operator==(const Image& a, const Image& b) {
  return a.along[0] == b.along[0] && a.along[1] == b.along[1] && a.along[2] == b.along[2];
}

/// Binary search: the last i below `count` with key(i) <= value, or 0 if there is none. `key` must not decrease.
template <class Value, class Key>
PERCH_INLINE std::int64_t last_not_above(std::int64_t count, Value value, const Key& key) {
  std::int64_t found = 0;
  while (count - found > 1) {
    const std::int64_t middle = (found + count) / 2;
    (key(middle) <= value ? found : count) = middle;
  }
  return found;
}

}  // namespace detail
}  // namespace perch::fmm
