#pragma once

#include <cstdint>
#include <string>
#include <type_traits>

#include <perch/core/views.hpp>
#include <perch/kernels/lut/bytes.hpp>
#include <perch/kernels/lut/options.hpp>
#include <perch/kernels/lut/per_item.hpp>
#include <perch/kernels/lut/shared.hpp>
#include <perch/launch/dry_run.hpp>
#include <perch/tune/tuned_launch.hpp>

namespace perch {

namespace detail {

/// A lookup with its types reduced to widths.
struct LookupJob {
  const void* indices = nullptr;
  void* out = nullptr;
  std::int64_t count = 0;
  int index_bytes = 1;
  bool indices_signed = false;
  bool values_signed = false;
  LookupOptions options;
};

/// A per-item kernel holds the tables of all its elements, so it stops at four.
constexpr int longest_pack(int value_bytes, bool per_item) { return min(16 / value_bytes, per_item ? 4 : 16); }

/// The elements of a GPU thread's pack: the wider of index and value fills `width`.
constexpr int pack_length(int width, int index_bytes, int value_bytes, bool per_item) {
  return max(1, min(width / max(index_bytes, value_bytes), longest_pack(value_bytes, per_item)));
}

/// Calls `action(policy, kernel)` with the kernel for this job, trying pack lengths from N down.
template <int N = 0, class Space, class T, class Kind, class Action>
decltype(auto) with_lookup_kernel(const Space& space, const Table<T, Kind>& table, const LookupJob& job,
                                  const Action& action) {
  constexpr bool per_item = Table<T, Kind>::per_item;
  constexpr int length = is_host<Space> ? 64 : N > 0 ? N : longest_pack(sizeof(T), per_item);
  if constexpr (!is_host<Space> && length > 1) {
    if (pack_length(job.options.width, job.index_bytes, sizeof(T), per_item) < length) {
      return with_lookup_kernel<length / 2>(space, table, job, action);
    }
  }
  const bool aligned =
      is_host<Space> || (is_aligned(job.indices, std::size_t{length} * job.index_bytes) &&
                         is_aligned(job.out, length * sizeof(T)) && (!per_item || table.rows() % length == 0));
  const LookupStreams<T> streams{job.indices,
                                 static_cast<T*>(job.out),
                                 {job.options.bounds, job.index_bytes, job.indices_signed, table.columns()},
                                 {Bounds::wrap, sizeof(T), job.values_signed, table.columns()},
                                 job.options.rounds,
                                 static_cast<std::uint8_t>(job.index_bytes),
                                 aligned,
                                 job.count * std::int64_t{sizeof(T)} >= CpuFit::streaming_bytes};
  if constexpr (per_item) {
    const PerItemLookup<Space, T, length> kernel(streams, job.count / max<std::int64_t>(1, table.rows()), table.rows());
    return action(Range<Space>(space, 0, kernel.items()), kernel);
  } else {
    if constexpr (sizeof(T) == 1 && length == ByteLookup<Space, T>::length) {
      if (job.index_bytes == 1 && streams.index_rule.mode == IndexRule::none && streams.rounds == 1 &&
          table.rows() == 1 && aligned) {
        const ByteLookup<Space, T> kernel{static_cast<const std::uint8_t*>(job.indices), streams.out, job.count,
                                          streams.large};
        return action(Range<Space>(space, 0, kernel.items()), kernel);
      }
    }
    const SharedLookup<Space, T, length> kernel{streams, job.count};
    if constexpr (!is_host<Space>) {
      const LargeTableLookup<Space, T, length> large{kernel};
      // Its few threads keep enough loads in flight only at the full width.
      if (job.options.width == 16 && table.size() * std::int64_t{sizeof(T)} >= Fitted<Space>::large_table_bytes) {
        return action(large.policy(space), large);
      }
    }
    return action(Range<Space>(space, 0, kernel.items()), kernel);
  }
}

template <class Space, class TableType, class Where>
void run_lookup(const Space& space, const TableType& table, const LookupJob& job, Where& where) {
  static const std::string label = "perch::lookup";
  with_lookup_kernel(space, table, job, [&](const auto& policy, const auto& kernel) {
    parallel_for(label, policy, table, where, kernel);
  });
}

template <class Index>
struct FindBadIndex {
  const Index* indices;
  std::int64_t size;

  KOKKOS_FUNCTION void operator()(std::int64_t i, std::int64_t& first) const {
    const auto index = static_cast<std::int64_t>(indices[i]);
    if ((index >= size || index < (std::is_signed_v<Index> ? -size : 0)) && i < first) first = i;
  }
};

template <class Space, class Index>
void check_indices(const Space& space, const Index* indices, std::int64_t count, std::int64_t size) {
  std::int64_t first = count;
  Kokkos::parallel_reduce("perch::lookup::check", Range<Space>(space, 0, count), FindBadIndex<Index>{indices, size},
                          Kokkos::Min<std::int64_t>(first));
  if (first >= count) return;
  Index index{};
  Kokkos::deep_copy(index, Kokkos::View<const Index, typename Space::memory_space>(indices + first));
  throw Error("perch::lookup: index " + std::to_string(index) + " at position " + std::to_string(first) +
              " is out of range for " + std::to_string(size) + " entries");
}

}  // namespace detail

/// out = table[indices]. With a table of G rows, shared or per item, out[.., g] = table[g, indices[.., g]].
template <class Space, class T, class Kind, class Indices, class Out, class Where>
void lookup(const Space& space, const Table<T, Kind>& table, const Indices& indices, const Out& out, Where&& where,
            const LookupOptions& options = {}) {
  using Index = typename Indices::non_const_value_type;
  static_assert(std::is_integral_v<Index>, "perch::lookup takes integer indices");
  static_assert(std::is_same_v<typename Out::value_type, T>,
                "perch::lookup's output must be a View of the table's type");
  static_assert(8 % sizeof(T) == 0, "perch::lookup takes tables whose entries have 1, 2, 4 or 8 bytes");
  const char* name = "perch::lookup";
  const std::int64_t count = detail::flat_size<Space>(name, indices);
  detail::require(detail::flat_size<Space>(name, out) == count, name, "the output and the indices differ in size");
  detail::require(options.rounds == 1 || (options.rounds > 1 && std::is_integral_v<T>), name,
                  "rounds must be 1, or more for a table of integers");
  detail::require(detail::is_power_of_two(options.width) && options.width <= 16, name,
                  "width must be 1, 2, 4, 8 or 16");
  if (count == 0) return;
  detail::require(table.size() > 0, name, "the table is empty");
  detail::require(count % table.rows() == 0, name, "the number of indices is no multiple of the table's rows");
  detail::require(detail::repeats_along_last_axis(indices, table.rows()), name,
                  "the last extent of the indices must be the table's rows");
  if (options.bounds == Bounds::error && !detail::is_dry_run<Where>)
    detail::check_indices<Space, Index>(space, indices.data(), count, table.columns());
  detail::run_lookup(space, table,
                     {indices.data(), out.data(), count, sizeof(Index), std::is_signed_v<Index>,
                      std::is_signed_v<T> || options.signed_entries, options},
                     where);
}

}  // namespace perch
