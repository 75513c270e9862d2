#pragma once

// A lookup's type-erased arguments, and their validation.

#include <cstdint>
#include <string>
#include <type_traits>

#include <perch/core/views.hpp>
#include <perch/kernels/lut/indices.hpp>

namespace perch::detail {

/// An array of integers whose type is a run-time value.
struct AnyIndices {
  const void* data = nullptr;
  int bytes = 1;
  bool is_signed = false;

  /// Element i, sign-extended if the type is signed.
  PERCH_INLINE std::uint64_t operator[](std::int64_t i) const {
    const std::uint64_t bits = bytes == 1   ? static_cast<const std::uint8_t*>(data)[i]
                               : bytes == 2 ? static_cast<const std::uint16_t*>(data)[i]
                               : bytes == 4 ? static_cast<const std::uint32_t*>(data)[i]
                                            : static_cast<const std::uint64_t*>(data)[i];
    const std::uint64_t sign = is_signed ? std::uint64_t{1} << (8 * bytes - 1) : 0;
    return (bits ^ sign) - sign;
  }
};

struct FindBadIndex {
  AnyIndices indices;
  std::uint64_t size;

  KOKKOS_FUNCTION void operator()(std::int64_t i, std::int64_t& first) const {
    const std::uint64_t below = indices.is_signed ? size : 0;
    if (indices[i] + below >= size + below && i < first) first = i;
  }
};

struct LookupJob {
  const char* name = "";
  AnyIndices indices;
  void* out = nullptr;
  std::int64_t count = 0;  ///< The number of indices.
  std::int64_t out_bytes = 0;
  bool values_signed = false;
  LookupOptions options;

  template <class T>
  LookupStreams<T> streams(std::int64_t entries, bool aligned) const {
    return {indices.data,
            static_cast<T*>(out),
            {options.bounds, indices.bytes, indices.is_signed, entries},
            {Bounds::wrap, sizeof(T), values_signed, entries},
            options.rounds,
            static_cast<std::uint8_t>(indices.bytes),
            aligned,
            out_bytes >= CpuParameters::streaming_bytes};
  }

  /// Whether the indices are bytes that need no bounds handling, and there is only one round.
  bool has_plain_bytes(std::int64_t entries) const {
    return indices.bytes == 1 && options.rounds == 1 &&
           IndexRule(options.bounds, 1, indices.is_signed, entries).mode == IndexRule::none;
  }

  PERCH_ONCE void check_options(bool has_integers) const {
    require(options.rounds == 1 || (options.rounds > 1 && has_integers), name,
            "rounds must be 1, or more for a table of integers");
    require(is_power_of_two(options.width) && options.width <= 16, name, "width must be 1, 2, 4, 8 or 16");
  }

  PERCH_ONCE void check_rows(std::int64_t rows, bool along_last_axis) const {
    require(rows > 0, name, "the table is empty");
    require(count % rows == 0, name, "the number of indices is no multiple of the table's rows");
    require(along_last_axis, name, "the last extent of the indices must be the table's rows");
  }

  /// Reads the indices only under Bounds::error, and not in a dry run.
  template <class Space>
  PERCH_ONCE void check_indices(const Space& space, std::int64_t entries, bool dry) const {
    require(entries > 0, name, "the table is empty");
    if (options.bounds != Bounds::error || dry) return;
    std::int64_t first = count;
    Kokkos::parallel_reduce("perch::lookup::check", Range<Space>(space, 0, count),
                            FindBadIndex{indices, static_cast<std::uint64_t>(entries)},
                            Kokkos::Min<std::int64_t>(first));
    if (first >= count) return;
    alignas(8) char bytes[8];
    Kokkos::deep_copy(HostSpan<char>(bytes, indices.bytes),
                      Kokkos::View<const char*, typename Space::memory_space>(
                          static_cast<const char*>(indices.data) + first * indices.bytes, indices.bytes));
    std::uint64_t index = 0;
    memcpy(&index, bytes, indices.bytes);
    const std::uint64_t sign = indices.is_signed ? std::uint64_t{1} << (8 * indices.bytes - 1) : 0;
    throw Error(std::string(name) + ": index " +
                ((index & sign) != 0 ? "-" + std::to_string(2 * sign - index) : std::to_string(index)) +
                " at position " + std::to_string(first) + " is out of range for " + std::to_string(entries) +
                " entries");
  }
};

/// `out` has `per_index` elements for each index.
template <class Space, class T, class Indices, class Out>
LookupJob make_lookup_job(const char* name, const Indices& indices, const Out& out, std::int64_t per_index,
                          const LookupOptions& options) {
  using Index = typename Indices::non_const_value_type;
  static_assert(std::is_integral_v<Index>, "perch::lookup takes integer indices");
  static_assert(std::is_same_v<typename Out::value_type, T>,
                "perch::lookup's output must be a View of the table's type");
  static_assert(8 % sizeof(T) == 0, "perch::lookup takes tables whose entries have 1, 2, 4 or 8 bytes");
  const std::int64_t count = flat_size<Space>(name, indices);
  require(
      flat_size<Space>(name, out) == count * per_index, name,
      per_index == 1 ? "the output and the indices differ in size" : "the output must have a colour for each index");
  require_same_shape(name, "the indices and the output", indices, out, per_index);
  const LookupJob job{name,
                      {indices.data(), sizeof(Index), std::is_signed_v<Index>},
                      out.data(),
                      count,
                      count * per_index * std::int64_t{sizeof(T)},
                      std::is_signed_v<T> || options.signed_entries,
                      options};
  job.check_options(std::is_integral_v<T>);
  return job;
}

}  // namespace perch::detail
