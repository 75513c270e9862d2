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

/// One lookup: its `count` indices, whether they are in bounds, and the entry's position.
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

/// Whether these index types are valid for a table. If not, a static_assert gives the reason.
template <class Extents, class... Index>
PERCH_INLINE constexpr bool checked_indices() {
  constexpr bool integers = ((std::is_integral_v<Index> || std::is_enum_v<Index>)&&...);
  constexpr bool fits_rank = sizeof...(Index) == 1 || sizeof...(Index) == Extents::most_indices;
  static_assert(integers, "a table's index must be an integer");
  static_assert(fits_rank,
                "a table takes one index, or one for each axis. Above rank 2, make it with perch::make_table, and "
                "declare a member as perch::TableOf");
  return integers && fits_rank;
}

template <class Extents, class... Index>
PERCH_INLINE auto entry_at([[maybe_unused]] const Extents& extents, Index... index) {
  if constexpr (sizeof...(Index) == 1) {
    return (static_cast<std::conditional_t<std::is_enum_v<Index>, int, Index>>(index), ...);
  } else {
    return extents.position(index...);
  }
}

template <class Extents, class... Index>
PERCH_INLINE Lookup describe_lookup(const Extents& extents, Index... index) {
  constexpr int count = sizeof...(Index);
  Lookup lookup{
      {static_cast<std::int64_t>(index)...}, count, true, static_cast<std::int64_t>(entry_at(extents, index...))};
  int axis = 0;
  const auto within = [&](std::int64_t i) {
    const auto limit = count == 1  ? extents.rows() * extents.columns()
                       : count > 2 ? extents.extent(axis)
                       : axis == 0 ? extents.rows()
                                   : extents.columns();
    ++axis;
    return i >= 0 && i < limit;
  };
  lookup.inside = (within(static_cast<std::int64_t>(index)) && ...);
  return lookup;
}

template <class T>
struct PointerReader {
  const T* data;

  template <class Index>
  PERCH_INLINE T operator[](Index index) const {
    return data[index];
  }
};

/// The object that a kernel receives for a table. The placement supplies the Reader, which has either `operator[]`,
/// optionally with `at(row, column)` and `gather(pack)`, or only `look_up(Lookup)`, which checks the bounds itself.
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

  /// Takes one index per axis, or a single index that counts the entries in memory order.
  template <class... Index>
  PERCH_INLINE T operator()(Index... index) const {
    if constexpr (!checked_indices<Extents, Index...>()) {
      return {};
    } else if constexpr (reads_lookups<Reader>) {
      return reader.look_up(describe_lookup(extents, index...));
    } else {
#ifdef KOKKOS_ENABLE_DEBUG_BOUNDS_CHECK
      check_bounds(describe_lookup(extents, index...));
#endif
      if constexpr (sizeof...(Index) == 2 && reads_rows<Reader>) {
        return reader.at(static_cast<int>(index)...);
      } else {
        return reader[entry_at(extents, index...)];
      }
    }
  }

  /// Several entries at once, which lets a CPU use vector permutes.
  template <class Index, int N>
  PERCH_INLINE Pack<T, N> operator()(const Pack<Index, N>& indices) const {
    if constexpr (reads_packs<Reader, Pack<Index, N>>) {
#ifdef KOKKOS_ENABLE_DEBUG_BOUNDS_CHECK
      for (int i = 0; i < N; ++i) check_bounds(describe_lookup(extents, indices[i]));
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
};

}  // namespace perch::detail
