#pragma once

#include <cmath>
#include <cstdint>
#include <random>

namespace perch::test {

/// Seeded timing noise: a jitter that only adds time, and now and then an interruption. It uses no standard
/// distribution, since those differ between libraries.
class Noise {
 public:
  Noise(std::uint64_t seed, double jitter, double interruptions = 0)
      : engine_(seed), jitter_(jitter), interruptions_(interruptions) {}

  /// In [0, 1).
  double uniform() { return std::ldexp(static_cast<double>(engine_() >> 11), -53); }

  double operator()(double seconds) {
    const double jittered = seconds * (1 - jitter_ * std::log(1 - uniform()));
    return uniform() < interruptions_ ? jittered * (1.5 + 2 * uniform()) : jittered;
  }

 private:
  std::mt19937_64 engine_;
  double jitter_;
  double interruptions_;
};

}  // namespace perch::test
