#pragma once

#include <type_traits>

#include <perch/table/accessor.hpp>

namespace perch {

namespace detail {

/// Whether a TableView may stand for a reader that is no pointer. Only those that study a kernel say so.
template <class Reader, class = void>
inline constexpr bool is_instrument = false;
template <class Reader>
inline constexpr bool is_instrument<Reader, std::void_t<typename Reader::Instrument>> = true;

/// A pointer; or, while a kernel is studied, a call to another reader. The kernel is inlined into its launch, where the
/// compiler sees which of the two it is and drops the other.
template <class T>
struct ViewReader {
  const T* data = nullptr;
  const void* instrument = nullptr;
  T (*read_instrument)(const void*, const Lookup&) = nullptr;

  PERCH_INLINE ViewReader(const PointerReader<T>& reader) : data(reader.data) {}

  template <class Reader>
  PERCH_INLINE ViewReader(const Reader& reader) : instrument(&reader), read_instrument(read<Reader>) {}

  PERCH_INLINE T look_up(const Lookup& lookup) const {
    if (read_instrument != nullptr) return read_instrument(instrument, lookup);
    check_bounds(lookup);
    return data[lookup.entry];
  }

 private:
  template <class Reader>
  KOKKOS_INLINE_FUNCTION static T read(const void* reader, const Lookup& lookup) {
    if constexpr (reads_lookups<Reader>) {
      return static_cast<const Reader*>(reader)->look_up(lookup);
    } else {
      return (*static_cast<const Reader*>(reader))[lookup.entry];
    }
  }
};

template <class T, int Rank>
using ViewExtents =
    std::conditional_t<(Rank <= 2), RowsAndColumns, ExtentsOf<std::conditional_t<Rank == 3, T***, T****>>>;

}  // namespace detail

/// A table as the parameter of a lambda, or of any kernel that is no template. `Rank` is needed only above 2. Such a
/// kernel gets the placements that are read through a pointer.
template <class T, int Rank = 2>
struct TableView : detail::Accessor<std::remove_const_t<T>, detail::ViewReader<std::remove_const_t<T>>,
                                    detail::ViewExtents<T, Rank>> {
  static_assert(Rank >= 1 && Rank <= detail::max_table_rank, "a Perch table has a rank of 1 to 4");
  using value_type = std::remove_const_t<T>;

  template <class Reader, class Extents,
            std::enable_if_t<(std::is_same_v<Reader, detail::PointerReader<value_type>> ||
                              detail::is_instrument<Reader>)&&Extents::most_indices ==
                                 detail::ViewExtents<T, Rank>::most_indices,
                             int> = 0>
  PERCH_INLINE TableView(const detail::Accessor<value_type, Reader, Extents>& table)
      : detail::Accessor<value_type, detail::ViewReader<value_type>, detail::ViewExtents<T, Rank>>{
            {table.reader}, detail::ViewExtents<T, Rank>::of(table.extents)} {}
};

}  // namespace perch
