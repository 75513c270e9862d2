#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <perch/kernels/lut/colour_kernels.hpp>
#include <perch/kernels/lut/lookup.hpp>

namespace perch {

/// K colours of C channels each, as colour maps are saved. Like a Table, it is a handle.
template <class T>
class ColourTable {
 public:
  /// From a View [K, C] in any layout and memory space. It fences.
  template <class Values>
  ColourTable(const std::string& label, const Values& values) {
    static_assert(Values::rank == 2, "a perch::ColourTable takes a View with a row for each colour");
    const Table<T> colours(label, values);
    const std::int64_t count = colours.rows();
    const std::int64_t depth = colours.columns();
    tables_.channels = {
        label, Kokkos::View<const T**, Kokkos::LayoutLeft, Kokkos::HostSpace>(colours.host_data(), depth, count)};
    if constexpr (sizeof(T) == 1) {
      if (depth != 3 && depth != 4) return;
      std::vector<std::uint32_t> words(detail::min<std::int64_t>(count, 256));
      for (std::size_t i = 0; i < words.size(); ++i) memcpy(&words[i], &colours[i * depth], depth);
      tables_.words = {label, words};
    }
  }

  std::int64_t colours() const { return tables_.channels.columns(); }
  std::int64_t channels() const { return tables_.channels.rows(); }

 private:
  friend detail::Internals;

  struct Tables {
    Table<T> channels;           ///< [C, K].
    Table<std::uint32_t> words;  ///< For 8-bit RGB and RGBA: the first 256 colours, one per word.
  };

  const Tables& internals() const { return tables_; }

  Tables tables_;
};

namespace detail {

inline namespace PERCH_ISA {

/// Runs `Kernel` and returns true if the job is an 8-bit image that it supports.
template <template <class> class Kernel, class Space, class T, class Where>
PERCH_ONCE bool run_on_byte_image(const std::string& label, const Space& space, const ColourTable<T>& table,
                                  const LookupJob& job, Where& where) {
  if constexpr (sizeof(T) == 1) {
    const Table<std::uint32_t>& words = Internals::of(table).words;
    const bool aligned = is_host<Space> || (is_aligned(job.indices.data, 16) && is_aligned(job.out, 16));
    if (words.is_allocated() && aligned && job.has_plain_bytes(table.colours())) {
      const Kernel<Space> kernel{{static_cast<const std::uint8_t*>(job.indices.data),
                                  static_cast<std::uint8_t*>(job.out), job.out_bytes,
                                  static_cast<int>(table.channels()), job.out_bytes >= CpuParameters::streaming_bytes}};
      parallel_for(label, Range<Space>(space, 0, kernel.items()), words, where, kernel);
      return true;
    }
  }
  return false;
}

template <class Space, class T, class Where>
PERCH_ONCE void run_palette(const Space& space, const ColourTable<T>& table, const LookupJob& job, Where& where) {
  static const std::string label = "perch::lookup_palette";
  if (table.channels() == 3 && run_on_byte_image<RgbPalette>(label, space, table, job, where)) return;
  const PaletteLookup<Space, T> kernel{job.streams<T>(table.colours(), true), job.count};
  parallel_for(label, Range<Space>(space, 0, kernel.items()), Internals::of(table).channels, where, kernel);
}

}  // namespace PERCH_ISA
}  // namespace detail

inline namespace PERCH_ISA {

/// out[.., c] = table[indices[..], c]: a grey or label image in colour. `options.rounds` must be 1.
template <class Space, class T, class Indices, class Out, class Where>
void lookup_palette(const Space& space, const ColourTable<T>& table, const Indices& indices, const Out& out,
                    Where&& where, const LookupOptions& options = {}) {
  const auto job = detail::make_lookup_job<Space, T>("perch::lookup_palette", indices, out, table.channels(), options);
  detail::require(options.rounds == 1, job.name, "a colour cannot be fed back as an index, so rounds must be 1");
  if (job.out_bytes == 0) return;
  detail::require(int{Out::rank} <= int{Indices::rank} || detail::repeats_along_last_axis(out, table.channels()),
                  job.name, "the last extent of the output must be the table's channels");
  job.check_indices(space, table.colours(), detail::is_dry_run<Where>);
  detail::run_palette(space, table, job, where);
}

/// out[.., c] = table[indices[.., c], c]: each channel of an image through its own curve.
template <class Space, class T, class Indices, class Out, class Where>
void lookup_channels(const Space& space, const ColourTable<T>& table, const Indices& indices, const Out& out,
                     Where&& where, const LookupOptions& options = {}) {
  static const std::string label = "perch::lookup_channels";
  const auto job = detail::make_lookup_job<Space, T>(label.c_str(), indices, out, 1, options);
  if (job.count == 0) return;
  detail::require(table.channels() > 0 && job.count % table.channels() == 0 &&
                      detail::repeats_along_last_axis(indices, table.channels()),
                  job.name, "the last extent of the indices must be the table's channels");
  job.check_indices(space, table.colours(), detail::is_dry_run<Where>);
  if (!detail::run_on_byte_image<detail::ChannelCurves>(label, space, table, job, where))
    detail::run_lookup(space, detail::Internals::of(table).channels, job, where);
}

}  // namespace PERCH_ISA
}  // namespace perch
