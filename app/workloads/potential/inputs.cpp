#include "workloads/potential/inputs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include <perch/fmm/options.hpp>

#include "arrays/blocks.hpp"
#include "arrays/generate.hpp"
#include "arrays/memory.hpp"

namespace perch::app {
namespace {

constexpr std::int64_t default_particles = 100'000;

class RandomCloud : public Array {
 public:
  RandomCloud(const std::string& distribution, std::int64_t count, std::uint64_t seed, const fmm::PeriodicBox& box)
      : Array(DType::float64, {count, 3}, generated_origin),
        in_cube_(distribution == "cube"),
        on_sphere_(distribution == "sphere"),
        seed_(seed),
        sides_(box.is_periodic() ? box.sides() : fmm::PeriodicBox::Sides{1, 1, 1}) {}

  void read(Span elements, void* out) const override {
    for (std::int64_t row = elements.first / 3; 3 * row < elements.end(); ++row) {
      const std::array<double, 3> at = point(row);
      for (std::int64_t i = std::max(3 * row, elements.first); i < std::min(3 * row + 3, elements.end()); ++i)
        static_cast<double*>(out)[i - elements.first] = at[i - 3 * row];
    }
  }

 private:
  std::array<double, 3> point(std::int64_t row) const {
    const auto fraction = [&](int i) {
      return (static_cast<double>(random_bits(seed_, 3 * row + i) >> 12) + 0.5) * 0x1p-52;
    };
    if (in_cube_) return {sides_[0] * fraction(0), sides_[1] * fraction(1), sides_[2] * fraction(2)};
    // Plummer's model has r^3 / (1 + r^2)^(3/2) of its mass within r.
    const double radius = on_sphere_ ? 1 : 1 / std::sqrt(std::expm1(-2 * std::log(fraction(0)) / 3));
    const double z = 2 * fraction(1) - 1;
    const double phi = 2 * std::acos(-1.0) * fraction(2);
    const double across = radius * std::sqrt(1 - z * z);
    return {across * std::cos(phi), across * std::sin(phi), radius * z};
  }

