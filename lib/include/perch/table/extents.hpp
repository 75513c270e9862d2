#pragma once

// A table's extents as a kernel has them, and the position of an entry. Rows are the first axis, and columns all the
// others together, except that a table of rank 1 is a single row.

#include <cstdint>
#include <type_traits>
#include <utility>

#include <perch/core/compat.hpp>
#include <perch/table/record.hpp>

namespace perch::detail {

/// The run-time extents of a table of rank 1 or 2 in C order. Only a per-item table needs an Index wider than int.
template <class Index>
struct RowsAndColumnsOf {
  static constexpr int most_indices = 2;
  static constexpr int static_size = 0;
  static constexpr bool column_major = false;

  Index signed_rows;  ///< -1 for rank 1. A separate flag would enlarge every kernel's arguments.
  int column_count;

  template <class Other>
  PERCH_INLINE static RowsAndColumnsOf of(const Other& other) {
    return {other.rank() == 1 ? -1 : static_cast<Index>(other.rows()), static_cast<int>(other.columns())};
  }

  PERCH_INLINE int rank() const { return signed_rows < 0 ? 1 : 2; }
  PERCH_INLINE Index rows() const { return abs(signed_rows); }
  PERCH_INLINE int columns() const { return column_count; }
  PERCH_INLINE Index extent(int axis) const { return axis == rank() - 1 ? column_count : axis == 0 ? signed_rows : 1; }

  template <class Row, class Column>
  PERCH_INLINE Index position(Row row, Column column) const {
    return static_cast<Index>(row) * column_count + static_cast<int>(column);
  }
};
using RowsAndColumns = RowsAndColumnsOf<int>;
using PerItemExtents = RowsAndColumnsOf<std::int64_t>;

template <class T>
struct Pointers {
  using Value = std::remove_const_t<T>;
  static constexpr int count = 0;
};
template <class T>
struct Pointers<T*> {
  using Value = typename Pointers<T>::Value;
  static constexpr int count = Pointers<T>::count + 1;
};

/// An entry's position: 32 bits are fastest on a GPU, but a CPU would have to widen them for every lookup.
#ifdef PERCH_GPU_PASS
using EntryOffset = int;
#else
using EntryOffset = std::int64_t;
#endif

/// The data type of a View with `Rank` extents at run time.
template <class T, int Rank>
struct DynamicData : DynamicData<T*, Rank - 1> {};
template <class T>
struct DynamicData<T, 0> {
  using Type = T;
};

/// The extents that a View's data type gives: `double**[7]` has two at run time, and then 7.
template <class Data, class Layout = Kokkos::LayoutRight>
struct ExtentsOf {
  using Value = typename Pointers<std::remove_all_extents_t<Data>>::Value;
  static constexpr int dynamic_rank = Pointers<std::remove_all_extents_t<Data>>::count;
  static constexpr int fixed_rank = dynamic_rank + static_cast<int>(std::rank_v<Data>);
  static constexpr int most_indices = fixed_rank > 2 ? fixed_rank : 2;
  // NOLINTNEXTLINE(bugprone-sizeof-expression): Data is an array of Values wherever the quotient is used.
  static constexpr int static_size = dynamic_rank == 0 ? sizeof(Data) / sizeof(Value) : 0;  ///< 0 if it is unknown.
  static constexpr bool column_major = std::is_same_v<Layout, Kokkos::LayoutLeft> && fixed_rank > 1;
  static_assert(fixed_rank >= 1 && fixed_rank <= max_table_rank, "a Perch table has a rank of 1 to 6");
  static_assert(
      std::is_same_v<Layout, Kokkos::LayoutLeft> || std::is_same_v<Layout, Kokkos::LayoutRight>,
      "a Perch table's layout is Kokkos::LayoutRight or Kokkos::LayoutLeft; it takes no memory space or trait");

  int dynamic[dynamic_rank > 0 ? dynamic_rank : 1];

  template <class Other>
  PERCH_INLINE static ExtentsOf of(const Other& other) {
    ExtentsOf extents{};
    PERCH_EACH
    for (int axis = 0; axis < max(dynamic_rank, 1); ++axis)
      extents.dynamic[axis] = static_cast<int>(other.extent(axis));
    return extents;
  }

  PERCH_INLINE static constexpr int static_extent(int axis) {
    return axis >= fixed_rank ? 1 : array_extent(axis - dynamic_rank, std::make_index_sequence<max_table_rank>());
  }

  PERCH_INLINE int rank() const { return fixed_rank; }
  PERCH_INLINE int extent(int axis) const { return axis < dynamic_rank ? dynamic[axis] : static_extent(axis); }
  PERCH_INLINE int rows() const { return fixed_rank == 1 ? 1 : extent(0); }
  PERCH_INLINE int columns() const {
    return fixed_rank == 1 ? extent(0) : extent(1) * extent(2) * extent(3) * extent(4) * extent(5);
  }

  /// An entry's position: a sum of strides, or Horner's scheme. At rank 1, two indices are a row and a column.
  template <int Axis = 0, class First, class... Rest>
  PERCH_INLINE EntryOffset position(First first, Rest... rest) const {
    auto entry = static_cast<EntryOffset>(first);
    // On a CPU, lookups that share an index share its product with a stride. With constant extents Horner is quicker.
    constexpr bool by_strides =
        sizeof(EntryOffset) == 8 && !column_major && fixed_rank > 2 && dynamic_rank == fixed_rank;
    if constexpr (by_strides && sizeof...(Rest) > 0) {
      entry = entry * stride<Axis>() + position<Axis + 1>(rest...);
    } else if constexpr (!column_major) {
      [[maybe_unused]] int axis = fixed_rank == 1 ? 0 : 1;
      ((entry = entry * extent(axis++) + static_cast<EntryOffset>(rest)), ...);
    } else if constexpr (sizeof...(Rest) > 0) {
      entry += extent(Axis) * position<Axis + 1>(rest...);
    }
    return entry;
  }

 private:
  /// Of an axis in C order. As a loop, it would make GCC judge the callers' lambdas too large to inline.
  template <int Axis>
  PERCH_INLINE EntryOffset stride() const {
    EntryOffset product = dynamic[Axis + 1];
    if constexpr (Axis + 2 < dynamic_rank) product *= stride<Axis + 1>();
    return product;
  }

  template <std::size_t... K>
  PERCH_INLINE static constexpr int array_extent(int k, std::index_sequence<K...> /*all*/) {
    return ((k == K ? static_cast<int>(std::extent_v<Data, K>) : 0) + ...);
  }
};

}  // namespace perch::detail
