#pragma once

#include <type_traits>

#include <perch/table/accessor.hpp>

namespace perch {

namespace detail {

/// Whether a reader other than a pointer converts to a TableView. Only the watching and no-lookup readers do.
template <class Reader, class = void>
inline constexpr bool is_instrument = false;
template <class Reader>
inline constexpr bool is_instrument<Reader, std::void_t<typename Reader::Instrument>> = true;

/// Reads through a pointer or, while a kernel is studied, through another reader. The kernel is inlined into its
/// launch, where the compiler sees which case applies and removes the other.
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

template <class T, int Rank, class Layout>
using ViewExtents = std::conditional_t<(Rank == 1 || (Rank == 2 && std::is_same_v<Layout, Kokkos::LayoutRight>)),
                                       RowsAndColumns, ExtentsOf<typename DynamicData<T, Rank>::Type, Layout>>;

}  // namespace detail

/// A table as a parameter of a lambda or other non-template kernel. `Rank` is needed only above 2, and `Layout` only
/// for a table in Kokkos::LayoutLeft. Such a kernel supports the placements that are read through a pointer.
template <class T, int Rank = 2, class Layout = Kokkos::LayoutRight>
struct TableView : detail::Accessor<std::remove_const_t<T>, detail::ViewReader<std::remove_const_t<T>>,
                                    detail::ViewExtents<T, Rank, Layout>> {
  using value_type = std::remove_const_t<T>;
  using Own = detail::ViewExtents<T, Rank, Layout>;

  template <class Reader, class Extents,
            std::enable_if_t<(std::is_same_v<Reader, detail::PointerReader<value_type>> ||
                              detail::is_instrument<Reader>)&&Extents::most_indices == Own::most_indices &&
                                 Extents::column_major == Own::column_major,
                             int> = 0>
  PERCH_INLINE TableView(const detail::Accessor<value_type, Reader, Extents>& table)
      : detail::Accessor<value_type, detail::ViewReader<value_type>, Own>{{table.reader}, Own::of(table.extents)} {}
};

}  // namespace perch
