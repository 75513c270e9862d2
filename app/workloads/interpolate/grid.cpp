#include "workloads/interpolate/grid.hpp"

#include <fmt/format.h>

#include <cmath>
#include <limits>

#include "arrays/memory.hpp"
#include "arrays/shape.hpp"
#include "workloads/search.hpp"

namespace perch::app {
namespace {

constexpr std::int64_t most_values = std::int64_t{1} << 30;
constexpr std::int64_t most_knots = std::int64_t{1} << 28;
constexpr std::int64_t default_points = std::int64_t{1} << 22;

/// Random numbers from -1 to 1, stretched over the range of each axis.
template <class T>
class PointsInGrid : public Array {
 public:
  PointsInGrid(ArrayPtr unit, std::vector<GridAxis> axes)
      : Array(unit->dtype(), unit->shape(), unit->origin()), unit_(std::move(unit)), axes_(std::move(axes)) {}

  void read(Span elements, void* out) const override {
    unit_->read(elements, out);
    for (std::int64_t i = 0; i < elements.count; ++i) {
      const GridAxis& axis = axes_[(elements.first + i) % axes_.size()];
      T& x = static_cast<T*>(out)[i];
      const double share = (x + 1) / 2;
      const double stretched = axis.logarithmic ? axis.least() * std::pow(axis.greatest() / axis.least(), share)
                                                : axis.least() + share * (axis.greatest() - axis.least());
      x = static_cast<T>(std::clamp(stretched, axis.least(), axis.greatest()));
    }
  }

