#pragma once

// What the kernels that translate through lists are given.

#include <perch/fmm/boxes.hpp>
#include <perch/fmm/detail/translate/tile.hpp>

namespace perch::fmm::detail {

template <class T>
struct ListEntry {
  int source;
  CylindricalShift<T> shift;
};

template <class T>
struct ListJob {
  const T* in = nullptr;
  T* out = nullptr;
  int row_size = 1;  ///< May be that of a higher order, whose further degrees are left alone.
  ListRanges lists = {};
  int first_target = 0;
  int targets = 0;
  int usual_entries = 32;  ///< On a GPU, ListKernel's tile holds no more translations than this.

  /// x, y and z of each entry's shift, in the one unit that all boxes have. Or null, and the shifts follow from these:
  const std::int8_t* offsets = nullptr;
  Spheres<T> from = {};
  Spheres<T> to = {};

  PERCH_INLINE ListEntry<T> entry(std::int64_t target, std::int64_t index) const {
    const std::int64_t source = lists.source(index);
    const T inverse_unit = 1 / from.unit(source);
    const auto shift = [&](int axis) -> T {
      if (offsets != nullptr) return offsets[3 * index + axis];
      return (from.centre(source, axis) - to.centre(target, axis)) * inverse_unit;
    };
    return {static_cast<int>(source), {shift(2), Polar<T>::of(shift(0), shift(1)), to.unit(target) * inverse_unit}};
  }
};

}  // namespace perch::fmm::detail
