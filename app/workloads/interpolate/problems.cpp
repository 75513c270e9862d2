#include "workloads/interpolate/problems.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <limits>

#include "workloads/interpolate/adapter.hpp"
#include "workloads/interpolate/reference.hpp"
#include "workloads/search.hpp"

namespace perch::app {
namespace {

/// What the two kinds of problem share: a unit is a row of the input, and a row of the output.
class RowProblem : public Problem {
 public:
  const WorkLayout& layout() const override { return layout_; }

  Slice slice(Span units) const override {
    return {{{units.first * columns_, units.count * columns_}}, {units.first * results_, units.count * results_}};
  }

 protected:
  RowProblem(const Operand& rows, std::int64_t columns, std::int64_t results, Shape output_shape)
      : columns_(columns), results_(results) {
    layout_.units = layout_.items = rows.size() / columns;
    layout_.inputs = {rows.array()};
    layout_.output_dtype = rows.dtype();
    layout_.output_shape = std::move(output_shape);
  }

  /// Adds one element of the output to `worst`, and returns whether it passed.
  template <class T>
  bool judge(T found, const Expected& expected, std::int64_t element, Mismatch& worst) const {
    if constexpr (std::is_floating_point_v<T>) {
      if (std::isnan(found) ? std::isnan(expected.value) : found == static_cast<T>(expected.value)) return true;
    }
    const long double off = std::abs(found - expected.value);
    worst.error = std::max(static_cast<double>(off == 0 ? 0 : off / expected.scale), worst.error);
    if (std::isfinite(off) && off <= expected.allowed) return true;
    worst.passed = false;
    worst.detail = fmt::format("the result at {} is {}, not {}", position_in(layout_.output_shape, element), +found,
                               static_cast<double>(expected.value));
    return false;
  }

  std::int64_t columns_;
  std::int64_t results_;
  WorkLayout layout_;
};

template <class T>
class GridProblem : public RowProblem {
 public:
  explicit GridProblem(GridInputs inputs)
      : RowProblem(inputs.points, static_cast<std::int64_t>(inputs.axes.size()), inputs.quantities,
                   inputs.output_shape),
        inputs_(std::move(inputs)) {
    constexpr std::int64_t cheap_corners = 2'000'000;
    layout_.table_bytes = inputs_.nodes * results_ * sizeof(T);
    layout_.item_name = "point";
    layout_.reference_units = std::max<std::int64_t>(1, cheap_corners / ((results_ + 2) << columns_));
  }

  Parameters parameters() const override {
    std::vector<std::string> axes;
    for (const GridAxis& axis : inputs_.axes) {
      axes.push_back(
          fmt::format("{} {}{}", axis.knots.size(), axis.even ? "even" : "uneven", axis.logarithmic ? " log" : ""));
    }
    return {{"precision", std::string(inputs_.in_double() ? "double" : "float")},
            {"knots", fmt::format("{}", fmt::join(axes, " x "))},
            {"quantities", results_},
            {"count", layout_.units},
            {"outside", std::string(std::array{"error", "clamp", "extrapolate"}.at(static_cast<int>(inputs_.outside)))},
            {"log_values", std::string(inputs_.log_values ? "true" : "false")}};
  }

  void check_inputs(const Chunk& host) const override {
    if (inputs_.outside == OutsideRule::clamp) return;
    const bool extrapolates = inputs_.outside == OutsideRule::extrapolate;
    const auto* points = static_cast<const T*>(host.inputs[0]);
    std::int64_t first = host.units.count * columns_;
    for (std::int64_t a = 0; a < columns_; ++a) {
      const GridAxis& axis = inputs_.axes[a];
      const auto [low, high] = extrapolates ? farthest(axis) : std::pair<T, T>(axis.least(), axis.greatest());
      const auto bad =
          find_first(host.units.count, [x = points + a, stride = columns_, from = low, to = high](std::int64_t i) {
            return x[i * stride] < from || x[i * stride] > to;
          });
      if (bad) first = std::min(first, *bad * columns_ + a);
    }
    if (first == host.units.count * columns_) return;
    const GridAxis& axis = inputs_.axes[first % columns_];
    throw inputs_.points.error_at(
        host.units.first * columns_ + first, fmt::format("{}", points[first]),
        extrapolates
            ? fmt::format("axis {} can be extrapolated only from {:.3g} to {:.3g}", first % columns_,
                          farthest(axis).first, farthest(axis).second)
            : fmt::format("axis {} runs from {} to {}. For points that are meant to lie beyond it, set `outside` "
                          "to clamp or extrapolate",
                          first % columns_, static_cast<T>(axis.knots.front()), static_cast<T>(axis.knots.back())));
  }

  void check_output(const Chunk& host) const override {
    if (!inputs_.finite_values) return;
    const auto* out = static_cast<const T*>(host.output);
    const auto bad = find_first(host.units.count * results_, [out](std::int64_t i) { return std::isinf(out[i]); });
    if (!bad) return;
    std::vector<Expected> expected;
    expect_on_grid(inputs_, static_cast<const T*>(host.inputs[0]) + *bad / results_ * columns_, expected);
    if (expected[*bad % results_].scale < std::numeric_limits<T>::max() / 2) return;  // The kernel is at fault.
    throw inputs_.points.error(fmt::format("the result at {} is too large for {}",
                                           position_in(layout_.output_shape, host.units.first * results_ + *bad),
                                           info(layout_.output_dtype).name));
  }

