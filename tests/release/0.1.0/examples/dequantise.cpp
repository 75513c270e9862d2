// 4-bit weights through a codebook of 16 entries: two tables in one kernel, and lookups that may be shuffles.

#include "example.hpp"

constexpr int bytes_per_block = 32;

// [kernel]
struct Dequantise {
  static constexpr bool convergent_lookups = true;  // every work item makes the same lookups, in the same order
  Kokkos::View<const std::uint8_t*> packed;
  Kokkos::View<const std::uint8_t*> scale_codes;
  Kokkos::View<float*> weights;

  template <class Codebook, class Scales>
  KOKKOS_FUNCTION void operator()(std::int64_t i, const Codebook& codebook, const Scales& scales) const {
    const float scale = scales(scale_codes(i / bytes_per_block));
    const std::uint8_t pair = packed(i);
    weights(2 * i) = scale * codebook(pair & 15);
    weights(2 * i + 1) = scale * codebook(pair >> 4);
  }
};
// [end]

bool dequantise(perch::Tuner& tuner) {
  const std::int64_t count = 1 << 21;
  const auto packed = example::random_bytes(count);
  const auto scale_codes = example::random_bytes(count / bytes_per_block);
  std::vector<float> levels(16);
  std::vector<float> factors(256);
  for (int i = 0; i < 16; ++i) levels[i] = static_cast<float>((i - 8) * std::abs(i - 8)) / 64;
  for (int i = 0; i < 256; ++i) factors[i] = static_cast<float>(i + 1) / 256;
  const perch::Table<float> codebook("codebook", levels);
  const perch::Table<float> scales("scales", factors);
  const Dequantise kernel{example::to_device("packed", packed), example::to_device("scale codes", scale_codes),
                          Kokkos::View<float*>("weights", 2 * count)};
  for (int i = 0; i < example::launches; ++i) {
    // [launch]
    perch::parallel_for("dequantise", count, perch::tables(codebook, perch::pin(scales, perch::placement::Global{})),
                        tuner, kernel);
    // [end]
  }

  const auto weights = example::to_host(kernel.weights);
  for (std::int64_t w = 0; w < 2 * count; ++w) {
    const int code = w % 2 == 0 ? packed[w / 2] % 16 : packed[w / 2] / 16;
    if (weights[w] != factors[scale_codes[w / 2 / bytes_per_block]] * levels[code]) return false;
  }
  return true;
}

int main(int argc, char** argv) { return example::run(argc, argv, dequantise); }
