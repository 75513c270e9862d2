#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <string>
#include <type_traits>
#include <vector>

#include <perch/core/internals.hpp>
#include <perch/core/views.hpp>
#include <perch/table/accessor.hpp>
#include <perch/table/link.hpp>
#include <perch/table/state.hpp>

namespace perch {

/// The kinds of Table: one for all work items, or a row for each. Any other type in their place is a generator.
struct Shared {};
struct PerItem {};

namespace detail {

/// The kind of a shared table in Kokkos::LayoutLeft. It prevents conversion to a table in C order.
struct ColumnMajor {};

}  // namespace detail

/// A read-only array that a launch can put in any placement. It holds a copy of the values that it was made from. Like
/// a View, it is a handle: its copies share the values, any kernel can read it, and all must be gone before
/// Kokkos::finalize.
///
/// Overloads with an execution-space instance enqueue their work on it. The others fence, so any instance may follow.
template <class T, class Kind = Shared>
class Table {
  static_assert(std::is_trivially_copy_constructible_v<T> && std::is_trivially_destructible_v<T> &&
                    std::is_default_constructible_v<T> && !std::is_const_v<T> && alignof(T) <= 16,
                "perch::Table holds plain values: trivially copyable, default-constructible, not const, and aligned "
                "to at most 16 bytes");

 public:
  using value_type = T;
  using execution_space = Kokkos::DefaultExecutionSpace;
  static constexpr bool per_item = std::is_same_v<Kind, PerItem>;
  static constexpr bool computed =
      !per_item && !std::is_same_v<Kind, Shared> && !std::is_same_v<Kind, detail::ColumnMajor>;

  using Extents = detail::RowsAndColumns;

  /// Holds nothing until another table is assigned to it.
  Table() = default;

  /// From a std::vector, or a View of rank 1 or 2 in any layout and memory space.
  template <class Values>
  Table(const execution_space& space, const std::string& label, const Values& values)
      : Table(space, label, values, std::integral_constant<int, decltype(as_view(values))::rank>()) {
    static_assert(decltype(as_view(values))::rank <= 2, "make a table of rank 3 to 6 with perch::make_table");
  }

  template <class Values>
  Table(const std::string& label, const Values& values) : Table(detail::default_instance(label), label, values) {
    detail::fence(execution_space(), "perch::Table::create");
  }

  /// From `generator(row, column)` or `generator(entry)`, a functor that can run on the device.
  Table(const execution_space& space, const std::string& label, int rows, int columns, const Kind& generator) {
    static_assert(computed, "name the generator's type: perch::Table<T, Generator>");
    create(space, label, rows == 1 ? std::vector<std::int64_t>{columns} : std::vector<std::int64_t>{rows, columns},
           generator);
    // On the device, so that `scratch_computed` gets the same bits as the other placements.
    Kokkos::parallel_for(
        "perch::Table::generate::" + label, detail::Range<execution_space>(space, 0, size()),
        detail::GenerateEntries<T, Kind>{internals().template data<execution_space>(), generator, columns});
    Kokkos::deep_copy(space, internals().host, internals().device);
    detail::fence(space, "perch::Table::generate");
  }

  Table(const std::string& label, int rows, int columns, const Kind& generator)
      : Table(detail::default_instance(label), label, rows, columns, generator) {}

  /// Replaces the values, keeping the extents. Launches already enqueued on `space` see the old values.
  template <class Values>
  void update(const execution_space& space, const Values& values) {
    static_assert(!computed, "a perch::Table with a generator cannot be updated");
    const auto view = as_view(values);
    if (!is_allocated()) throw Error("a default-constructed table cannot be updated; assign a table to it");
    const auto count = static_cast<std::int64_t>(view.size());
    const std::vector<std::int64_t> given = detail::extents_of(view);
    const std::vector<std::int64_t> own =
        given.size() > 2 || rank() > 2 ? all_extents() : std::vector{rows(), columns()};
    // A flat list is in C order, so it cannot update a column-major table.
    const bool may_be_flat = !std::is_same_v<Kind, detail::ColumnMajor>;
    if (count != size() || ((given.size() > 1 || !may_be_flat) && given != own)) {
      throw Error("table \"" + label() + "\" has " + detail::extents_text(own) + " entries, but its update has " +
                  detail::extents_text(given));
    }
    using View = std::decay_t<decltype(view)>;
    using Pack = detail::PackEntries<View, std::is_same_v<Kind, detail::ColumnMajor>>;
    if constexpr (detail::is_host<View>) {
      const Pack pack{view, internals().template data<Kokkos::DefaultHostExecutionSpace>()};
      for (std::int64_t i = 0; i < count; ++i) pack(i);
      if constexpr (!detail::is_host<execution_space>) internals().upload(space);
    } else {
      Kokkos::parallel_for("perch::Table::pack", detail::Range<execution_space>(space, 0, count),
                           Pack{view, internals().template data<execution_space>()});
      Kokkos::deep_copy(space, internals().host, internals().device);
      detail::fence(space, "perch::Table::read");
    }
    ++internals().version;
  }

  template <class Values>
  void update(const Values& values) {
    detail::fence_all("perch::Table::update");
    update(execution_space(), values);
    detail::fence(execution_space(), "perch::Table::update");
  }

