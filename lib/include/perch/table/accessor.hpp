#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>

#include <perch/core/compat.hpp>
#include <perch/core/pack.hpp>
#include <perch/table/extents.hpp>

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

/// One call of an accessor, in full.
struct Lookup {
  std::int64_t indices[max_table_rank];
  int count;
  bool inside;
  std::int64_t entry;
};

template <class Reader, class = void>
inline constexpr bool reads_lookups = false;
template <class Reader>
inline constexpr bool reads_lookups<Reader, std::void_t<decltype(std::declval<Reader>().look_up(Lookup{}))>> = true;

/// Does nothing unless Kokkos was built with its bounds checks.
PERCH_INLINE void check_bounds([[maybe_unused]] const Lookup& lookup) {
#ifdef KOKKOS_ENABLE_DEBUG_BOUNDS_CHECK
  if (!lookup.inside) Kokkos::abort("perch: an index is outside its table; perch::Watch or perch::study tells which\n");
#endif
}

template <class T>
struct PointerReader {
  const T* data;

  template <class Index>
  PERCH_INLINE T operator[](Index index) const {
    return data[index];
  }
};

/// What a kernel is given as its table. A placement supplies the Reader. That has `operator[]`, and perhaps
/// `at(row, column)` and `gather(pack)`; or it has `look_up(Lookup)` alone, and checks the bounds itself.
template <class T, class Reader, class Extents = RowsAndColumns>
struct Accessor {
  using value_type = T;

  Reader reader;
  Extents extents;

  PERCH_INLINE int rank() const { return extents.rank(); }
  PERCH_INLINE int extent(int axis) const { return extents.extent(axis); }
  PERCH_INLINE int extent_int(int axis) const { return extents.extent(axis); }
  PERCH_INLINE int rows() const { return extents.rows(); }
  PERCH_INLINE int columns() const { return extents.columns(); }
  PERCH_INLINE int size() const { return rows() * columns(); }

  /// An index for each axis; or one alone, which counts the entries in C order.
  template <class... Index>
  PERCH_INLINE T operator()(Index... index) const {
    constexpr int count = sizeof...(Index);
    constexpr bool integers = ((std::is_integral_v<Index> || std::is_enum_v<Index>)&&...);
    constexpr bool fits_rank = count == 1 || count == Extents::most_indices;
    static_assert(integers, "a table's index must be an integer");
    static_assert(fits_rank,
                  "a table takes one index, or one for each axis. Above rank 2, make it with perch::make_table");
    if constexpr (!integers || !fits_rank) {
      return {};
    } else if constexpr (reads_lookups<Reader>) {
      return reader.look_up(describe(index...));
    } else {
#ifdef KOKKOS_ENABLE_DEBUG_BOUNDS_CHECK
      check_bounds(describe(index...));
#endif
      if constexpr (count == 2 && reads_rows<Reader>) {
        return reader.at(static_cast<int>(index)...);
      } else {
        return reader[entry(index...)];
      }
    }
  }

  /// Several entries at once, which lets a CPU use vector permutes.
  template <class Index, int N>
  PERCH_INLINE Pack<T, N> operator()(const Pack<Index, N>& indices) const {
    if constexpr (reads_packs<Reader, Pack<Index, N>>) {
#ifdef KOKKOS_ENABLE_DEBUG_BOUNDS_CHECK
      for (int i = 0; i < N; ++i) check_bounds(describe(indices[i]));
#endif
      return reader.gather(indices);
    } else {
      Pack<T, N> values;
      PERCH_EACH
      for (int i = 0; i < N; ++i) values[i] = (*this)(indices[i]);
      return values;
    }
  }

  template <class Index>
  PERCH_INLINE auto operator[](const Index& index) const {
    return (*this)(index);
  }

 private:
  template <class Index>
  PERCH_INLINE auto entry(Index index) const {
    return static_cast<std::conditional_t<std::is_enum_v<Index>, int, Index>>(index);
  }

  template <class First, class Second, class... Rest>
  PERCH_INLINE int entry(First first, Second second, Rest... rest) const {
    int position = static_cast<int>(first) * (sizeof...(Rest) == 0 ? columns() : extent(1)) + static_cast<int>(second);
    [[maybe_unused]] int axis = 2;
    ((position = position * extent(axis++) + static_cast<int>(rest)), ...);
    return position;
  }

  template <class... Index>
  PERCH_INLINE Lookup describe(Index... index) const {
    constexpr int count = sizeof...(Index);
    Lookup lookup{{static_cast<std::int64_t>(index)...}, count, true, static_cast<std::int64_t>(entry(index...))};
    int axis = 0;
    const auto within = [&](std::int64_t i) {
      const int limit = count == 1 ? size() : count > 2 ? extent(axis) : axis == 0 ? rows() : columns();
      ++axis;
      return i >= 0 && i < limit;
    };
    lookup.inside = (within(static_cast<std::int64_t>(index)) && ...);
    return lookup;
  }
};

}  // namespace perch::detail
