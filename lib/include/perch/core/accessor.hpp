#pragma once

#include <type_traits>
#include <utility>

#include <perch/core/compat.hpp>
#include <perch/core/pack.hpp>

namespace perch::detail {

template <class Reader, class Indices, class = void>
inline constexpr bool reads_packs = false;
template <class Reader, class Indices>
inline constexpr bool
    reads_packs<Reader, Indices, std::void_t<decltype(std::declval<Reader>().gather(std::declval<Indices>()))>> = true;

template <class Reader, class = void>
inline constexpr bool reads_rows = false;
template <class Reader>
inline constexpr bool reads_rows<Reader, std::void_t<decltype(std::declval<Reader>().at(0, 0))>> = true;

/// What a kernel is given as its table. The Reader, which a placement supplies, needs only `operator[]`.
template <class T, class Reader>
struct Accessor {
  using value_type = T;

  Reader reader;
  int row_count;
  int column_count;

  PERCH_INLINE int rows() const { return row_count; }
  PERCH_INLINE int columns() const { return column_count; }
  PERCH_INLINE int size() const { return row_count * column_count; }

  /// Entry `index`, counted row after row.
  template <class Index>
  PERCH_INLINE T operator()(Index index) const {
    static_assert(std::is_integral_v<Index>, "a table's index must be an integer");
    return reader[index];
  }

  template <class Row, class Column>
  PERCH_INLINE T operator()(Row row, Column column) const {
    static_assert(std::is_integral_v<Row> && std::is_integral_v<Column>, "a table's indices must be integers");
    if constexpr (reads_rows<Reader>) {
      return reader.at(static_cast<int>(row), static_cast<int>(column));
    } else {
      return reader[static_cast<int>(row) * column_count + static_cast<int>(column)];
    }
  }

  /// Several entries at once, which lets a CPU use vector permutes.
  template <class Index, int N>
  PERCH_INLINE Pack<T, N> operator()(const Pack<Index, N>& indices) const {
    if constexpr (reads_packs<Reader, Pack<Index, N>>) {
      return reader.gather(indices);
    } else {
      Pack<T, N> values;
      PERCH_EACH
      for (int i = 0; i < N; ++i) values[i] = reader[indices[i]];
      return values;
    }
  }
};

}  // namespace perch::detail
