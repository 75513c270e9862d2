#pragma once

// How the kernels that grade an image read and write its pixels.

#include <cstdint>
#include <type_traits>

#include <perch/backend/streaming.hpp>
#include <perch/core/views.hpp>

namespace perch::detail {
inline namespace PERCH_ISA {

/// A work item has `length` adjacent pixels.
template <class Space, class Sample, int Channels>
struct PixelRun {
  static constexpr int channels = Channels;
  static constexpr int length = is_host<Space> ? 32 : 4;
  static constexpr int size = length * Channels;
  static constexpr bool is_float = std::is_same_v<Sample, float>;
  static constexpr float white = is_float ? 1 : sizeof(Sample) == 1 ? 255 : 65535;
  using Value = Sample;
  using Samples = Pack<Sample, size>;

  const Sample* pixels;
  Sample* out;
  std::int64_t count;

  std::int64_t items() const { return divide_up(count, length); }

  PERCH_INLINE Samples load(std::int64_t item) const {
    const Sample* from = pixels + item * size;
    return is_whole(item, from) ? load_once<size>(from) : load_first<size>(from, wanted(item));
  }

  PERCH_INLINE void store(std::int64_t item, const Samples& samples) const {
    Sample* to = out + item * size;
    is_whole(item, to) ? store_once(to, samples, false) : store_first(to, samples, wanted(item));
  }

  /// Rounds and clamps a number of levels.
  PERCH_INLINE static Sample as_sample(float levels) {
    if constexpr (is_float) {
      return levels;
    } else {
      return static_cast<Sample>(static_cast<int>(min(white, max(0.0F, levels + 0.5F))));
    }
  }

 private:
  PERCH_INLINE int wanted(std::int64_t item) const {
    return static_cast<int>(min<std::int64_t>(size, count * Channels - item * size));
  }
  PERCH_INLINE bool is_whole(std::int64_t item, const Sample* at) const {
    return wanted(item) == size && (is_host<Space> || is_aligned(at, alignof(Samples)));
  }
};

/// Checks two Views of (pixel, channel), and calls `action` with their PixelRun.
template <class Space, class Pixels, class Out, class Action>
void with_pixel_run(const Pixels& pixels, const Out& out, const Action& action) {
  constexpr const char* name = "perch::grade";
  using Sample = typename Out::value_type;
  static_assert(Pixels::rank == 2 && Out::rank == 2, "perch::grade takes Views of (pixel, channel)");
  flat_size<Space>(name, pixels);
  flat_size<Space>(name, out);
  require(extents_of(pixels) == extents_of(out), name, "pixels and out differ in shape");
  const auto count = static_cast<std::int64_t>(pixels.extent(0));
  if (pixels.extent(1) == 3) return action(PixelRun<Space, Sample, 3>{pixels.data(), out.data(), count});
  require(pixels.extent(1) == 4, name, "a pixel has 3 or 4 channels");
  action(PixelRun<Space, Sample, 4>{pixels.data(), out.data(), count});
}

}  // namespace PERCH_ISA
}  // namespace perch::detail
