#pragma once

#include <cstdint>

#include <perch/core/pack.hpp>

namespace perch::detail {

struct WarpTicket {
  unsigned number = ~0U;
  int lane = 0;
};

/// Increments `counter` once for a warp's active lanes, and gives them all its old value. Without CUDA, returns the
/// default ticket.
PERCH_INLINE WarpTicket draw_for_warp([[maybe_unused]] unsigned* counter) {
  WarpTicket ticket;
#ifdef __CUDA_ARCH__
  const unsigned lanes = __activemask();
  const int leader = __ffs(lanes) - 1;
  ticket.lane = static_cast<int>((threadIdx.y * blockDim.x + threadIdx.x) % warpSize);
  if (ticket.lane == leader) ticket.number = atomicAdd(counter, 1U);
  ticket.number = __shfl_sync(lanes, ticket.number, leader);
#endif
  return ticket;
}

/// The table bytes that fit in two registers per lane of a warp, or in four AVX-512 vectors.
inline constexpr int permute_bytes = 256;

/// Lane l of a CUDA warp holds words l and l + 32 of the table.
template <class T>
class WarpTable {
 public:
  static constexpr int lanes = 32;
  static constexpr bool holds_type = sizeof(T) <= 2 || sizeof(T) % 4 == 0;
  static constexpr int capacity_bytes = permute_bytes;

  /// `data` is padded to whole words.
  PERCH_INLINE WarpTable(const T* data, int count, int lane) {
    const auto* words = reinterpret_cast<const std::uint32_t*>(data);
    const int word_count = (count * static_cast<int>(sizeof(T)) + 3) / 4;
    low_ = lane < word_count ? words[lane] : 0;
    high_ = lane + lanes < word_count ? words[lane + lanes] : 0;
    has_high_ = word_count > lanes;
  }

  template <class Index>
  PERCH_INLINE T operator[](Index index) const {
    const auto byte = static_cast<unsigned>(index * sizeof(T));
    if constexpr (sizeof(T) < 4) {
      using Bits = std::conditional_t<sizeof(T) == 1, std::uint8_t, std::uint16_t>;
      return bit_cast<T>(static_cast<Bits>(word(byte / 4) >> (byte % 4 * 8)));
    } else {
      Pack<std::uint32_t, sizeof(T) / 4> value;
      PERCH_UNROLL
      for (int w = 0; w < static_cast<int>(sizeof(T) / 4); ++w) value[w] = word(byte / 4 + w);
      return bit_cast<T>(value);
    }
  }

 private:
  PERCH_INLINE std::uint32_t word([[maybe_unused]] unsigned position) const {
#ifdef __CUDA_ARCH__
    const std::uint32_t low = __shfl_sync(~0U, low_, position);
    if (!has_high_) return low;
    const std::uint32_t high = __shfl_sync(~0U, high_, position);
    return position < lanes ? low : high;
#else
    return 0;
#endif
  }

  std::uint32_t low_;
  std::uint32_t high_;
  bool has_high_;
};

}  // namespace perch::detail
