#pragma once

// The solver on raw arrays: the set-up, and an evaluation with its search for an order.

#include <algorithm>
#include <cmath>
#include <limits>

#include <perch/fmm/detail/solver/check.hpp>

namespace perch::fmm::detail {

/// The user's charges and dipoles. Either may be null.
template <class T>
struct Strengths {
  Strided<const T> charges = {};
  Strided<const T> dipoles = {};
};

/// The targets: other points, or `points.count` of the sources from `first_source` on.
template <class T>
struct TargetPoints {
  Positions<T> points;
  std::int64_t first_source = -1;
};

/// The reduction finds the largest |q|, or |p| over the working side. The loop copies the strengths into the tree in
/// that unit, so that no sum overflows.
template <class T>
struct PlaceStrengths {
  Strengths<T> given;
  TreeView<T> tree;
  Dipole<T>* dipoles;
  const T* unit;
  double length_factor;
  T least_unit = std::numeric_limits<T>::min();  ///< Keeps 1 / unit finite.

  KOKKOS_FUNCTION void operator()(std::int64_t i, T& largest) const {
    largest = max(largest, least_unit);
    if (given.charges.data != nullptr) largest = max(largest, abs(given.charges(i)));
    for (int axis = 0; axis < 3 && dipoles != nullptr; ++axis)
      largest = max(largest, static_cast<T>(abs(given.dipoles(i, axis)) * (length_factor / (1 << working_side_bits))));
  }

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    const int row = tree.user_rows[i];
    tree.particles[i].charge = given.charges.data != nullptr ? given.charges(row) / *unit : 0;
    if (dipoles == nullptr) return;
    const auto along = [&](int axis) { return static_cast<T>(given.dipoles(row, axis) * length_factor / *unit); };
    const T x = along(0), y = along(1), z = along(2);
    dipoles[i] = {{x, y, z}, sqrt(x * x + y * y + z * z)};
  }
};

template <class T>
struct ClearField {
  FieldOutput<T> output;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    output.potentials(i) = 0;
    for (int axis = 0; axis < 3 && output.gradients.data != nullptr; ++axis) output.gradients(i, axis) = 0;
  }
};