 private:
  ArrayPtr unit_;
  std::vector<GridAxis> axes_;
};

std::vector<bool> logarithmic_axes(const Case& deck_case, std::int64_t count) {
  std::vector<bool> flags(count);
  const auto* given = deck_case.find<ArrayPtr>("log_axes");
  if (given == nullptr) return flags;
  const Operand listed(deck_case, "log_axes", *given);
  if (listed.size() > most_grid_axes) throw listed.error(listed.description() + ", but must list some of the axes");
  for (const std::int64_t axis : read_all<std::int64_t>(*listed.as(DType::int64).array())) {
    if (axis < 0 || axis >= count)
      throw listed.error(fmt::format("names axis {}, but the grid's axes are numbered from 0 to {}", axis, count - 1));
    flags[axis] = true;
  }
  return flags;
}

/// The knots of an even axis, rounded as perch::Axis::even documents.
template <class T>
std::vector<double> even_knots(T first, T last, std::int64_t count) {
  std::vector<double> knots(count, last);
  const T step = (last - first) / static_cast<T>(std::max<std::int64_t>(count - 1, 1));
  for (std::int64_t i = 0; i < std::max<std::int64_t>(count - 1, 1); ++i) {
    const volatile T offset = static_cast<T>(i) * step;
    knots[i] = static_cast<T>(first + offset);
  }
  return knots;
}

/// Checks an axis's knots, and rounds them to T.
template <class T>
void check_knots(const Case& deck_case, const std::string& key, GridAxis& axis) {
  std::vector<double>& knots = axis.knots;
  const std::vector<double> given = knots;
  const char* const wider = "give `values` the dtype float64";
  int direction = 0;
  for (std::size_t i = 0; i < knots.size(); ++i) {
    const auto refuse = [&](const std::string& cause) {
      throw deck_case.error(key, fmt::format("knot {} is {}, {}", i, given[i], cause));
    };
    if (!std::isfinite(given[i])) refuse("but knots must be finite");
    knots[i] = static_cast<T>(given[i]);
    if (!std::isfinite(static_cast<T>(knots[i] - knots[0])))
      refuse("which is too far from the first for the precision");
    if (axis.logarithmic && !(knots[i] > 0)) refuse("but the knots of an axis in `log_axes` must be positive");
    if (axis.logarithmic && i > 0 && !std::isnormal(static_cast<T>(knots[i] / knots[i - 1])))
      refuse("whose ratio to the knot before it is too large or too small for the precision");
    if (i == 0 || (given[i] == given[i - 1] && !axis.even)) continue;
    if (knots[i] == knots[i - 1])
      refuse(fmt::format("which {} cannot tell from the knot before it; {}", sizeof(T) == 4 ? "float" : "double",
                         sizeof(T) == 4 ? wider : "use fewer knots or a longer axis"));
    const int step = given[i] > given[i - 1] ? 1 : -1;
    if (step * direction < 0)
      refuse(fmt::format("but the knots before it {} to {}", direction > 0 ? "ascend" : "descend", given[i - 1]));
    direction = step;
  }
}

template <class T>
GridAxis read_axis(const Case& deck_case, const Operand& values, int number, bool logarithmic) {
  const std::string key = fmt::format("grid[{}]", number);
  const std::int64_t count = values.shape()[number];
  const auto entry = deck_case.settings.find(key);
  GridAxis axis{{}, false, logarithmic};
  if (entry != deck_case.settings.end() && std::holds_alternative<ArrayPtr>(entry->second.value)) {
    const Operand knots(deck_case, key, std::get<ArrayPtr>(entry->second.value));
    if (knots.shape().size() > 1) throw knots.error(knots.description() + ", but an axis is one list of knots");
    if (knots.size() != count) {
      throw knots.error(
          fmt::format("{}, but {}, with {} along axis {}", knots.description(), values.description(), count, number));
    }
    axis.knots = read_all<double>(*knots.as(DType::float64, Integers::exact).array());
  } else {
    const std::vector<double> ends = deck_case.value_or<NumberLists>(key, {{0, 1}}).front();
    const auto spacing = deck_case.value_or<std::string>(key + ".spacing", "");
    if (logarithmic && spacing.empty()) {
      throw deck_case.error(key,
                            "is in `log_axes`, so its knots may be even in the logarithm or in the number itself; add "
                            "`spacing: log` or `spacing: linear`");
    }
    axis.even = spacing != "log";
    if (!axis.even && !(ends[0] > 0 && ends[1] > 0)) throw deck_case.error(key, "`spacing: log` needs positive ends");
    if (count > 1 && ends[0] == ends[1]) throw deck_case.error(key, "`first` and `last` must differ");
    if (!std::isfinite(static_cast<T>(ends[1]) - static_cast<T>(ends[0])))
      throw deck_case.error(key, "`first` and `last` are too far apart for the precision");
    axis.knots = axis.even ? even_knots(static_cast<T>(ends[0]), static_cast<T>(ends[1]), count)
                           : even_knots(std::log10(ends[0]), std::log10(ends[1]), count);
    if (!axis.even) {
      for (double& knot : axis.knots) knot = std::pow(10.0, knot);
      axis.knots.back() = ends[1];
      axis.knots.front() = ends[0];
    }
  }
  check_knots<T>(deck_case, key, axis);
  return axis;
}

template <class T>
void read_function(const Case& deck_case, const Operand& given, std::int64_t rank, GridInputs& inputs) {
  const std::vector<bool> logarithmic = logarithmic_axes(deck_case, rank);
  for (int axis = 0; axis < rank; ++axis)
    inputs.axes.push_back(read_axis<T>(deck_case, given, axis, logarithmic[axis]));
  if (deck_case.settings.count("points") == 0) {
    inputs.points = {deck_case, "points", std::make_shared<PointsInGrid<T>>(inputs.points.array(), inputs.axes)};
  }
  const Operand values = given.as(inputs.points.dtype());
  inputs.values = allocate_host(values.array()->bytes(), "the values");
  read_parallel(*values.array(), {0, values.size()}, inputs.values.get());
  const auto* numbers = reinterpret_cast<const T*>(inputs.values.get());
  inputs.finite_values = !first_not_finite(numbers, values.size());
  if (!inputs.log_values) return;
  if (const auto bad = find_first(values.size(), [numbers](std::int64_t i) { return numbers[i] < 0; }))
    throw values.error_at(*bad, fmt::format("{}", numbers[*bad]), "`log_values` needs values that are not negative");
  inputs.finite_values = inputs.finite_values && std::count(numbers, numbers + values.size(), 0) == 0;
}

}  // namespace

GridInputs grid_inputs(const Case& deck_case, const Operand& values) {
  const Shape& shape = values.shape();
  const auto values_rank = static_cast<std::int64_t>(shape.size());
  if (deck_case.settings.count("grid") == 0 && !values.array()->is_generated()) {
    throw deck_case.error("grid",
                          fmt::format("this key is missing. {}, and only a .cube or .spi1d file or a Hald image "
                                      "needs no grid",
                                      values.description()));
  }
  if (deck_case.value_or<std::string>("method", "linear") != "linear")
    throw deck_case.error("method", "only a colour cube, which has no `grid`, can be tetrahedral");
  const auto rank = deck_case.value_or<std::int64_t>("grid", values_rank);
  if (rank < 1 || rank > most_grid_axes)
    throw deck_case.error("grid", fmt::format("has {} axes, but needs 1 to {}", rank, most_grid_axes));
  if (values_rank != rank && values_rank != rank + 1) {
    throw values.error(
        fmt::format("{}, but a grid of {} {} needs an extent for each, and may have one more for the quantities",
                    values.description(), rank, rank == 1 ? "axis" : "axes"));
  }
  if (values.size() == 0 || values.size() > most_values || *std::max_element(shape.begin(), shape.end()) > most_knots)
    throw values.error(values.description() + ", but must have from 1 to 2^30 values, and at most 2^28 along an axis");

  const DType own = values.dtype() == DType::float32 ? DType::float32 : DType::float64;
  const Operand points = given_or_random(deck_case, "points", own,
                                         rank == 1 ? Shape{default_points} : Shape{default_points, rank}, {"values"});
  Shape output_shape = points.shape();
  if (rank > 1 && (output_shape.empty() || output_shape.back() != rank)) {
    throw points.error(
        fmt::format("{}, but its last extent must be {}: a coordinate for each axis", points.description(), rank));
  }
  if (rank > 1) output_shape.pop_back();
  if (values_rank > rank) output_shape.push_back(shape.back());

  const DType precision = points.dtype() == DType::float32 ? own : DType::float64;
  checked_bytes(precision, output_shape, "the result");
  const std::int64_t quantities = values_rank > rank ? shape.back() : 1;
  const auto outside = deck_case.value_or<std::string>("outside", "error");
  GridInputs inputs{{},
                    {},
                    values.size() / quantities,
                    quantities,
                    true,
                    deck_case.value_or<std::string>("log_values", "false") == "true",
                    outside == "clamp"   ? OutsideRule::clamp
                    : outside == "error" ? OutsideRule::error
                                         : OutsideRule::extrapolate,
                    points.as(precision, Integers::exact),
                    output_shape};
  (inputs.in_double() ? read_function<double> : read_function<float>)(deck_case, values, rank, inputs);
  return inputs;
}

}  // namespace perch::app
