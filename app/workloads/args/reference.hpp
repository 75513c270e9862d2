#pragma once

#include <cstdint>
#include <vector>

namespace perch::app {

/// Applies x <- x * c0[0] + (c1[1] / c0[2] + s) in float, `updates` times, in interval arithmetic.
///
/// An error bound against exact arithmetic would, after 65,536 roundings, hide hundreds of missing launches. Rounding
/// is monotonic, so iterating in float with the least and the greatest offset that any order of summation can give
/// encloses every correct result.
class ArgsReference {
 public:
  struct Interval {
    float low = 0;
    float high = 0;
  };

  ArgsReference(const std::vector<std::vector<float>>& constants, std::int64_t updates);

  /// c1[1] / c0[2] + s. A single point if no order of summation rounds.
  Interval offset() const { return offset_; }

  /// The range of correct results for `x`, with or without a fused multiply-add.
  Interval result(float x, bool fused) const;

 private:
  float factor_;
  Interval offset_;
  std::int64_t updates_;
};

}  // namespace perch::app
