#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "model/array.hpp"

namespace perch::app {

enum class Pattern { random, uniform, distinct, strided, zipf };

/// In the order of Pattern.
inline constexpr std::array<std::string_view, 5> pattern_names{"random", "uniform", "distinct", "strided", "zipf"};

struct GeneratorSpec {
  Pattern pattern = Pattern::random;
  DType dtype = DType::float32;  ///< An integer type, for any pattern but `random`.
  Shape shape;
  std::uint64_t seed = 1;
  std::optional<double> low = {}, high = {};  ///< Values lie in [low, high).
  std::int64_t distinct = 4, stride = 32;
  double exponent = 1;
};

/// Each element depends only on the spec and its position, so any span alone gives the same values on any machine.
/// Throws InputError, without a location, for an invalid spec.
ArrayPtr generate(const GeneratorSpec& spec);

/// Output number `counter` of the SplitMix64 sequence that starts from a hash of the seed.
inline std::uint64_t random_bits(std::uint64_t seed, std::uint64_t counter) {
  const auto mix = [](std::uint64_t x) {
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
    x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
    return x ^ (x >> 31);
  };
  return mix(mix(seed) + (counter + 1) * 0x9e3779b97f4a7c15);
}

/// Derives a seed for one key of a deck, so that the arrays of a case are independent.
inline std::uint64_t seed_for_key(std::uint64_t seed, std::string_view key) {
  for (const char letter : key) seed = random_bits(seed, static_cast<unsigned char>(letter));
  return seed;
}

}  // namespace perch::app
