#include "workloads/interpolate/reference.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>

namespace perch::app {
namespace {

/// A coordinate between two knots. `doubt` bounds the error of the weight, in units of the precision's epsilon.
struct Between {
  std::int64_t low = 0;
  std::int64_t high = 0;
  long double weight = 0;
  long double doubt = 0;
  int side = 0;  ///< -1 before the knots, and 1 after them. The weight may have rounded to 0 or 1.
};

Between find_between(const GridAxis& axis, double x, bool extrapolates) {
  const std::vector<double>& knots = axis.knots;
  const auto count = static_cast<std::int64_t>(knots.size());
  if (std::isnan(x)) return {0, 0, x};
  if (count == 1) return {};
  // Knots are counted in ascending order here, whichever way they are stored.
  const auto stored = [&](std::int64_t i) { return knots.back() < knots.front() ? count - 1 - i : i; };
  std::int64_t low = 0;
  for (std::int64_t high = count - 1; high - low > 1;) {
    const std::int64_t middle = (low + high) / 2;
    (knots[stored(middle)] <= x ? low : high) = middle;
  }
  const long double a = knots[stored(low)];
  const long double b = knots[stored(low + 1)];
  const bool clamps = !extrapolates || a == b;
  Between at{stored(low), stored(low + 1)};
  if (x == b || (x > b && clamps)) return {at.high, at.high};
  if (x == a || (x < a && clamps)) return {at.low, at.low};
  at.weight = axis.logarithmic ? std::log(x / a) / std::log(b / a) : (x - a) / (b - a);
  at.side = x < a ? -1 : x > b ? 1 : 0;
  at.doubt = 4;
  if (axis.logarithmic) at.doubt += 8 / std::log(b / a);
  at.doubt *= 1 + std::abs(at.weight);
  if (axis.even && !axis.logarithmic)
    at.doubt += (2 * std::max(-axis.least(), axis.greatest()) / (b - a) + 4 * static_cast<double>(count)) *
                (1 + std::abs(at.weight));
  return at;
}

/// Interpolates the corners of a cell, in which the last axis runs fastest. It overwrites them.
Expected blend(long double* corners, const Between* at, int axes, long double epsilon) {
  int count = 1 << axes;
  const auto [least, greatest] = std::minmax_element(corners, corners + count);
  long double scale = std::max(-*least, *greatest);
  long double spread = *greatest - *least;
  long double doubt = 0;
  for (int axis = axes - 1; axis >= 0; --axis) {
    const long double w = at[axis].weight;
    count /= 2;
    for (int i = 0; i < count; ++i) {
      const long double a = corners[2 * i];
      const long double b = corners[2 * i + 1];
      // Where a value is not finite, only the signs of the weights matter.
      const long double by_signs = (at[axis].side > 0 ? -a : a) + (at[axis].side < 0 ? -b : b) + 0 * w;
      corners[i] = std::isfinite(b - a) ? a + w * (b - a) : by_signs;
    }
    const long double growth = std::abs(1 - w) + std::abs(w);
    scale *= growth;
    spread *= growth;
    doubt += at[axis].doubt / growth;
  }
  return {corners[0], epsilon * ((2 + 2 * axes) * scale + doubt * spread), scale};
}

}  // namespace

template <class T>
void expect_on_grid(const GridInputs& inputs, const T* point, std::vector<Expected>& quantities) {
  constexpr long double epsilon = std::numeric_limits<T>::epsilon();
  const int axes = static_cast<int>(inputs.axes.size());
  std::array<Between, most_grid_axes> at;
  for (int a = 0; a < axes; ++a)
    at[a] = find_between(inputs.axes[a], point[a], inputs.outside == OutsideRule::extrapolate);
  std::array<std::int64_t, 1 << most_grid_axes> nodes{};
  for (int corner = 0; corner < 1 << axes; ++corner) {
    for (int a = 0; a < axes; ++a) {
      const bool high = (corner >> (axes - 1 - a) & 1) != 0;
      nodes[corner] =
          nodes[corner] * static_cast<std::int64_t>(inputs.axes[a].knots.size()) + (high ? at[a].high : at[a].low);
    }
  }
  quantities.resize(inputs.quantities);
  for (std::int64_t q = 0; q < inputs.quantities; ++q) {
    std::array<long double, 1 << most_grid_axes> corners{};
    for (int corner = 0; corner < 1 << axes; ++corner) {
      const long double value = reinterpret_cast<const T*>(inputs.values.get())[nodes[corner] * inputs.quantities + q];
      corners[corner] = inputs.log_values ? std::log(value) : value;
    }
    Expected& expected = quantities[q] = blend(corners.data(), at.data(), axes, epsilon);
    if (inputs.log_values) {
      const long double value = std::exp(expected.value);
      expected = {value, value == 0 ? 0 : value * std::expm1(expected.allowed + 4 * epsilon), value};
    }
    expected.allowed += (1 << axes) * std::numeric_limits<T>::denorm_min();
  }
}

template void expect_on_grid(const GridInputs&, const float*, std::vector<Expected>&);
template void expect_on_grid(const GridInputs&, const double*, std::vector<Expected>&);

std::array<Expected, 3> expect_colour(const ColourInputs& inputs, const std::array<long double, 3>& samples) {
  constexpr long double epsilon = std::numeric_limits<float>::epsilon();
  const GradeOptions& options = inputs.options;
  const std::int64_t size = options.size;
  std::array<Between, 3> at;  // Blue first, as in the cube's C order.
  for (int c = 0; c < 3; ++c) {
    const long double per_sample = (size - 1) / (static_cast<long double>(options.last[c]) - options.first[c]);
    const long double position = std::clamp<long double>((samples[c] - options.first[c]) * per_sample, 0, size - 1);
    const std::int64_t low = std::isnan(position) ? 0 : std::min(static_cast<std::int64_t>(position), size - 2);
    at[2 - c] = {low, low + 1, position - low, 2 * (position + std::abs(options.first[c]) * per_sample)};
  }
  std::array<Expected, 3> colour;
  for (int c = 0; c < 3; ++c) {
    const auto node = [&](std::int64_t number) -> long double { return inputs.nodes[4 * number + c]; };
    if (options.method == ColourMethod::curves) {
      std::array corners{node(at[2 - c].low), node(at[2 - c].high)};
      colour[c] = blend(corners.data(), &at[2 - c], 1, epsilon);
    } else {
      std::array<long double, 8> corners{};
      for (int corner = 0; corner < 8; ++corner)
        corners[corner] =
            node(((at[0].low + corner / 4) * size + at[1].low + corner / 2 % 2) * size + at[2].low + corner % 2);
      const std::array<long double, 8> cell = corners;
      colour[c] = blend(corners.data(), at.data(), 3, epsilon);
      if (options.method == ColourMethod::tetrahedral && !std::isnan(colour[c].value)) {
        std::array order{0, 1, 2};
        std::sort(order.begin(), order.end(), [&](int a, int b) { return at[a].weight > at[b].weight; });
        colour[c].value = cell[0];
        int corner = 0;
        for (const int axis : order) {
          colour[c].value += at[axis].weight * (cell[corner + (4 >> axis)] - cell[corner]);
          corner += 4 >> axis;
        }
      }
    }
    // Rounding may move a sample into the next cell, whose values differ from this one's.
    for (const Between& each : at) {
      if (std::min(each.weight, 1 - each.weight) <= epsilon * each.doubt)
        colour[c].allowed += epsilon * each.doubt * inputs.steepest;
    }
  }
  return colour;
}

}  // namespace perch::app
