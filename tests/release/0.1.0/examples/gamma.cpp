// A gamma curve for each channel of an image: a table of rank 2, updated between launches.

#include <cmath>

#include "example.hpp"

constexpr int channels = 3;

struct Gamma {
  Kokkos::View<const std::uint8_t*> in;
  Kokkos::View<std::uint8_t*> out;

  template <class Table>
  KOKKOS_FUNCTION void operator()(std::int64_t pixel, const Table& curves) const {
    for (int c = 0; c < channels; ++c) out(channels * pixel + c) = curves(c, in(channels * pixel + c));
  }
};

std::uint8_t corrected(int level, int channel, int frame) {
  return std::lround(255 * std::pow(level / 255.0, 1 / (1.8 + 0.2 * channel + 0.01 * frame)));
}

bool correct_frames(perch::Tuner& tuner) {
  const std::int64_t pixels = 1280 * 720;
  const auto image = example::random_bytes(channels * pixels);
  const Gamma kernel{example::to_device("image", image), Kokkos::View<std::uint8_t*>("corrected", image.size())};

  // [update]
  const Kokkos::View<std::uint8_t**, Kokkos::HostSpace> values("values", channels, 256);
  perch::Table<std::uint8_t> curves("curves", values);
  for (int frame = 0; frame < example::launches; ++frame) {
    for (int i = 0; i < channels * 256; ++i) values(i / 256, i % 256) = corrected(i % 256, i / 256, frame);
    curves.update(Kokkos::DefaultExecutionSpace(), values);
    perch::parallel_for("gamma", pixels, curves, tuner, kernel);
  }
  // [end]

  const auto result = example::to_host(kernel.out);
  for (std::size_t i = 0; i < image.size(); ++i) {
    if (result[i] != corrected(image[i], i % channels, example::launches - 1)) return false;
  }
  return true;
}

int main(int argc, char** argv) { return example::run(argc, argv, correct_frames); }
