// Colour grading: trilinear interpolation in a cube of 17 x 17 x 17 colours, which takes 77 KiB.

#include "compare.hpp"

namespace bench {

struct ColourCube {
  static constexpr int edge = 17;
  using Colour = perch::Pack<float, 4>;
  using Data = Colour[edge * edge * edge];
  Kokkos::View<const std::uint32_t*> pixels;
  Kokkos::View<float* [4], Kokkos::LayoutRight> graded;

  int work() const { return pixels.extent_int(0); }

  template <class Table>
  KOKKOS_FUNCTION void operator()(int i, const Table& cube) const {
    const std::uint32_t pixel = pixels(i);
    int corner = 0;
    float fraction[3];
    for (int channel = 0; channel < 3; ++channel) {
      const auto level = static_cast<int>(pixel >> 8 * channel & 255);
      corner = corner * edge + level / 16;
      fraction[channel] = static_cast<float>(level % 16) / 16;
    }
    Colour sum{};
    PERCH_UNROLL
    for (int vertex = 0; vertex < 8; ++vertex) {
      const int r = vertex / 4;
      const int g = vertex / 2 % 2;
      const int b = vertex % 2;
      const Colour colour = cube(corner + (r * edge + g) * edge + b);
      const float weight = (r == 1 ? fraction[0] : 1 - fraction[0]) * (g == 1 ? fraction[1] : 1 - fraction[1]) *
                           (b == 1 ? fraction[2] : 1 - fraction[2]);
      for (int channel = 0; channel < 4; ++channel) sum[channel] += weight * colour[channel];
    }
    *reinterpret_cast<Colour*>(&graded(i, 0)) = sum;
  }
};

void colour_cube(bool small) {
  const int count = small ? 3001 : 1 << 24;
  const ColourCube kernel{randomly_filled(Kokkos::View<std::uint32_t*>("pixels", count)),
                          decltype(ColourCube::graded)("graded", count)};
  const auto cube = tabulate<ColourCube>([](int i) {
    ColourCube::Colour colour;
    for (int channel = 0; channel < 4; ++channel) colour[channel] = static_cast<float>(random_unit(4 * i + channel));
    return colour;
  });
  compare("colour_cube", kernel, cube, kernel.graded);
}

}  // namespace bench
