#pragma once

#include <tuple>

#include <perch/placement/base.hpp>
#include <perch/table/table_of.hpp>

namespace perch {

namespace detail {

/// A table in a launch, and its own placement, or void to follow the launch's.
template <class TableType, class PinnedTo = void>
struct TableArgument {
  using Table = TableType;
  static constexpr bool pinned = !std::is_void_v<PinnedTo>;
  template <class Chosen>
  using Placement = std::conditional_t<pinned && !Chosen::overrides_pins, PinnedTo, Chosen>;
  const Table& table;
};

template <class T, class Kind>
TableArgument<Table<T, Kind>> as_argument(const Table<T, Kind>& table) {
  static_assert(!std::is_same_v<Kind, ColumnMajor>, "this kernel takes a table in C order, not in Kokkos::LayoutLeft");
  return {table};
}

template <class Data, class Layout>
TableArgument<TableOf<Data, Layout>> as_argument(const TableOf<Data, Layout>& table) {
  return {table};
}

template <class TableType, class PinnedTo>
TableArgument<TableType, PinnedTo> as_argument(const TableArgument<TableType, PinnedTo>& argument) {
  return argument;
}

template <class... Arguments>
struct TableList {
  std::tuple<Arguments...> arguments;
};

template <class Tables, class = void>
inline constexpr bool is_table = false;
template <class Tables>
inline constexpr bool is_table<Tables, std::void_t<decltype(as_argument(std::declval<const Tables&>()))>> = true;

template <class Tables>
inline constexpr bool is_table_list = false;
template <class... Arguments>
inline constexpr bool is_table_list<TableList<Arguments...>> = true;

/// Calls `action` with the TableArgument of each table.
template <class Tables, class Action>
decltype(auto) with_arguments(const Tables& tables, const Action& action) {
  static_assert(is_table<Tables> || is_table_list<Tables>,
                "the third argument of a Perch launch must be a perch::Table, or perch::tables(...) of several");
  if constexpr (is_table_list<Tables>) {
    return std::apply(action, tables.arguments);
  } else if constexpr (is_table<Tables>) {
    return action(as_argument(tables));
  }
}

}  // namespace detail

/// Several tables for one launch; the kernel gets an accessor for each, in order. It refers to the tables, so use it
/// within the call.
template <class... Tables>
auto tables(const Tables&... list) {
  static_assert(sizeof...(Tables) >= 1 && sizeof...(Tables) <= detail::most_tables && (detail::is_table<Tables> && ...),
                "perch::tables takes one to eight of perch::Table or perch::pin(...)");
  return detail::TableList<decltype(detail::as_argument(list))...>{{detail::as_argument(list)...}};
}

/// Keeps one of a launch's tables in a placement of its own, whatever is chosen for the others.
template <class TableType, class Placement>
auto pin(const TableType& table, Placement /*tag*/) {
  return detail::TableArgument<typename decltype(detail::as_argument(table))::Table, Placement>{table};
}

}  // namespace perch