  /// The entry at a row and a column, or at one index that counts the entries in memory order.
  template <class... Index>
  PERCH_INLINE const T& operator()(Index... index) const {
    static_assert(!per_item || sizeof...(Index) == 2,
                  "a per-item table that is a member is read as table(item, column)");
    return read(extents_, index...);
  }
  PERCH_INLINE const T& operator[](std::int64_t entry) const { return read(extents_, entry); }

  const std::string& label() const {
    static const std::string none;
    return is_allocated() ? internals().label : none;
  }

  // In GPU code, a table above rank 2 appears as rows and columns, unless its type is a TableOf.
  PERCH_INLINE int rank() const {
#ifndef PERCH_GPU_PASS
    if (is_allocated()) return link_.record()->rank;
#endif
    return extents_.rank();
  }
  PERCH_INLINE std::int64_t extent(int axis) const {
#ifndef PERCH_GPU_PASS
    if (is_allocated()) return axis < rank() ? link_.record()->extents[axis] : 1;
#endif
    return extents_.extent(axis);
  }
  PERCH_INLINE int extent_int(int axis) const { return static_cast<int>(extent(axis)); }
  PERCH_INLINE std::int64_t rows() const { return extents_.rows(); }        ///< The first extent; 1 for rank 1.
  PERCH_INLINE std::int64_t columns() const { return extents_.columns(); }  ///< The product of the other extents.
  PERCH_INLINE std::int64_t size() const { return rows() * columns(); }
  PERCH_INLINE bool is_allocated() const { return link_.record() != nullptr; }

  /// The values in host memory, in the table's layout.
  const T* host_data() const { return is_allocated() ? static_cast<const T*>(internals().host_data) : nullptr; }

 protected:
  template <class Own, class... Index>
  PERCH_INLINE const T& read(const Own& extents, Index... index) const {
    const T* values = static_cast<const T*>(link_.values());
    if constexpr (detail::checked_indices<Own, Index...>()) {
#ifdef KOKKOS_ENABLE_DEBUG_BOUNDS_CHECK
      detail::check_bounds(detail::describe_lookup(extents, index...));
#endif
      values += detail::entry_at(extents, index...);
    }
    return *values;
  }

  template <class Values, int Rank>
  Table(const execution_space& space, const std::string& label, const Values& values,
        std::integral_constant<int, Rank> /*rank*/) {
    static_assert(!computed, "a perch::Table with a generator is made from its rows, its columns and the generator");
    const auto view = as_view(values);
    static_assert(decltype(view)::rank == Rank, "the values must have the rank that the table's type gives");
    static_assert(Rank == 2 || !per_item, "a per-item perch::Table needs a View of rank 2, with a row for each item");
    create(space, label, detail::extents_of(view), Kind{});
    update(space, view);
  }

 private:
  friend detail::Internals;
  using State = detail::TableState<T, Kind>;

  State& internals() const { return static_cast<State&>(*link_.record()); }

  template <class Values>
  static auto as_view(const Values& values) {
    if constexpr (Kokkos::is_view<Values>::value) {
      static_assert(std::is_same_v<typename Values::non_const_value_type, T> && Values::rank >= 1 &&
                        Values::rank <= detail::max_table_rank,
                    "a perch::Table<T> takes a View of T, of rank 1 to 6");
      return values;
    } else {
      static_assert(std::is_same_v<typename Values::value_type, T>,
                    "a perch::Table<T> takes a std::vector<T> or a View of T");
      return detail::HostSpan<const T>(values.data(), values.size());
    }
  }

  std::vector<std::int64_t> all_extents() const {
    return {internals().extents.begin(), internals().extents.begin() + rank()};
  }

  PERCH_ONCE void create(const execution_space& space, const std::string& label,
                         const std::vector<std::int64_t>& extents, const Kind& kind) {
    detail::require_kokkos(label);
    auto state = std::make_unique<State>(kind);
    state->label = label;
    state->value_bytes = sizeof(T);
    state->per_item = per_item;
    state->rank = static_cast<int>(extents.size());
    state->columns = 1;
    for (int axis = 0; axis < state->rank; ++axis) {
      state->extents[axis] = extents[axis];
      (axis == 0 && state->rank > 1 ? state->rows : state->columns) *= extents[axis];
    }
    if (state->rows < 0 || state->columns < 0 ||
        (per_item ? state->columns : detail::max(state->size(), state->rows)) > std::numeric_limits<int>::max()) {
      throw Error("table \"" + label + "\" cannot have " + detail::extents_text(extents) +
                  " entries: a work item can read from 0 to 2^31 - 1");
    }
    const std::int64_t bytes = detail::round_up(detail::max<std::int64_t>(state->size(), 1) * sizeof(T), 16);
    state->device = detail::allocate<decltype(state->device)>(space, "perch::Table::" + label, bytes);
    if constexpr (detail::is_host<execution_space>) {
      state->host = Kokkos::create_mirror_view(Kokkos::HostSpace(), state->device);
    } else {
      state->host =
          decltype(state->host)(Kokkos::view_alloc(Kokkos::WithoutInitializing, "perch::Table::host::" + label), bytes);
    }
    state->device_data = state->device.data();
    state->host_data = state->host.data();
    using Rows = decltype(extents_.signed_rows);
    extents_ = {state->rank == 1 ? -1 : static_cast<Rows>(state->rows), static_cast<int>(state->columns)};
    link_.adopt(state.release());
  }

  detail::TableLink link_;
  std::conditional_t<per_item, detail::PerItemExtents, detail::RowsAndColumns> extents_ = {-1, 0};
};

}  // namespace perch