  bool in_cube_;
  bool on_sphere_;
  std::uint64_t seed_;
  fmm::PeriodicBox::Sides sides_;  ///< Of the cube.
};

Operand given_points(const Case& deck_case, const std::string& key) {
  Operand points(deck_case, key, *deck_case.find<ArrayPtr>(key));
  const Shape& shape = points.shape();
  if (shape != Shape{0} && shape != Shape{3} && (shape.size() != 2 || shape[1] != 3)) {
    const char* hint = "";
    if (shape.size() == 2 && shape[1] > 3) hint = "; in a text file, `columns` picks them";
    if (shape.size() == 2 && shape[0] == 3) hint = "; transpose it";
    throw points.error(
        fmt::format("{}, but must be [N, 3], with x, y and z in each row{}", points.description(), hint));
  }
  if (points.size() / 3 > fmm::max_solver_points)
    throw points.error(fmt::format("{}; the limit is {} points", points.description(), fmm::max_solver_points));
  return points;
}

fmm::PeriodicBox given_box(const Case& deck_case) {
  if (deck_case.settings.count("box") == 0) return {};
  const Operand box(deck_case, "box", *deck_case.find<ArrayPtr>("box"));
  if (box.size() != 1 && box.size() != 3) {
    throw box.error(
        fmt::format("{}, but must be one side, or the three sides of an orthorhombic box", box.description()));
  }
  fmm::PeriodicBox::Sides sides{};
  box.as(DType::float64).array()->read({0, box.size()}, sides.data());
  return box.size() == 1 ? fmm::PeriodicBox(sides[0]) : fmm::PeriodicBox(sides[0], sides[1], sides[2]);
}

/// The number of sources that the charges or the dipoles imply.
std::int64_t implied_count(const Case& deck_case) {
  const auto* charges = deck_case.find<ArrayPtr>("charges");
  if (charges != nullptr && !(*charges)->shape().empty()) return (*charges)->size();
  const auto* dipoles = deck_case.find<ArrayPtr>("dipoles");
  return dipoles != nullptr && (*dipoles)->shape().size() == 2 ? (*dipoles)->shape()[0] : default_particles;
}

/// The deck's positions or generated ones, in the case's precision.
Operand source_positions(const Case& deck_case, const fmm::PeriodicBox& box) {
  const auto precision = deck_case.value_or<std::string>("precision", "double");
  if (deck_case.settings.count("positions") == 0) {
    refuse_forgotten(deck_case, "positions", {"count", "precision", "distribution", "charges", "dipoles"});
    const ArrayPtr cloud = std::make_shared<RandomCloud>(deck_case.value_or<std::string>("distribution", "cube"),
                                                         deck_case.value_or("count", implied_count(deck_case)),
                                                         seed_for_key(deck_case.seed, "positions"), box);
    return Operand(deck_case, "positions", cloud).as(precision == "double" ? DType::float64 : DType::float32);
  }
  refuse_both(deck_case, "count", "positions");
  refuse_both(deck_case, "distribution", "positions");
  const Operand given = given_points(deck_case, "positions");
  const bool in_float = given.dtype() == DType::float32 || given.dtype() == DType::float16;
  if (deck_case.settings.count("precision") != 0 && (precision == "float") != in_float) {
    throw deck_case.error("precision", fmt::format("conflicts with `positions`: {}, which makes it {}",
                                                   given.description(), in_float ? "float" : "double"));
  }
  return given.as(in_float ? DType::float32 : DType::float64, Integers::exact);
}

Operand source_charges(const Case& deck_case, const Operand& positions) {
  if (deck_case.settings.count("charges") == 0 && deck_case.settings.count("dipoles") != 0)
    return {deck_case, "charges", make_array<double>(DType::float64, {}, {0}, generated_origin)};
  if (!positions.array()->is_generated()) refuse_forgotten(deck_case, "charges", {});
  const std::int64_t count = positions.size() / 3;
  const GeneratorSpec both_signs{
      Pattern::random, positions.dtype(), {count}, seed_for_key(deck_case.seed, "charges"), -1, 1};
  Operand charges(deck_case, "charges", deck_case.value_or("charges", generate(both_signs)));
  if (!charges.shape().empty() && charges.shape() != Shape{count} && charges.shape() != Shape{count, 1}) {
    throw charges.error(
        fmt::format("{}, but must be a number, or [{}]: one for each position", charges.description(), count));
  }
  return charges;
}

std::optional<Operand> source_dipoles(const Case& deck_case, const Operand& positions) {
  if (deck_case.settings.count("dipoles") == 0) return {};
  const Operand dipoles(deck_case, "dipoles", *deck_case.find<ArrayPtr>("dipoles"));
  const std::int64_t count = positions.size() / 3;
  if (dipoles.shape() != Shape{count, 3} && dipoles.shape() != Shape{3}) {
    throw dipoles.error(fmt::format("{}, but must be [{}, 3], with x, y and z for each position, or [3] for all",
                                    dipoles.description(), count));
  }
  return dipoles;
}

/// The targets need the positions' precision: a conversion could change which targets coincide with a source.
Operand given_targets(const Case& deck_case, const Operand& positions) {
  const Operand targets = given_points(deck_case, "targets");
  if (targets.dtype() == DType::float64 && positions.dtype() == DType::float32 && !targets.array()->is_generated() &&
      !positions.array()->is_generated()) {
    for_each_element<double>(*targets.array(), [&](double value, std::int64_t at) {
      if (std::isnan(value) || static_cast<float>(value) == value) return;
      throw targets.error_at(at, fmt::format("{}", value),
                             "the positions are floats, which would round it. Give `positions` `dtype: float64` to "
                             "compute in double, or `targets` `dtype: float32` to round them");
    });
  }
  return targets.as(positions.dtype(), Integers::exact);
}

}  // namespace

std::vector<Key> potential_keys() {
  const auto flag = [](const char* name, const char* help) {
    return Key{name,
               KeyKind::choice,
               help,
               {"false", "true"},
               {{"no", "false"}, {"yes", "true"}, {"off", "false"}, {"on", "true"}}};
  };
  return {
      array_key("positions", "Of the sources: [N, 3]; float32 or float64 sets the precision (default: generated)",
                DType::float64),
      array_key("charges", "[N], or a number for all (default: random, from -1 to 1; with dipoles, 0)", DType::float64),
      array_key("dipoles", "The sources' dipole moments: [N, 3], or [3] for all (default: none)", DType::float64),
      array_key("targets", "Where the potential is wanted: [M, 3] (default: at the sources)", DType::float64),
      array_key("box", "The sides of a periodic box: three, or one for a cube (default: open space)", DType::float64),
      {"softening", KeyKind::real,
       "The potential at the centre of a charge q is q / softening (default: 0, for points)"},
      {"tolerance", KeyKind::real, "Bounds the relative L2 error of the potentials (default: 1e-4)", {}, {}, 0, 1},
      flag("gradient", "Whether each potential is followed by its three derivatives (default: false)"),
      flag("rebuild", "Whether each pass sets the solver up again, as for particles that move (default: false)"),
      integer_key("count", "N, for generated positions (default: 100,000)", 0, fmm::max_solver_points),
      precision_key("Of generated positions (default: double)"),
      {"distribution", KeyKind::choice, "Of generated positions (default: cube)", {"cube", "sphere", "plummer"}}};
}

PotentialInputs potential_inputs(const Case& deck_case) {
  PotentialConfig config;
  fmm::SolverOptions& solver = config.solver;
  solver = {deck_case.value_or("tolerance", solver.tolerance), given_box(deck_case),
            deck_case.value_or("softening", 0.0)};
  const Operand positions = source_positions(deck_case, solver.box);
  config.in_double = positions.dtype() == DType::float64;
  config.gradient = deck_case.value_or<std::string>("gradient", "false") == "true";
  config.rebuild = deck_case.value_or<std::string>("rebuild", "false") == "true";
  config.solver.refit = false;  // The points of `rebuild` do not really move.
  config.targets_are_sources = deck_case.settings.count("targets") == 0;
  for (const auto& [key, reason] :
       {std::pair{"tolerance", fmm::tolerance_unsupported_reason(solver.tolerance, config.in_double)},
        {"box", fmm::box_unsupported_reason(solver.box, config.in_double)},
        {"softening", fmm::softening_unsupported_reason(solver.softening, solver.box)}}) {
    if (!reason.empty()) throw deck_case.error(key, reason);
  }
  if (!config.in_double) solver.box = fmm::rounded_to_float(solver.box);
  const Operand charges = source_charges(deck_case, positions);
  return {config,
          positions,
          charges.as(positions.dtype()),
          config.targets_are_sources ? positions : given_targets(deck_case, positions),
          charges,
          source_dipoles(deck_case, positions)};
}

}  // namespace perch::app
