#pragma once

#include <cstdint>
#include <string>
#include <type_traits>

#include <perch/kernels/lut/bytes.hpp>
#include <perch/kernels/lut/job.hpp>
#include <perch/kernels/lut/per_item.hpp>
#include <perch/kernels/lut/shared.hpp>
#include <perch/perch.hpp>

namespace perch {

namespace detail {

/// The most elements in a pack. A per-item kernel holds a table for each element, so its limit is four.
constexpr int longest_pack(int value_bytes, bool per_item) { return min(16 / value_bytes, per_item ? 4 : 16); }

/// The elements in a GPU thread's pack, such that the wider of index and value fills `width` bytes.
constexpr int pack_length(int width, int index_bytes, int value_bytes, bool per_item) {
  return max(1, min(width / max(index_bytes, value_bytes), longest_pack(value_bytes, per_item)));
}

inline namespace PERCH_ISA {

/// Calls `action(policy, kernel)` with the kernel for this job, trying pack lengths from N down.
template <int N = 0, class Space, class T, class Kind, class Action>
decltype(auto) with_lookup_kernel(const Space& space, const Table<T, Kind>& table, const LookupJob& job,
                                  const Action& action) {
  constexpr bool per_item = Table<T, Kind>::per_item;
  constexpr int length = is_host<Space> ? 64 : N > 0 ? N : longest_pack(sizeof(T), per_item);
  if constexpr (!is_host<Space> && length > 1) {
    if (pack_length(job.options.width, job.indices.bytes, sizeof(T), per_item) < length) {
      return with_lookup_kernel<length / 2>(space, table, job, action);
    }
  }
  const bool aligned =
      is_host<Space> || (is_aligned(job.indices.data, std::size_t{length} * job.indices.bytes) &&
                         is_aligned(job.out, length * sizeof(T)) && (!per_item || table.rows() % length == 0));
  const LookupStreams<T> streams = job.streams<T>(table.columns(), aligned);
  if constexpr (per_item) {
    const PerItemLookup<Space, T, length> kernel(streams, job.count / max<std::int64_t>(1, table.rows()), table.rows());
    return action(Range<Space>(space, 0, kernel.items()), kernel);
  } else {
    if constexpr (sizeof(T) <= (is_host<Space> ? 4 : 1) && length == ByteLookup<Space, T>::length) {
      if (job.has_plain_bytes(table.columns()) && table.rows() == 1 && aligned) {
        const ByteLookup<Space, T> kernel{static_cast<const std::uint8_t*>(job.indices.data), streams.out, job.count,
                                          streams.large};
        return action(Range<Space>(space, 0, kernel.items()), kernel);
      }
    }
    const SharedLookup<Space, T, length> kernel{streams, job.count};
    return action(Range<Space>(space, 0, kernel.items()), kernel);
  }
}

template <class Space, class TableType, class Where>
PERCH_ONCE void run_lookup(const Space& space, const TableType& table, const LookupJob& job, Where& where) {
  static const std::string label = "perch::lookup";
  with_lookup_kernel(space, table, job, [&](const auto& policy, const auto& kernel) {
    parallel_for(label, policy, table, where, kernel);
  });
}

}  // namespace PERCH_ISA
}  // namespace detail

inline namespace PERCH_ISA {

/// out = table[indices]. With a table of G rows, shared or per item, out[.., g] = table[g, indices[.., g]].
template <class Space, class T, class Kind, class Indices, class Out, class Where>
void lookup(const Space& space, const Table<T, Kind>& table, const Indices& indices, const Out& out, Where&& where,
            const LookupOptions& options = {}) {
  const auto job = detail::make_lookup_job<Space, T>("perch::lookup", indices, out, 1, options);
  if (job.count == 0) return;
  job.check_rows(table.rows(), detail::repeats_along_last_axis(indices, table.rows()));
  job.check_indices(space, table.size() == 0 ? 0 : table.columns(), detail::is_dry_run<Where>);
  detail::run_lookup(space, table, job, where);
}

}  // namespace PERCH_ISA
}  // namespace perch
