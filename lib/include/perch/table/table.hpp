#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <memory>
#include <string>
#include <type_traits>
#include <vector>

#include <perch/core/compat.hpp>
#include <perch/core/error.hpp>
#include <perch/core/internals.hpp>
#include <perch/core/views.hpp>
#include <perch/table/extents.hpp>

namespace perch {

/// The kinds of Table: one for all work items, or a row for each. Any other type in their place is a generator.
struct Shared {};
struct PerItem {};

namespace detail {

/// What copies of a Table share. The values are kept on the host too: `by_value` and host launches read them there.
template <class T, class Kind>
struct TableState : TableRecord {
  using Memory = Kokkos::DefaultExecutionSpace::memory_space;

  Kind kind;
  std::vector<std::vector<char>> in_flight;  ///< See upload. Before `device`, whose release waits for the transfers.
  Kokkos::View<char*, Memory> device;
  Kokkos::View<char*, Kokkos::HostSpace> host;
  Attachments attachments;  ///< Last, so that they are released before the memory.

  explicit TableState(const Kind& table_kind) : kind(table_kind) {}

  template <class Space>
  T* data() const {
    return reinterpret_cast<T*>(is_host<Space> ? host.data() : device.data());
  }

  /// Copies the host's values to the device. A transfer may read its source long after it was enqueued, when the next
  /// update has rewritten `host`. So a small table is sent from a copy, and the copies are freed now and then.
  void upload(const Kokkos::DefaultExecutionSpace& space) {
    constexpr std::size_t most_copies = 256;
    constexpr std::size_t largest_copy = 64 * 1024;
    if (host.size() > largest_copy) {
      Kokkos::deep_copy(space, device, host);
      return fence(space, "perch::Table::upload");
    }
    if (in_flight.size() == most_copies) {
      fence_all("perch::Table::upload");
      in_flight.clear();
    }
    const std::vector<char>& copy = in_flight.emplace_back(host.data(), host.data() + host.size());
    Kokkos::deep_copy(space, device, HostSpan<const char>(copy.data(), copy.size()));
  }
};

template <class T, class Generator>
PERCH_INLINE T generated_entry(const Generator& generator, int entry, int columns) {
  if constexpr (std::is_invocable_v<const Generator&, int, int>) {
    return generator(entry / columns, entry % columns);
  } else {
    return generator(entry);
  }
}

template <class T, class Generator>
struct GenerateEntries {
  T* entries;
  Generator generator;
  int columns;
  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    entries[i] = generated_entry<T>(generator, static_cast<int>(i), columns);
  }
};

/// Copies a View in any layout to C order.
template <class View>
struct PackEntries {
  View view;
  typename View::non_const_value_type* entries;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const { entries[i] = element<View::rank - 1>(i); }

  /// Splits the indices off `position`, from the last axis to the first.
  template <int Axis, class... Later>
  PERCH_INLINE auto element(std::int64_t position, Later... later) const {
    if constexpr (Axis == 0) {
      return static_cast<typename View::non_const_value_type>(view(position, later...));
    } else {
      const auto extent = static_cast<std::int64_t>(view.extent(Axis));
      return element<Axis - 1>(position / extent, position % extent, later...);
    }
  }
};

PERCH_COLD inline void require_kokkos(const std::string& label) {
  if (Kokkos::is_initialized()) return;
#if KOKKOS_VERSION >= 30700
  const char* when = Kokkos::is_finalized() ? "after Kokkos::finalize" : "before Kokkos::initialize";
#else
  const char* when = "before Kokkos::initialize, or once Kokkos has ended";
#endif
  throw Error("table \"" + label + "\" cannot be made " + when +
              "; default-construct it, and assign to it while Kokkos runs");
}

/// The instance of a table that names none. Kokkos itself would abort, and not always with the right cause.
inline Kokkos::DefaultExecutionSpace default_instance(const std::string& label) {
  require_kokkos(label);
  return {};
}

}  // namespace detail

