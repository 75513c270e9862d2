#pragma once

#include <cstdint>
#include <vector>

namespace perch::app {

/// Scales random bits to [0, last].
inline std::uint64_t scale_bits(std::uint64_t bits, std::uint64_t last) {
  return static_cast<std::uint64_t>((static_cast<__uint128_t>(bits) * last + bits) >> 64);
}

/// Draws k from [0, last] with a probability in proportion to (k + 1)^-exponent. Beyond the first few thousand values,
/// neighbours within a thousandth of each other share a bucket and a probability, so any range takes little memory.
class Zipf {
 public:
  Zipf(std::uint64_t last, double exponent);

  std::uint64_t draw(std::uint64_t bits) const {
    std::size_t at = guide_[bits >> (64 - guide_bits)];
    while (bits > buckets_[at].last_bits) ++at;
    // An odd multiplier spreads the bits that chose the bucket over its values.
    return buckets_[at].first + scale_bits(bits * 0x9e3779b97f4a7c15, buckets_[at].more);
  }

 private:
  static constexpr int guide_bits = 14;

  struct Bucket {
    std::uint64_t first;
    std::uint64_t more;       ///< Its values beyond the first.
    std::uint64_t last_bits;  ///< The cumulative probability, over 2^64.
  };

  std::vector<Bucket> buckets_;
  std::vector<std::uint32_t> guide_;  ///< Where the search starts, by the leading bits.
};

}  // namespace perch::app
