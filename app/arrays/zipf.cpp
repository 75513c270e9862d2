#include "arrays/zipf.hpp"

#include <algorithm>
#include <cmath>

namespace perch::app {

Zipf::Zipf(std::uint64_t last, double exponent) {
  std::vector<double> sums;
  for (std::uint64_t first = 0;; first += buckets_.back().more + 1) {
    const std::uint64_t more = std::min(first / 2048, last - first);
    const double middle = static_cast<double>(first) + static_cast<double>(more) / 2;
    // Rounding to float hides the last bits of pow, in which libraries differ.
    const auto weight = static_cast<float>(static_cast<double>(more + 1) * std::pow(middle + 1, -exponent));
    sums.push_back((sums.empty() ? 0 : sums.back()) + weight);
    buckets_.push_back({first, more, ~std::uint64_t{0}});
    if (more == last - first) break;
  }
  for (std::size_t at = 0; sums[at] / sums.back() < 1; ++at) {
    buckets_[at].last_bits = static_cast<std::uint64_t>(sums[at] / sums.back() * 0x1p64);
  }
  std::uint32_t at = 0;
  for (std::uint64_t leading = 0; leading < 1U << guide_bits; ++leading) {
    while (leading << (64 - guide_bits) > buckets_[at].last_bits) ++at;
    guide_.push_back(at);
  }
}

}  // namespace perch::app
