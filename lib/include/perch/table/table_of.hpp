#pragma once

#include <array>
#include <string>
#include <type_traits>

#include <perch/table/table.hpp>

namespace perch {

/// A Table whose rank and compile-time extents are those of a View's data type, such as `double**[7]`. Kernels index it
/// with those constants, and where all are constants, `by_value` and `private` take exactly its size.
template <class Data>
class TableOf : public Table<typename detail::ExtentsOf<Data>::Value> {
  using Base = Table<typename detail::ExtentsOf<Data>::Value>;

 public:
  using Extents = detail::ExtentsOf<Data>;

  TableOf() = default;

  /// From a View of that rank, in any layout and memory space; for rank 1 also from a std::vector or std::array.
  template <class Values>
  TableOf(const typename Base::execution_space& space, const std::string& label, const Values& values)
      : Base(space, label, values, std::integral_constant<int, Extents::fixed_rank>()) {
    for (int axis = Extents::dynamic_rank; axis < Extents::fixed_rank; ++axis) {
      if (this->extent(axis) == Extents::static_extent(axis)) continue;
      throw Error("table \"" + label + "\" has " + std::to_string(this->extent(axis)) + " entries along axis " +
                  std::to_string(axis) + ", but its type says " + std::to_string(Extents::static_extent(axis)));
    }
  }

  template <class Values>
  TableOf(const std::string& label, const Values& values) : TableOf(detail::default_instance(label), label, values) {
    detail::fence(typename Base::execution_space(), "perch::Table::create");
  }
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
