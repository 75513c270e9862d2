#include "workloads/workloads.hpp"

#include "workloads/interpolate/problems.hpp"
#include "workloads/placements.hpp"

namespace perch::app {
namespace {

class InterpolateWorkload : public Workload {
 public:
  std::string name() const override { return "interpolate"; }
  std::string summary() const override { return "Evaluates a function on a grid at points, or grades an image"; }

  std::vector<Key> keys() const override {
    return {
        {"grid", KeyKind::grid, "One to four axes (a colour table needs none)"},
        array_key("values",
                  "[K1, .., Kd], or with a last axis of quantities; or a colour table: a .cube or .spi1d file, or a "
                  "Hald image (default: 2,048 random)",
                  DType::float32),
        array_key("points", "[.., d]; for one axis, any shape; for a colour table, an image (default: 2^22 random)",
                  DType::float32),
        {"outside",
         KeyKind::choice,
         "What becomes of a point beyond the grid (default: error)",
         {"error", "clamp", "extrapolate"},
         {{"clip", "clamp"}, {"raise", "error"}}},
        array_key("log_axes", "The axes, numbered from 0, that are interpolated in the logarithm", DType::int64),
        {"log_values", KeyKind::choice, "Whether the logarithms of the values are interpolated", {"false", "true"}},
        {"method",
         KeyKind::choice,
         "How a colour cube is interpolated (default: tetrahedral; anything else is linear)",
         {"linear", "tetrahedral"},
         {{"trilinear", "linear"}}}};
  }

  std::vector<VariantAxis> axes() const override {
    VariantAxis team = team_axis();
    team.values.insert(team.values.end(), global_team_shapes.begin(), global_team_shapes.end());
    VariantAxis layout{"layout", "How the values are stored", {ValueLayout::automatic}, {}, true};
    layout.values.insert(layout.values.end(), value_layouts.begin(), value_layouts.end());
    layout.values.emplace_back(baked_layout);
    return {placement_axis(),
            team,
            layout,
            {"search", "How uneven knots are searched", {KnotSearch::guide, KnotSearch::bisection}, {}, true}};
  }

  std::unique_ptr<Problem> prepare(const Case& deck_case) const override {
    const Operand values = given_or_random(deck_case, "values", DType::float32, {2048}, {"points"});
    if (is_colour_table(deck_case, values)) return colour_problem(colour_inputs(deck_case, values));
    return grid_problem(grid_inputs(deck_case, values));
  }

  /// Without a grid, images are photos and colour tables.
  std::optional<Palette> palette(const Case& deck_case, const std::string& /*key*/) const override {
    return deck_case.settings.count("grid") == 0 ? std::optional(Palette::colours) : std::nullopt;
  }
};

}  // namespace

const Workload& interpolate_workload() {
  static const InterpolateWorkload workload;
  return workload;
}

}  // namespace perch::app
