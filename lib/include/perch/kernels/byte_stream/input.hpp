#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include <perch/backend/memory.hpp>
#include <perch/backend/texture.hpp>
#include <perch/core/internals.hpp>
#include <perch/core/views.hpp>

namespace perch {

/// The path by which a GPU reads the stream. A CPU has only the first.
enum class StreamRead { global, random_access, texture };

namespace detail {

/// N bytes as words: nvcc gives each element of a pack a register of its own.
template <int N>
using StreamPack = std::conditional_t<N == 1, Pack<std::uint8_t, 1>, Pack<std::uint32_t, (N + 3) / 4>>;

/// Reads pack `i` of a window, counted from the aligned address at or before its start.
template <StreamRead Read, int N>
struct StreamReader {
  const std::uint8_t* origin;

  PERCH_INLINE StreamPack<N> operator[](std::int64_t i) const {
    const auto* pack = reinterpret_cast<const StreamPack<N>*>(origin) + i;
    prefetch(pack, CpuParameters::prefetch_bytes, N);
    return Read == StreamRead::random_access ? load_read_only(pack) : load_pack<(N + 3) / 4>(pack->values);
  }
};

#ifdef KOKKOS_ENABLE_CUDA
template <int N>
struct StreamReader<StreamRead::texture, N> {
  TextureHandle<StreamPack<N>> texture;

  PERCH_INLINE StreamPack<N> operator[](std::int64_t i) const { return texture[static_cast<int>(i)]; }
};
#endif

/// The part of a stream that one launch reads.
struct StreamWindow {
  std::int64_t first = 0;
  std::int64_t count = 0;
  std::shared_ptr<void> texture;
};

}  // namespace detail

/// Bytes, and how to read them. It shares the View's memory.
///
/// One texture spans a limited number of texels, so a long stream is bound in several windows.
template <class Space = Kokkos::DefaultExecutionSpace>
class ByteStream {
 public:
  /// `width` is the bytes that a GPU thread reads per access: 1, 4 or 16.
  template <class Bytes>
  explicit ByteStream(const Bytes& bytes, StreamRead read = StreamRead::global, int width = 16)
      : owner_(std::make_shared<Bytes>(bytes)),
        data_(reinterpret_cast<const std::uint8_t*>(bytes.data())),
        size_(detail::flat_size<Space>("perch::ByteStream", bytes)),
        read_(detail::is_cuda<Space> ? read : StreamRead::global),
        width_(width) {
    static_assert(sizeof(typename Bytes::value_type) == 1, "a perch::ByteStream takes a View of bytes");
    detail::require(width == 1 || width == 4 || width == 16, "perch::ByteStream", "width must be 1, 4 or 16");
    if (read_ != StreamRead::texture) {
      windows_.push_back({0, size_, nullptr});
    } else if (width == 1) {
      bind_windows<1>();
    } else if (width == 4) {
      bind_windows<4>();
    } else {
      bind_windows<16>();
    }
  }

  const std::uint8_t* data() const { return data_; }
  std::int64_t size() const { return size_; }
  StreamRead read() const { return read_; }
  int width() const { return width_; }

 private:
  friend detail::Internals;

  const std::vector<detail::StreamWindow>& internals() const { return windows_; }

  template <int N>
  void bind_windows() {
#ifdef KOKKOS_ENABLE_CUDA
    using Texel = detail::StreamPack<N>;
    const std::int64_t longest = (detail::texture_limit() - 1) * N;
    for (std::int64_t first = 0; first < size_; first += longest) {
      const std::int64_t count = detail::min(longest, size_ - first);
      const std::int64_t lead = reinterpret_cast<std::uintptr_t>(data_ + first) % N;
      const auto* origin = reinterpret_cast<const Texel*>(data_ + first - lead);
      windows_.push_back({first, count, std::make_shared<detail::BoundTexture<Texel>>(origin, (lead + count) / N)});
    }
#endif
  }

  std::shared_ptr<const void> owner_;
  const std::uint8_t* data_;
  std::int64_t size_;
  StreamRead read_;
  int width_;
  std::vector<detail::StreamWindow> windows_;
};

}  // namespace perch