inline namespace PERCH_ISA {

template <class Space, class T>
class SolverImpl {
 public:
  explicit SolverImpl(const SolverOptions& options);

  void set_up(const Space& space, const Positions<T>& sources, const TargetPoints<T>& targets, const PeriodicBox& box);

  void evaluate(const Space& space, const Strengths<T>& strengths, FieldOutput<T> output, bool checked);

  std::int64_t sources() const { return source_count_; }
  std::int64_t targets() const { return target_count_; }
  const PeriodicBox& box() const { return box_; }
  const OrderSearch& search() const { return search_; }

 private:
  static constexpr const char* name = "perch::fmm::Solver";

  bool is_empty() const { return source_count_ == 0 || target_count_ == 0; }
  bool has_one_tree() const { return first_source_ == 0 && target_count_ == source_count_; }
  const Tree<Space, T>& target_tree() const { return has_one_tree() ? sources_ : targets_; }
  double leaf_points() const {
    return KernelParameters<Space>::leaf_points(likely_order(search_.tolerance()), is_host<Space>);
  }
  void make_lists(const Space& space);
  Softening<T> softening() const;

  OrderSearch search_;
  PeriodicBox box_;
  double softening_;
  double listed_separation_ = 0;  ///< The separation factor of the lists, or 0 if there are none.
  bool is_set_up_ = false;
  std::int64_t source_count_ = 0;
  std::int64_t target_count_ = 0;
  std::int64_t first_source_ = 0;  ///< As in TargetPoints.
  Scaling scaling_;
  Tree<Space, T> sources_, targets_;
  Interactions<Space, T> lists_;
  FarImages<Space, T> far_images_;
  Groups all_;
  GrowingArray<Space, Group> groups_{"points"};
  GrowingArray<Space, T> charge_unit_{"charges"};
  GrowingArray<Space, Dipole<T>> dipoles_{"dipoles"};
  Passes<Space, T> passes_;
  FieldCheck<Space, T> check_;
};

template <class Space, class T>
SolverImpl<Space, T>::SolverImpl(const SolverOptions& options)
    : search_(options.tolerance, sizeof(T) == 8), box_(options.box), softening_(options.softening) {}

template <class Space, class T>
void SolverImpl<Space, T>::set_up(const Space& space, const Positions<T>& sources, const TargetPoints<T>& targets,
                                  const PeriodicBox& box) {
  const Region region("perch::fmm::Solver::set_up");
  require(std::max(sources.count, targets.points.count) <= max_solver_points, name,
          "the limit is " + std::to_string(max_solver_points) + " sources, and as many targets");
  for (const std::string& reason :
       {box_unsupported_reason(box, sizeof(T) == 8), softening_unsupported_reason(softening_, box)})
    require(reason.empty(), name, reason);
  PointExtent source_extent = find_extent(space, sources, "source");
  const bool at_all_sources = targets.first_source == 0 && targets.points.count == sources.count;
  PointExtent target_extent = at_all_sources ? source_extent : find_extent(space, targets.points, "target");
  if (box.is_periodic()) source_extent = target_extent = extent_of_box(sizeof(T) == 8 ? box : rounded_to_float(box));
  Scaling scaling(source_extent, target_extent, softening_radius_factor * softening_);
  for (int axis = 0; axis < 3 && box.is_periodic(); ++axis) scaling.period[axis] = 2 * source_extent.high[axis];
  // Below this, the cube of the radius is no normal float.
  require(softening_ == 0 || softening_ * scaling.factor >= 0x1p-42, name,
          "the softening is below 1e-20 of the points' extent; give 0 for none");

  is_set_up_ = false;
  box_ = box;
  scaling_ = scaling;
  source_count_ = sources.count;
  target_count_ = targets.points.count;
  first_source_ = targets.first_source;
  listed_separation_ = 0;
  if (!is_empty()) {
    // For sources and targets with the same distribution, this gives the leaves of both trees the same side.
    const double leaf_size_ratio =
        std::clamp(std::sqrt(static_cast<double>(source_count_) / static_cast<double>(target_count_)), 0.25, 4.0);
    sources_.build(space, sources, source_extent, scaling_, static_cast<int>(leaf_points() * leaf_size_ratio));
    if (!has_one_tree())
      targets_.build(space, targets.points, target_extent, scaling_, static_cast<int>(leaf_points() / leaf_size_ratio));
    charge_unit_.reserve(space, 1);
    all_ = make_groups(space, target_tree(), groups_);
    make_lists(space);
  }
  is_set_up_ = true;
}

template <class Space, class T>
void SolverImpl<Space, T>::make_lists(const Space& space) {
  if (listed_separation_ == search_.separation_factor()) return;
  listed_separation_ = 0;
  const int order = likely_order(search_.tolerance());
  WalkRules rules{{},
                  KernelParameters<Space>::min_expanded_points(order, is_host<Space>),
                  KernelParameters<Space>::min_translated_pairs(order),
                  softening_radius_factor * softening_ * scaling_.factor};
  for (int band = 0; band < m2l_bands; ++band) rules.rates[band] = band_rates[band] * search_.separation_factor();
  RootImages<T> root;
  if (box_.is_periodic()) {
    rules.strict_points = static_cast<std::int64_t>(strict_leaves * leaf_points());
    // In float, more near images would add more rounding error than they take from the truncation error.
    const double factor = sizeof(T) == 8 ? search_.separation_factor() : 1;
    root = far_images_.divide(space, scaling_.sides(), strict_factor * band_rates[m2l_near] * factor);
  }
  lists_.build(space, target_tree(), sources_, rules, root);
  listed_separation_ = search_.separation_factor();
}

template <class Space, class T>
Softening<T> SolverImpl<Space, T>::softening() const {
  if (softening_ == 0) return {};
  const double radius = softening_radius_factor * softening_ * scaling_.factor;
  return {static_cast<T>(radius * radius), static_cast<T>(1 / radius), sources_.view().user_rows,
          target_tree().view().user_rows, static_cast<int>(first_source_)};
}

template <class Space, class T>
void SolverImpl<Space, T>::evaluate(const Space& space, const Strengths<T>& strengths, FieldOutput<T> output,
                                    bool checked) {
  require(is_set_up_, name, "its last move failed; move it again");
  const Region region("perch::fmm::Solver::evaluate");
  const char* label = "perch::fmm::Solver::charges";
  if (checked) search_.begin();
  if (is_empty()) {
    Kokkos::parallel_for(label, Range<Space>(space, 0, target_count_), ClearField<T>{output});
    if (!checked) return;
    search_.accepts({});
    return fence(space, label);
  }

  using Memory = typename Space::memory_space;
  T* const unit = charge_unit_.data();
  Dipole<T>* const dipoles = strengths.dipoles.data != nullptr ? dipoles_.reserve(space, source_count_) : nullptr;
  const PlaceStrengths<T> place{strengths, sources_.view(), dipoles, unit, scaling_.factor};
  Kokkos::parallel_reduce(label, Range<Space>(space, 0, source_count_), place,
                          Kokkos::Max<T, Memory>(Kokkos::View<T, Memory>(unit)));
  Kokkos::parallel_for(label, Range<Space>(space, 0, source_count_), place);
  output.user_rows = target_tree().view().user_rows;
  output.charge_unit = unit;
  output.length_factor = scaling_.factor;
  for (bool done = false; !done;) {
    make_lists(space);
    const Evaluation<Space, T> evaluation{sources_,
                                          target_tree(),
                                          all_,
                                          lists_,
                                          search_.order(),
                                          {sources_.view().particles, dipoles, softening()},
                                          box_.is_periodic() ? &far_images_ : nullptr};
    const TreeExpansions<T> expansions = passes_.run(space, evaluation, output);
    done = !checked || check_.passes(space, evaluation, expansions, output, search_);
  }
}

}  // namespace PERCH_ISA
}  // namespace perch::fmm::detail