  Mismatch verify(const Chunk& host, Span sample) const override {
    Mismatch worst;
    std::vector<Expected> expected;
    for (std::int64_t unit = sample.first; unit < sample.end(); ++unit) {
      const std::int64_t row = unit - host.units.first;
      expect_on_grid(inputs_, static_cast<const T*>(host.inputs[0]) + row * columns_, expected);
      for (std::int64_t q = 0; q < results_; ++q) {
        if (!judge(static_cast<const T*>(host.output)[row * results_ + q], expected[q], unit * results_ + q, worst))
          return worst;
      }
    }
    return worst;
  }

  std::unique_ptr<Adapter> adapter() const override { return grid_adapter<T>(inputs_); }

 private:
  /// The coordinates up to which T can hold a weight, or a ratio to the end knot.
  static std::pair<T, T> farthest(const GridAxis& axis) {
    constexpr long double most = std::numeric_limits<T>::max();
    const auto limit = [&](auto knot, int sign) {
      const long double width = axis.knots.size() == 1 ? 0 : std::abs(knot[1] - knot[0]);
      const long double reach = width == 0         ? sign * most
                                : axis.logarithmic ? knot[0] * std::pow(most / 8, sign)
                                                   : knot[0] + sign * std::min(width, 1.0L) * most / 4;
      const long double lowest = axis.logarithmic ? std::numeric_limits<T>::denorm_min() : -most;
      return static_cast<T>(std::clamp(reach, lowest, most));
    };
    const int sign = axis.knots.back() < axis.knots.front() ? -1 : 1;
    return std::minmax({limit(axis.knots.begin(), -sign), limit(axis.knots.rbegin(), sign)});
  }

  GridInputs inputs_;
};

template <class Sample>
class ColourProblem : public RowProblem {
 public:
  explicit ColourProblem(ColourInputs inputs)
      : RowProblem(inputs.pixels, inputs.pixels.shape().back(), inputs.pixels.shape().back(), inputs.pixels.shape()),
        inputs_(std::move(inputs)) {
    layout_.deep_png = sizeof(Sample) == 2;
    layout_.table_bytes = static_cast<std::int64_t>(inputs_.nodes.size() / 4 * 3 * sizeof(float));
    layout_.item_name = "pixel";
    layout_.reference_units = 100'000;
  }

  Parameters parameters() const override {
    const int method = static_cast<int>(inputs_.options.method);
    return {{"method", std::string(std::array{"tetrahedral", "linear", "curves"}.at(method))},
            {"size", std::int64_t{inputs_.options.size}},
            {"sample_type", std::string(info(layout_.output_dtype).name)},
            {"channels", columns_},
            {"count", layout_.units}};
  }

  Mismatch verify(const Chunk& host, Span sample) const override {
    Mismatch worst;
    for (std::int64_t unit = sample.first; unit < sample.end(); ++unit) {
      const std::int64_t at = (unit - host.units.first) * columns_;
      const Sample* pixel = static_cast<const Sample*>(host.inputs[0]) + at;
      const std::array<Expected, 3> colour =
          expect_colour(inputs_, {1.0L * pixel[0], 1.0L * pixel[1], 1.0L * pixel[2]});
      for (int c = 0; c < columns_; ++c) {
        if (!judge(static_cast<const Sample*>(host.output)[at + c], c < 3 ? in_levels(colour[c]) : alpha(pixel[c]),
                   unit * columns_ + c, worst))
          return worst;
      }
    }
    return worst;
  }

  std::unique_ptr<Adapter> adapter() const override { return colour_adapter(inputs_); }

 private:
  static constexpr bool is_float = std::is_floating_point_v<Sample>;
  static constexpr long double white = is_float ? 1 : std::numeric_limits<Sample>::max();
  static constexpr long double epsilon = std::numeric_limits<float>::epsilon();

  static Expected in_levels(const Expected& colour) {
    if (is_float) return {colour.value, colour.allowed, std::max(colour.scale, white)};
    return {std::clamp(colour.value * white, 0.0L, white), 0.5L + white * (colour.allowed + 2 * epsilon), white};
  }

  Expected alpha(Sample given) const {
    const long double value = given * static_cast<long double>(inputs_.options.alpha_scale);
    return {value, (is_float ? 0 : 0.5L) + 2 * epsilon * std::abs(value), white};
  }

  ColourInputs inputs_;
};

}  // namespace

std::unique_ptr<Problem> grid_problem(GridInputs inputs) {
  if (inputs.in_double()) return std::make_unique<GridProblem<double>>(std::move(inputs));
  return std::make_unique<GridProblem<float>>(std::move(inputs));
}

std::unique_ptr<Problem> colour_problem(ColourInputs inputs) {
  const DType dtype = inputs.pixels.dtype();
  if (dtype == DType::uint8) return std::make_unique<ColourProblem<std::uint8_t>>(std::move(inputs));
  if (dtype == DType::uint16) return std::make_unique<ColourProblem<std::uint16_t>>(std::move(inputs));
  return std::make_unique<ColourProblem<float>>(std::move(inputs));
}

}  // namespace perch::app
