#pragma once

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
  int row_size = 1;  ///< May belong to a higher order, whose extra degrees are not touched.
  ListRanges lists = {};
  int first_target = 0;
  int targets = 0;
  int typical_entries = 32;  ///< The typical length of a list, which limits ListKernel's tile on a GPU.

  /// x, y and z of each entry's shift, in the boxes' common unit. If null, the shifts come from `from` and `to`.
  const std::int8_t* offsets = nullptr;
  Spheres<T> from = {};
  Spheres<T> to = {};
  ListImages<T> images = {};

  PERCH_INLINE ListEntry<T> entry(std::int64_t target, std::int64_t index) const {
    const std::int64_t source = lists.source(index);
    const T inverse_unit = 1 / from.unit(source);
    const HalfShift<T> half = images.shift(index);
    const auto shift = [&](int axis) -> T {
      if (offsets != nullptr) return offsets[3 * index + axis];
      return half.between(to.centre(target, axis), from.centre(source, axis), axis) * inverse_unit;
    };
    return {static_cast<int>(source), {shift(2), Polar<T>::of(shift(0), shift(1)), to.unit(target) * inverse_unit}};
  }
};

}  // namespace perch::fmm::detail
