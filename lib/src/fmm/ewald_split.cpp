// The window is w(s) = I0(c sqrt(1 - s^2)) for s = r / cutoff below 1. The long-range part of 1 / r is W(s) / r, where
// W is the integral of w with W(1) = 1. Its Fourier transform is 4 pi / k^2 times the window's, which is small from k =
// c / cutoff on.

#include <perch/fmm/detail/periodic_sums.hpp>

#include <algorithm>
#include <cmath>
#include <limits>

namespace perch::fmm::detail {
namespace {

/// W(s) / s, from the series of I0. Term k has the mean of (1 - s^2)^k from 0 to s.
long double long_range(long double c, long double square) {
  long double sum = 0, factor = 1, power = 1, mean = 1;
  for (int k = 1; factor > 1e-19L * sum; ++k) {
    sum += factor * mean;
    factor *= c * c / (4 * k * k);
    power *= 1 - square;
    mean = (power + 2 * k * mean) / (2 * k + 1);
  }
  return sum * c / std::sinh(c);
}

/// Interpolates at Chebyshev's nodes, in Newton's form, and expands that into powers.
void fit(double c, EwaldSplit::Screen& screen) {
  const int count = screen.degree + 1;
  std::vector<long double> nodes(count), differences(count), powers(count);
  for (int i = 0; i < count; ++i) {
    nodes[i] = std::cos(M_PI * (i + 0.5) / count);
    differences[i] = long_range(c, (nodes[i] + 1) / 2);
  }
  for (int step = 1; step < count; ++step) {
    for (int i = count - 1; i >= step; --i)
      differences[i] = (differences[i] - differences[i - 1]) / (nodes[i] - nodes[i - step]);
  }
  for (int i = count - 1; i >= 0; --i) {
    for (int k = count - 1; k >= 0; --k) powers[k] = (k > 0 ? powers[k - 1] : differences[i]) - nodes[i] * powers[k];
  }
  std::copy(powers.begin(), powers.end(), screen.coefficients);
}

/// The window's transform, which is 1 at 0.
double transform(double c, double k) {
  const double root = std::sqrt(std::abs(c * c - k * k));
  return (root == 0 ? 1 : (k < c ? std::sinh(root) : std::sin(root)) / root) * c / std::sinh(c);
}

/// A longer cutoff needs more copies of each pair, and a shorter one more waves.
void choose_cutoff(const PeriodicBox::Sides& sides, double c, EwaldSplit::Screen& screen) {
  constexpr double waves_per_copy = 1e5;  // In c^3 V / cutoff^3, at equal cost.
  const double shortest = *std::min_element(sides.begin(), sides.end());
  double least = std::numeric_limits<double>::infinity();
  for (int multiple = 1; multiple <= max_box_ratio; ++multiple) {
    const double cutoff = multiple * shortest / 2;
    int copies[3];
    double waves = 1;
    for (int axis = 0; axis < 3; ++axis) {
      copies[axis] = static_cast<int>(std::ceil(multiple * (shortest / sides[axis])));
      waves *= c * sides[axis] / cutoff;
    }
    const double cost = copies[0] * copies[1] * copies[2] + waves / waves_per_copy;
    if (cost >= least) continue;
    least = cost;
    screen.cutoff = cutoff;
    std::copy_n(copies, 3, screen.copies);
  }
}

}  // namespace

EwaldSplit::EwaldSplit(const PeriodicBox::Sides& sides, double accuracy) {
  // The error is about a fifth of the transform at the last wave, 2 c e^-c.
  const double digits = -std::log(std::min(5 * accuracy, 1e-3));
  const double c = digits + std::log(2 * digits + 6);
  choose_cutoff(sides, c, screen);
  screen.degree = std::min(static_cast<int>(0.64 * c + 1), max_degree);
  fit(c, screen);

  const double factor = 4 * M_PI / (sides[0] * sides[1] * sides[2]) * screen.cutoff * screen.cutoff;
  const auto wave_number = [&](int x, int y, int z) {
    return 2 * M_PI * screen.cutoff * std::hypot(x / sides[0], y / sides[1], z / sides[2]);
  };
  const auto weight = [&](int x, int y, int z) {
    const double k = wave_number(x, y, z);
    // The constant wave takes the short-range part's mean away.
    if (k == 0) return -factor * (1 / std::tanh(c) - 1 / c) / (2 * c);
    return (x > 0 ? 2 : 1) * (y > 0 ? 2 : 1) * (z > 0 ? 2 : 1) * factor * transform(c, k) / (k * k);
  };
  for (int x = 0; wave_number(x, 0, 0) < c; ++x) {
    for (int y = 0; wave_number(x, y, 0) < c; ++y) {
      for (int z = 0; wave_number(x, y, z) < c; z += WaveTile::size) {
        WaveTile& tile = waves.emplace_back(WaveTile{{x, y, z}, {}});
        for (int i = 0; i < WaveTile::size; ++i) tile.weights[i] = weight(x, y, z + i);
      }
    }
  }
}

}  // namespace perch::fmm::detail
