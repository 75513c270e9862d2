#pragma once

#include <array>
#include <string>
#include <type_traits>
#include <utility>

#include <perch/table/table.hpp>

namespace perch {

/// A Table whose rank and compile-time extents are those of a View's data type, such as `double**[7]`, in C order or in
/// Kokkos::LayoutLeft. Kernels index it with those constants, and where all are constants, `by_value` and `private`
/// take exactly its size.
template <class Data, class Layout = Kokkos::LayoutRight>
class TableOf
    : public Table<typename detail::ExtentsOf<Data, Layout>::Value,
                   std::conditional_t<detail::ExtentsOf<Data, Layout>::column_major, detail::ColumnMajor, Shared>> {
 public:
  using Extents = detail::ExtentsOf<Data, Layout>;

 private:
  using T = typename Extents::Value;
  using Base = Table<T, std::conditional_t<Extents::column_major, detail::ColumnMajor, Shared>>;

 public:
  TableOf() = default;

  /// From a View of that rank, in any layout and memory space; for rank 1 also from a std::vector or std::array.
  template <class Values>
  TableOf(const typename Base::execution_space& space, const std::string& label, const Values& values)
      : Base(space, label, values, std::integral_constant<int, Extents::fixed_rank>()),
        extents_(checked<Base>(*this)) {}

  template <class Values>
  TableOf(const std::string& label, const Values& values) : TableOf(detail::default_instance(label), label, values) {
    detail::fence(typename Base::execution_space(), "perch::Table::create");
  }

  /// Shares the values of a table in the same layout. Throws Error unless its extents suit this type.
  TableOf(const Base& other) : Base(other), extents_(checked(other)) {}

  /// Copies the values of a table in C order, such as make_table returns, into this layout. The two share nothing.
  template <class Same = Extents, std::enable_if_t<Same::column_major, int> = 0>
  TableOf(const Table<T>& other) {
    if (!other.is_allocated()) return;
    checked(other);
    *this = TableOf(other.label(), host_view(other, std::make_index_sequence<Extents::fixed_rank>()));
  }

  /// The entry at an index for each axis, or at one index that counts the entries in memory order.
  template <class... Index>
  PERCH_INLINE const T& operator()(Index... index) const {
    return this->read(extents_, index...);
  }

  PERCH_INLINE int rank() const { return Extents::fixed_rank; }
  PERCH_INLINE std::int64_t extent(int axis) const { return extents_.extent(axis); }
  PERCH_INLINE int extent_int(int axis) const { return extents_.extent(axis); }

 private:
  template <class Other>
  static Extents checked(const Other& table) {
    if (!table.is_allocated()) return {};
    if (table.rank() != Extents::fixed_rank) {
      throw Error("table \"" + table.label() + "\" has " + std::to_string(table.rank()) + " axes, but its type says " +
                  std::to_string(Extents::fixed_rank));
    }
    for (int axis = Extents::dynamic_rank; axis < Extents::fixed_rank; ++axis) {
      if (table.extent(axis) == Extents::static_extent(axis)) continue;
      throw Error("table \"" + table.label() + "\" has " + std::to_string(table.extent(axis)) + " entries along axis " +
                  std::to_string(axis) + ", but its type says " + std::to_string(Extents::static_extent(axis)));
    }
    return Extents::of(table);
  }

  template <std::size_t... Axis>
  static auto host_view(const Table<T>& table, std::index_sequence<Axis...> /*axes*/) {
    using Dynamic = typename detail::DynamicData<const T, Extents::fixed_rank>::Type;
    return Kokkos::View<Dynamic, Kokkos::LayoutRight, Kokkos::HostSpace>(table.host_data(), table.extent(Axis)...);
  }

  Extents extents_ = {};
};

namespace detail {

template <class Values, class = void>
struct TableFor {
  using Type = Table<typename Values::value_type>;
};
template <class T, std::size_t N>
struct TableFor<std::array<T, N>> {
  using Type = TableOf<T[N]>;
};
template <class View>
struct TableFor<View, std::enable_if_t<Kokkos::is_view<View>::value>> {
  using Type = TableOf<typename View::non_const_data_type>;
};

}  // namespace detail

/// A table with the rank and the compile-time extents of a View or a std::array. It takes a std::vector too.
template <class Values>
typename detail::TableFor<Values>::Type make_table(const std::string& label, const Values& values) {
  return {label, values};
}

template <class Values>
typename detail::TableFor<Values>::Type make_table(const Kokkos::DefaultExecutionSpace& space, const std::string& label,
                                                   const Values& values) {
  return {space, label, values};
}

}  // namespace perch
