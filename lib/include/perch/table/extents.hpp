#pragma once

// A table's extents, as a kernel has them. Entries lie in C order. Rows are the first axis, and columns all the others
// together, except that a table of rank 1 is a single row.

#include <type_traits>

#include <perch/core/compat.hpp>
#include <perch/table/record.hpp>

namespace perch::detail {

/// All of a table's extents, as plain numbers.
struct AnyExtents {
  int rank_count;
  int all[max_table_rank];
  int row_count;
  int column_count;

  template <class Table>
  explicit AnyExtents(const Table& table)
      : rank_count(table.rank()),
        all{},
        row_count(static_cast<int>(table.rows())),
        column_count(static_cast<int>(table.columns())) {
    for (int axis = 0; axis < max_table_rank; ++axis) all[axis] = static_cast<int>(table.extent(axis));
  }

  PERCH_INLINE int rank() const { return rank_count; }
  PERCH_INLINE int extent(int axis) const { return all[axis]; }
  PERCH_INLINE int rows() const { return row_count; }
  PERCH_INLINE int columns() const { return column_count; }
};

/// Rank 1 or 2, and both extents, known only at run time.
struct RowsAndColumns {
  static constexpr int most_indices = 2;
  static constexpr int static_size = 0;

  int signed_rows;  ///< -1 for rank 1. A flag of its own would take room in every kernel's arguments.
  int column_count;

  template <class Other>
  PERCH_INLINE static RowsAndColumns of(const Other& other) {
    return {other.rank() == 1 ? -1 : static_cast<int>(other.rows()), static_cast<int>(other.columns())};
  }

  PERCH_INLINE int rank() const { return signed_rows < 0 ? 1 : 2; }
  PERCH_INLINE int rows() const { return abs(signed_rows); }
  PERCH_INLINE int columns() const { return column_count; }
  PERCH_INLINE int extent(int axis) const { return axis == rank() - 1 ? column_count : axis == 0 ? signed_rows : 1; }
};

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

/// The extents that a View's data type gives: `double**[7]` has two at run time, and then 7.
template <class Data>
struct ExtentsOf {
  using Value = typename Pointers<std::remove_all_extents_t<Data>>::Value;
  static constexpr int dynamic_rank = Pointers<std::remove_all_extents_t<Data>>::count;
  static constexpr int fixed_rank = dynamic_rank + static_cast<int>(std::rank_v<Data>);
  static constexpr int most_indices = fixed_rank > 2 ? fixed_rank : 2;
  static constexpr int static_size = dynamic_rank == 0 ? sizeof(Data) / sizeof(Value) : 0;  ///< 0 if it is unknown.
  static_assert(fixed_rank >= 1 && fixed_rank <= max_table_rank, "a Perch table has a rank of 1 to 4");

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
    const int k = axis - dynamic_rank;
    return axis >= fixed_rank ? 1
           : k == 0           ? std::extent_v<Data, 0>
           : k == 1           ? std::extent_v<Data, 1>
           : k == 2           ? std::extent_v<Data, 2>
                              : std::extent_v<Data, 3>;
  }

  PERCH_INLINE int rank() const { return fixed_rank; }
  PERCH_INLINE int extent(int axis) const { return axis < dynamic_rank ? dynamic[axis] : static_extent(axis); }
  PERCH_INLINE int rows() const { return fixed_rank == 1 ? 1 : extent(0); }
  PERCH_INLINE int columns() const { return fixed_rank == 1 ? extent(0) : extent(1) * extent(2) * extent(3); }
};

}  // namespace perch::detail
