#pragma once

// Colour lookups. The kernels for 8-bit images read a table with one colour per word, and channel 0 in the lowest byte.

#include <cstdint>
#include <type_traits>

#include <perch/backend/streaming.hpp>
#include <perch/kernels/lut/indices.hpp>

namespace perch::detail {

inline namespace PERCH_ISA {

/// out[i, c] = table[c, indices[i]], for any indices and channels. A work item is a pixel on a GPU, and a run of pixels
/// on a CPU.
template <class Space, class T>
struct PaletteLookup {
  using OnlyLookups = void;
  static constexpr int length = is_host<Space> ? 64 : 1;
  static constexpr int run = is_host<Space> ? 256 : 1;

  LookupStreams<T> streams;
  std::int64_t count;

  std::int64_t items() const { return divide_up(count, length * run); }
  TuningFacts tuning_facts(std::int64_t /*items*/) const { return streams.tuning_facts(count); }

  template <class Table>
  PERCH_INLINE void operator()(std::int64_t item, const Table& table) const {
    const LookupStreams<T> io = streams;  // A copy, which stores to `out` cannot alias.
    const std::int64_t end = min(count, (item + 1) * run * length);
    const int channels = table.rows();
    for (std::int64_t first = item * run * length; first < end; first += length) {
      const Extent extent[] = {{first, static_cast<int>(min<std::int64_t>(length, end - first))}};
      const auto slots = io.template read<8, length>(extent);
      for (int channel = 0; channel < channels; ++channel) {
        for (int i = 0; i < extent[0].count; ++i) io.out[(first + i) * channels + channel] = table(channel, slots[i]);
      }
    }
  }
};

/// The arrays of an 8-bit image. On a GPU both must be aligned, and a work item is 16 output bytes. On a CPU it is a
/// run of 192-byte steps, which hold whole vectors and whole pixels.
template <class Space>
struct ByteImage {
  static constexpr bool convergent_lookups = true;  // Tails look up slot 0 and drop the result.
  static constexpr int length = is_host<Space> ? 192 : 16;
  static constexpr int run = is_host<Space> ? 256 : 1;
  static constexpr int item_bytes = 2 * length * run;

  const std::uint8_t* indices;
  std::uint8_t* out;
  std::int64_t bytes;  ///< The size of the output.
  int channels;
  bool large;

  std::int64_t items() const { return divide_up(bytes, length * run); }

  /// Writes `make(first byte, bytes to write)` for each of an item's steps.
  template <class Make>
  PERCH_INLINE void write_steps(std::int64_t item, const Make& make) const {
    const ByteImage image = *this;  // A copy, which stores to `out` cannot alias.
    for (std::int64_t step = 0, first = item * run * length; step < run && (step == 0 || first < image.bytes);
         ++step, first += length) {
      const auto count = static_cast<int>(min<std::int64_t>(length, image.bytes - first));
      const Pack<std::uint8_t, length> values = make(first, count);
      if (count == length) {
        store_once(image.out + first, values, image.large);
      } else {
        store_first(image.out + first, values, count);
      }
    }
    finish_streaming();
  }
};

template <class Reader, class = void>
inline constexpr bool reads_planes = false;
template <class Reader>
inline constexpr bool reads_planes<Reader, std::enable_if_t<Reader::has_planes>> = true;

/// Grey levels to RGB, with one lookup for each pixel.
template <class Space>
struct RgbPalette : ByteImage<Space> {
  using Bytes = Pack<std::uint8_t, ByteImage<Space>::length>;

  template <class Table>
  PERCH_INLINE void operator()(std::int64_t item, const Table& colours) const {
    this->write_steps(item, [&, levels = this->indices](std::int64_t first, int count) {
      const std::uint8_t* from = levels + static_cast<std::uint64_t>(first) / 3;
      if constexpr (is_host<Space>) {
        prefetch(from, CpuParameters::prefetch_bytes, 64);
        return expand(count == sizeof(Bytes) ? load_pack<64>(from) : load_first<64>(from, count / 3), colours);
      } else {
        // The 16 bytes lie in six pixels, of which the first began `late` bytes before them.
        const auto late = static_cast<int>(first - 3 * (from - levels));
        const auto c = colours(load_first<6>(from, (late + count + 2) / 3));
        const std::uint32_t words[] = {c[0] | c[1] << 24, c[1] >> 8 | c[2] << 16, c[2] >> 16 | c[3] << 8,
                                       c[4] | c[5] << 24, c[5] >> 8};
        Pack<std::uint32_t, 4> shifted;
        PERCH_UNROLL
        for (int i = 0; i < 4; ++i)
          shifted[i] = static_cast<std::uint32_t>((std::uint64_t{words[i + 1]} << 32 | words[i]) >> (8 * late & 31));
        return bit_cast<Bytes>(shifted);
      }
    });
  }

  template <class Table>
  PERCH_INLINE static Bytes expand(const Pack<std::uint8_t, 64>& levels, const Table& colours) {
    if constexpr (reads_planes<decltype(colours.reader)>) {
      return colours.reader.template first_planes<3>(levels);
    } else {
      // Each word's unused byte is overwritten by the next.
      Pack<std::uint8_t, sizeof(Bytes) + 1> spread;
      for (int i = 0; i < 64; ++i) store_pack(&spread[3 * i], bit_cast<Pack<std::uint8_t, 4>>(colours(levels[i])));
      return load_pack<sizeof(Bytes)>(&spread[0]);
    }
  }
};

/// Maps each byte of an RGB or RGBA image through its own channel's curve.
template <class Space>
struct ChannelCurves : ByteImage<Space> {
  static constexpr int length = ByteImage<Space>::length;
  using Bytes = Pack<std::uint8_t, length>;

  TuningFacts tuning_facts(std::int64_t /*items*/) const { return {this->bytes, {this->channels}}; }

  template <class Table>
  PERCH_INLINE void operator()(std::int64_t item, const Table& colours) const {
    this->write_steps(item, [&, from = this->indices, rgb = this->channels == 3](std::int64_t first, int count) {
      prefetch(from, first + CpuParameters::prefetch_bytes, length);
      const Bytes levels = count == length ? load_once<length>(from + first) : load_first<length>(from + first, count);
      // A GPU item starts at RGB channel 16 * item % 3 = item % 3, and a CPU step always at channel 0.
      const int channel = is_host<Space> ? 0 : static_cast<int>(static_cast<std::uint64_t>(item) % 3);
      return rgb ? curve<3>(levels, channel, colours) : curve<4>(levels, 0, colours);
    });
  }

  template <int Channels, class Table>
  PERCH_INLINE static Bytes curve(const Bytes& levels, [[maybe_unused]] int first_channel, const Table& colours) {
    if constexpr (reads_planes<decltype(colours.reader)>) {
      return colours.reader.template alternating_planes<Channels>(levels);
    } else {
      Bytes values;
      PERCH_EACH
      for (int pixel = 0; pixel < length; pixel += Channels) {
        PERCH_UNROLL
        for (int c = 0; c < Channels; ++c) {
          if (length % Channels == 0 || pixel + c < length)
            values[pixel + c] =
                static_cast<std::uint8_t>(colours(levels[pixel + c]) >> 8 * ((first_channel + c) % Channels));
        }
      }
      return values;
    }
  }
};

}  // namespace PERCH_ISA
}  // namespace perch::detail