/// A small read-only array that a launch can put in any placement. Like a View, it is a handle: copies share the
/// values, and all must be gone before Kokkos::finalize.
///
/// The forms that take an instance order their work on it. The others fence, so that any instance may follow.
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
  static constexpr bool computed = !per_item && !std::is_same_v<Kind, Shared>;

  using Extents = detail::RowsAndColumns;

  /// Holds nothing until another table is assigned to it.
  Table() = default;

  /// From a std::vector, or a View of rank 1 or 2 in any layout and memory space.
  template <class Values>
  Table(const execution_space& space, const std::string& label, const Values& values)
      : Table(space, label, values, std::integral_constant<int, decltype(as_view(values))::rank>()) {
    static_assert(decltype(as_view(values))::rank <= 2, "make a table of rank 3 or 4 with perch::make_table");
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
        detail::GenerateEntries<T, Kind>{state_->template data<execution_space>(), generator, columns});
    Kokkos::deep_copy(space, state_->host, state_->device);
    detail::fence(space, "perch::Table::generate");
  }

  Table(const std::string& label, int rows, int columns, const Kind& generator)
      : Table(detail::default_instance(label), label, rows, columns, generator) {}

  /// Replaces the values with as many others. Launches enqueued on `space` before still see the old ones.
  template <class Values>
  void update(const execution_space& space, const Values& values) {
    static_assert(!computed, "a perch::Table with a generator cannot be updated");
    const auto view = as_view(values);
    if (!state_) throw Error("a default-constructed table cannot be updated; assign a table to it");
    const auto count = static_cast<std::int64_t>(view.size());
    const std::vector<std::int64_t> given = detail::extents_of(view);
    const std::vector<std::int64_t> own =
        given.size() > 2 || rank() > 2 ? all_extents() : std::vector{rows(), columns()};
    if (count != size() || (given.size() > 1 && given != own)) {
      throw Error("table \"" + label() + "\" has " + detail::extents_text(own) + " entries, but its update has " +
                  detail::extents_text(given));
    }
    using View = std::decay_t<decltype(view)>;
    if constexpr (detail::is_host<View>) {
      const detail::PackEntries<View> pack{view, state_->template data<Kokkos::DefaultHostExecutionSpace>()};
      for (std::int64_t i = 0; i < count; ++i) pack(i);
      if constexpr (!detail::is_host<execution_space>) state_->upload(space);
    } else {
      Kokkos::parallel_for("perch::Table::pack", detail::Range<execution_space>(space, 0, count),
                           detail::PackEntries<View>{view, state_->template data<execution_space>()});
      Kokkos::deep_copy(space, state_->host, state_->device);
      detail::fence(space, "perch::Table::read");
    }
    ++state_->version;
  }

  template <class Values>
  void update(const Values& values) {
    detail::fence_all("perch::Table::update");
    update(execution_space(), values);
    detail::fence(execution_space(), "perch::Table::update");
  }

  const std::string& label() const {
    static const std::string none;
    return state_ ? state_->label : none;
  }
  int rank() const { return state_ ? state_->rank : 1; }
  std::int64_t extent(int axis) const { return axis >= rank() ? 1 : state_ ? state_->extents[axis] : 0; }
  std::int64_t rows() const { return state_ ? state_->rows : 1; }        ///< The first extent; 1 for rank 1.
  std::int64_t columns() const { return state_ ? state_->columns : 0; }  ///< The other extents together.
  std::int64_t size() const { return rows() * columns(); }
  bool is_allocated() const { return static_cast<bool>(state_); }

  /// The values in host memory, in C order.
  const T* host_data() const { return state_ ? state_->template data<Kokkos::DefaultHostExecutionSpace>() : nullptr; }
  const T& operator[](std::int64_t entry) const { return host_data()[entry]; }

 protected:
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

  State& internals() const { return *state_; }

  template <class Values>
  static auto as_view(const Values& values) {
    if constexpr (Kokkos::is_view<Values>::value) {
      static_assert(std::is_same_v<typename Values::non_const_value_type, T> && Values::rank >= 1 &&
                        Values::rank <= detail::max_table_rank,
                    "a perch::Table<T> takes a View of T, of rank 1 to 4");
      return values;
    } else {
      static_assert(std::is_same_v<typename Values::value_type, T>,
                    "a perch::Table<T> takes a std::vector<T> or a View of T");
      return detail::HostSpan<const T>(values.data(), values.size());
    }
  }

  std::vector<std::int64_t> all_extents() const { return {state_->extents.begin(), state_->extents.begin() + rank()}; }

  PERCH_COLD void create(const execution_space& space, const std::string& label,
                         const std::vector<std::int64_t>& extents, const Kind& kind) {
    detail::require_kokkos(label);
    const auto state = std::make_shared<State>(kind);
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
        (per_item ? state->columns : state->size()) > std::numeric_limits<int>::max()) {
      throw Error("table \"" + label + "\" cannot have " + detail::extents_text(extents) +
                  " entries: a work item can read from 0 to 2^31 - 1");
    }
    state_ = detail::Handle<State>(state);
    const std::int64_t bytes = detail::round_up(detail::max<std::int64_t>(size(), 1) * sizeof(T), 16);
    state_->device = detail::allocate<decltype(state_->device)>(space, "perch::Table::" + label, bytes);
    state_->device_data = state_->device.data();
    if constexpr (detail::is_host<execution_space>) {
      state_->host = Kokkos::create_mirror_view(Kokkos::HostSpace(), state_->device);
    } else {
      state_->host = decltype(state_->host)(
          Kokkos::view_alloc(Kokkos::WithoutInitializing, "perch::Table::host::" + label), bytes);
    }
  }

  detail::Handle<State> state_;
};

}  // namespace perch
