#pragma once

#include <cstdint>
#include <vector>

namespace perch::app {

/// Applies x <- x * c0[0] + (c1[1] / c0[2] + s) in float, `updates` times.
///
/// Against exact arithmetic, the worst case of 65,536 roundings would hide hundreds of missing launches. So the error
/// bound runs along in float: rounding is monotonic, hence the least and the greatest value that any order of
/// summation can give the offset enclose every correct kernel at every step.
class ArgsReference {
 public:
  struct Interval {
    float low = 0;
    float high = 0;
  };

  ArgsReference(const std::vector<std::vector<float>>& constants, std::int64_t updates);

  /// c1[1] / c0[2] + s. A single point if no order of summation rounds.
  Interval offset() const { return offset_; }

  /// What can become of `x`, with or without a fused multiply-add.
  Interval result(float x, bool fused) const;

 private:
  float factor_;
  Interval offset_;
  std::int64_t updates_;
};

}  // namespace perch::app
