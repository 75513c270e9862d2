#pragma once

// Multilinear interpolation within one cell of a function's nodes, in each layout.

#include <cstdint>
#include <utility>

#include <perch/function/arithmetic.hpp>
#include <perch/function/build.hpp>
#include <perch/function/records.hpp>

namespace perch::detail {

/// The cell that holds a point. Bit a of `Fixed` is set if the point is a Knot along axis a.
template <class T, int Rank, unsigned Fixed>
struct Cell {
  int first;  ///< The node at corner 0.
  int stride[Rank];
  T weight[Rank];

  /// Bit a of a corner's number is its side along axis a.
  PERCH_INLINE int offset(unsigned corner) const {
    int nodes = static_cast<int>(corner >> (Rank - 1));
    PERCH_UNROLL
    for (int axis = 0; axis + 1 < Rank; ++axis) nodes += (corner >> axis & 1) != 0 ? stride[axis] : 0;
    return nodes;
  }

  /// The same point with no weight of 1, at which `a + weight * (b - a)` would miss b by rounding.
  PERCH_INLINE Cell exact_at_knots() const {
    Cell moved = *this;
    PERCH_UNROLL
    for (int axis = 0; axis < Rank; ++axis) {
      if ((Fixed >> axis & 1) != 0 || weight[axis] != 1) continue;
      moved.first += offset(1U << axis);
      moved.weight[axis] = 0;
    }
    return moved;
  }
};

/// Some quantities of a point. Row 0 has their values, and row a + 1, if there is one, their rise along axis a.
template <class T, int Rows, int Count>
struct Blended {
  T rows[Rows][Count];

  PERCH_INLINE bool all_finite() const {
    bool finite = true;
    PERCH_UNROLL
    for (int i = 0; i < Rows * Count; ++i) finite &= is_finite(rows[i / Count][i % Count]);
    return finite;
  }
};

/// How two values are weighed.
enum class Lerp {
  difference,  ///< a + w (b - a), which keeps a constant however far it is extrapolated.
  weights      ///< (1 - w) a + w b, which never falls when a or b rises.
};

/// Interpolates the quantities `Which` of nodes that have `Width` values.
template <class T, int Rank, int Width, int... Which>
struct Blender {
  static constexpr int count = sizeof...(Which);
  static constexpr int corners = 1 << Rank;

  /// A packed cell must fit in a GPU's cache line.
  static constexpr bool can_pack = sizeof(T) * Width * corners <= 128;

  const T* values;
  ValueLayout layout;

  PERCH_INLINE bool is_packed() const { return can_pack && layout == ValueLayout::packed; }

  /// Corner 0 of a packed cell is its node, and so is the first half of a line, so every layout can be read by nodes.
  PERCH_INLINE const T* node(int number, int spacing) const {
    return values + static_cast<std::size_t>(static_cast<unsigned>(number * spacing)) * Width;
  }

  /// The spacing of the nodes in the layouts other than `packed`.
  PERCH_INLINE int spacing() const { return Rank == 1 && layout == ValueLayout::slopes ? 2 : 1; }

  /// A result that is not finite may come from an infinite node with a weight of 0, or from a difference that
  /// overflows. Then `guarded` decides. Only an infinite weight defeats that, and leaves the first result.
  template <int Rows, unsigned Fixed>
  PERCH_INLINE Blended<T, Rows, count> at(const Cell<T, Rank, Fixed>& cell) const {
    const Cell<T, Rank, Fixed> exact = Rows == 1 ? cell.exact_at_knots() : cell;
    Blended<T, Rows, count> result;
    if (is_packed()) {
      result = blend_node<can_pack, Rows>(exact);
    } else {
      result = blend_node<false, Rows>(exact);
    }
    if (PERCH_LIKELY(result.all_finite())) return result;
    bool has_finite_weights = true;
    PERCH_UNROLL
    for (int axis = 0; axis < Rank; ++axis) has_finite_weights &= !(magnitude(cell.weight[axis]) > largest<T>);
    return has_finite_weights ? guarded<Rows>(*this, cell) : result;
  }

  /// A CPU blends a node that fits in a vector register as a whole, whichever quantities are wanted.
  template <bool Packed, int Rows, unsigned Fixed>
  PERCH_INLINE Blended<T, Rows, count> blend_node(const Cell<T, Rank, Fixed>& cell) const {
    if constexpr (Rows == 1 && count > 1 && fits_vector<T, Width>) {
      using Vector = typename VectorOf<T, Width>::Type;
      const Vector whole = blend<Packed, Lerp::difference, 1, Vector>(cell).rows[0][0];
      return {{{whole[Which]...}}};
    } else {
      return blend<Packed, Lerp::difference, Rows>(cell);
    }
  }

  template <bool Packed, unsigned Corner, unsigned Fixed>
  PERCH_INLINE const T* corner(const Cell<T, Rank, Fixed>& cell) const {
    constexpr unsigned last_axis = 1U << (Rank - 1);
    if (Packed) return node(cell.first, corners) + Corner * Width;
    return node(cell.first + cell.offset(Corner & ~last_axis), spacing()) +
           ((Corner & last_axis) != 0 ? spacing() * Width : 0);
  }

