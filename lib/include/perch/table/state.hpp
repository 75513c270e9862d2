#pragma once

// A table's values in device and host memory, and how they get there.

#include <cstdint>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <perch/core/compat.hpp>
#include <perch/core/error.hpp>
#include <perch/table/record.hpp>

namespace perch::detail {

/// What copies of a Table share. The values are kept on the host too: `by_value` and host launches read them there.
template <class T, class Kind>
struct TableState : TableRecord {
  using Memory = Kokkos::DefaultExecutionSpace::memory_space;

  Kind kind;
  std::vector<std::vector<char>> in_flight;  ///< See upload. Must outlive `device`, whose release waits for transfers.
  Kokkos::View<char*, Memory> device;
  Kokkos::View<char*, Kokkos::HostSpace> host;
  Attachments attachments;  ///< Last, so that they are released before the memory.

  explicit TableState(const Kind& table_kind) : kind(table_kind) {}

  template <class Space>
  T* data() const {
    return reinterpret_cast<T*>(is_host<Space> ? host.data() : device.data());
  }

  /// Copies the host's values to the device. An asynchronous transfer may read its source after the next update has
  /// rewritten `host`. So a large table fences, and a small one is sent from a copy; copies are freed in batches.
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

/// Copies a View in any layout to C order, or to column-major order.
template <class View, bool ColumnMajor>
struct PackEntries {
  using Value = typename View::non_const_value_type;
  static constexpr int rank = View::rank;
  View view;
  Value* entries;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const { entries[i] = element(i, std::make_index_sequence<rank>()); }

  template <std::size_t... Axis>
  PERCH_INLINE Value element(std::int64_t position, std::index_sequence<Axis...> /*axes*/) const {
    std::int64_t index[rank];
    for (int step = 0; step < rank; ++step) {
      const int axis = ColumnMajor ? step : rank - 1 - step;
      const auto extent = static_cast<std::int64_t>(view.extent(axis));
      index[axis] = step + 1 < rank ? position % extent : position;
      if (step + 1 < rank) position /= extent;
    }
    return view(index[Axis]...);
  }
};

PERCH_ONCE inline void require_kokkos(const std::string& label) {
  if (Kokkos::is_initialized()) return;
#if KOKKOS_VERSION >= 30700
  const char* when = Kokkos::is_finalized() ? "after Kokkos::finalize" : "before Kokkos::initialize";
#else
  const char* when = "before Kokkos::initialize, or once Kokkos has ended";
#endif
  throw Error("table \"" + label + "\" cannot be made " + when +
              "; default-construct it, and assign to it while Kokkos runs");
}

/// The default instance, after checking that Kokkos is initialised. Kokkos would abort, sometimes misleadingly.
inline Kokkos::DefaultExecutionSpace default_instance(const std::string& label) {
  require_kokkos(label);
  return {};
}

}  // namespace perch::detail