  /// Interpolates along `Axis` and those after it, on the side `Corner` of those before it. `Value` is a T for each
  /// quantity, or one vector.
  template <bool Packed, Lerp Form, int Rows, class Value = T, int Axis = 0, unsigned Corner = 0, unsigned Fixed>
  PERCH_INLINE auto blend(const Cell<T, Rank, Fixed>& cell) const {
    constexpr int columns = std::is_same_v<Value, T> ? count : 1;
    using Result = Blended<Value, Rows, columns>;
    if constexpr (Axis == Rank && !std::is_same_v<Value, T>) {
      Result whole;
      memcpy(&whole, corner<Packed, Corner>(cell), sizeof(whole));
      return whole;
    } else if constexpr (Axis == Rank && Packed) {
      return Result{{{element<Corner * Width + Which, corners * Width>(corner<true, 0>(cell))...}}};
    } else if constexpr (Axis == Rank) {
      const auto wanted = elements<Width, Which...>(corner<false, Corner>(cell));
      Result found = {};
      PERCH_UNROLL
      for (int q = 0; q < count; ++q) found.rows[0][q] = wanted[q];
      return found;
    } else if constexpr ((Fixed >> Axis & 1) != 0) {
      return blend<Packed, Form, Rows, Value, Axis + 1, Corner>(cell);
    } else {
      const auto a = blend<Packed, Form, Rows, Value, Axis + 1, Corner>(cell);
      const auto b = blend<Packed, Form, Rows, Value, Axis + 1, Corner | 1U << Axis>(cell);
      const T w = cell.weight[Axis];
      Result mixed = a;
      PERCH_UNROLL
      for (int i = 0; i < Rows * columns; ++i) {
        const int row = i / columns;
        const int q = i % columns;
        const Value low = a.rows[row][q];
        const Value high = b.rows[row][q];
        Value& result = mixed.rows[row][q];
        if (row == 0 || row > Axis + 1)
          result = Form == Lerp::weights ? (1 - w) * low + w * high : low + w * (high - low);
        if (row == 0 && Rows > 1 && w == 1) result = high;
        if (row == Axis + 1) result = b.rows[0][q] - a.rows[0][q];
      }
      return mixed;
    }
  }

  /// Sums the corners by their weights, and leaves out those whose weight is 0.
  template <int Rows, unsigned Fixed>
  PERCH_RARE static Blended<T, Rows, count> guarded(const Blender from, const Cell<T, Rank, Fixed> cell) {
    Blended<T, Rows, count> sum = {};
    PERCH_NO_UNROLL
    for (unsigned corner = 0; corner < corners; ++corner) {
      if ((corner & Fixed) != 0) continue;
      const T* node = from.node(cell.first + cell.offset(corner), from.is_packed() ? corners : from.spacing());
      const T quantities[] = {node[Which]...};
      PERCH_EACH
      for (int row = 0; row < Rows; ++row) {
        T weight = 1;
        bool counts = row == 0 || (Fixed << 1 >> row & 1) == 0;
        PERCH_EACH
        for (int axis = 0; axis < Rank; ++axis) {
          const bool high = (corner >> axis & 1) != 0;
          const T factor = row == axis + 1 ? (high ? 1 : -1) : high ? cell.weight[axis] : 1 - cell.weight[axis];
          counts = counts && factor != 0;
          weight *= factor;
        }
        if (weight == 0) weight = smallest<T>;  // It may have underflowed.
        PERCH_EACH
        for (int q = 0; q < count; ++q) sum.rows[row][q] += counts ? weight * quantities[q] : 0;
      }
    }
    return sum;
  }

  template <unsigned Fixed>
  PERCH_INLINE void prefetch_cell(const Cell<T, Rank, Fixed>& cell) const {
    PERCH_UNROLL
    for (unsigned side = 0; side < corners; ++side) {
      if ((side & Fixed) != 0) continue;
      prefetch(is_packed() ? node(cell.first, corners) + side * Width : node(cell.first + cell.offset(side), spacing()),
               0, 1);
    }
  }

  /// In the layout `slopes`: the values at a distance from a node.
  PERCH_INLINE Blended<T, 1, count> along_slopes(int index, T distance) const {
    const T* line = node(index, 2);
    return {{{(element<Which, 2 * Width>(line) + distance * element<Width + Which, 2 * Width>(line))...}}};
  }
};

/// One quantity is a number, and several are an array.
template <class T, int Count>
using Quantities = std::conditional_t<Count == 1, T, Kokkos::Array<T, Count>>;

template <class T, int Count>
PERCH_INLINE Quantities<T, Count> as_quantities(const T (&row)[Count]) {
  if constexpr (Count == 1) {
    return row[0];
  } else {
    Kokkos::Array<T, Count> array;
    PERCH_UNROLL
    for (int q = 0; q < Count; ++q) array[q] = row[q];
    return array;
  }
}

}  // namespace perch::detail
