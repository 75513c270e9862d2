#pragma once

// The solver on raw arrays: the set-up, and an evaluation with its search for an order.

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

#include <perch/fmm/detail/solver/all_pairs.hpp>
#include <perch/fmm/detail/solver/any_solver.hpp>
#include <perch/fmm/detail/solver/check.hpp>
#include <perch/fmm/detail/solver/copies.hpp>

namespace perch::fmm::detail {

inline namespace PERCH_ISA {

template <class Space, class T>
class SolverImpl final : public AnySolver<Space> {
  using Base = AnySolver<Space>;

 public:
  explicit SolverImpl(const SolverOptions& options);

  void set_up(const Space& space, const Positions& sources, const TargetPoints& targets,
              const PeriodicBox& box) override;

  std::unique_ptr<Base> evaluate(const Space& space, const Strengths& strengths, FieldOutput output,
                                 bool checked) override;

 private:
  using Base::options_;
  using Base::search_;
  using Base::source_count_;
  using Base::sums_directly_;
  using Base::target_count_;
  static constexpr const char* name = "perch::fmm::Solver";

  bool is_empty() const { return source_count_ == 0 || target_count_ == 0; }
  bool has_one_tree() const { return first_source_ == 0 && target_count_ == source_count_; }
  const Tree<Space, T>& target_tree() const { return has_one_tree() ? sources_ : targets_; }
  double leaf_points() const {
    return KernelParameters<Space>::leaf_points(likely_order(search_.tolerance()), is_host<Space>);
  }
  bool may_refit(const Space& space, const Positions& sources, const TargetPoints& targets, const Scaling& scaling);
  void make_lists(const Space& space);
  Softening<T> softening() const;
  bool needs_double(const Space& space) const;
  std::unique_ptr<Base> copy_in_double(const Space& space) const;

  double listed_separation_ = 0;  ///< The separation factor of the lists, or 0 if there are none.
  bool is_set_up_ = false;
  bool is_refitted_ = false;
  int moves_before_refit_ = 0;
  std::int64_t first_source_ = 0;  ///< As in TargetPoints.
  Scaling scaling_;
  Tree<Space, T> sources_, targets_;
  Interactions<Space, T> lists_;
  FarImages<Space, T> far_images_;
  Groups all_;
  GrowingArray<Space, Group> groups_{"points"};
  GrowingArray<Space, double> charge_unit_{"charges"};
  GrowingArray<Space, Dipole<T>> dipoles_{"dipoles"};
  Passes<Space, T> passes_;
  FieldCheck<Space, T> check_;
  AllPairs<Space, T> all_pairs_;
};

template <class Space, class T>
SolverImpl<Space, T>::SolverImpl(const SolverOptions& options) : Base(options, sizeof(T) == 8) {}

template <class Space, class T>
void SolverImpl<Space, T>::set_up(const Space& space, const Positions& sources, const TargetPoints& targets,
                                  const PeriodicBox& box) {
  const Region region("perch::fmm::Solver::set_up");
  require(std::max(sources.count, targets.points.count) <= max_solver_points, name,
          "the limit is " + std::to_string(max_solver_points) + " sources, and as many targets");
  for (const std::string& reason :
       {box_unsupported_reason(box, !sources.at.is_float), softening_unsupported_reason(options_.softening, box)})
    require(reason.empty(), name, reason);
  PointExtent source_extent = find_extent(space, sources, "source");
  const bool at_all_sources = targets.first_source == 0 && targets.points.count == sources.count;
  PointExtent target_extent = at_all_sources ? source_extent : find_extent(space, targets.points, "target");
  if (box.is_periodic())
    source_extent = target_extent = extent_of_box(sources.at.is_float ? rounded_to_float(box) : box);
  Scaling scaling(source_extent, target_extent, softening_radius_factor * options_.softening);
  for (int axis = 0; axis < 3 && box.is_periodic(); ++axis) scaling.period[axis] = 2 * source_extent.high[axis];
  // Below this, the cube of the radius is no normal float.
  require(options_.softening == 0 || options_.softening * scaling.factor >= 0x1p-42, name,
          "the softening is below 1e-20 of the points' extent; give 0 for none");

  const bool refits = may_refit(space, sources, targets, scaling);
  is_set_up_ = false;
  options_.box = box;
  scaling_ = scaling;
  source_count_ = sources.count;
  target_count_ = targets.points.count;
  first_source_ = targets.first_source;
  listed_separation_ = 0;
  const std::int64_t direct_points = options_.max_direct_points >= 0
                                         ? options_.max_direct_points
                                         : KernelParameters<Space>::max_direct_points(is_host<Space>);
  sums_directly_ = !box.is_periodic() && std::max(source_count_, target_count_) <= direct_points;
  charge_unit_.reserve(space, 1);
  if (sums_directly_) {
    sources_.load(space, sources, scaling_);
    if (!has_one_tree()) targets_.load(space, targets.points, scaling_);
  } else if (refits) {
    sources_.refit(space);
    if (!has_one_tree()) targets_.refit(space);
    make_lists(space);
  } else if (!is_empty()) {
    // For sources and targets with the same distribution, this gives the leaves of both trees the same side.
    const double leaf_size_ratio =
        std::clamp(std::sqrt(static_cast<double>(source_count_) / static_cast<double>(target_count_)), 0.25, 4.0);
    sources_.build(space, sources, source_extent, scaling_, static_cast<int>(leaf_points() * leaf_size_ratio));
    if (!has_one_tree())
      targets_.build(space, targets.points, target_extent, scaling_, static_cast<int>(leaf_points() / leaf_size_ratio));
    all_ = make_groups(space, target_tree(), groups_);
    make_lists(space);
  }
  fence(space, "perch::fmm::Solver::set_up");
  is_set_up_ = true;
}

/// In a box, some point nearly always crosses a face, so it is not tried there.
template <class Space, class T>
bool SolverImpl<Space, T>::may_refit(const Space& space, const Positions& sources, const TargetPoints& targets,
                                     const Scaling& scaling) {
  const bool was_refitted = std::exchange(is_refitted_, false);
  const bool has_tree = is_set_up_ && !is_empty() && !sums_directly_;
  const bool is_alike = sources.count == source_count_ && targets.points.count == target_count_ &&
                        targets.first_source == first_source_ && scaling == scaling_;
  if (!options_.refit || scaling.is_periodic() || !has_tree || !is_alike) return false;
  if (moves_before_refit_ > 0) {
    --moves_before_refit_;
    return false;
  }
  is_refitted_ = sources_.may_refit(space, sources, scaling) &&
                 (has_one_tree() || targets_.may_refit(space, targets.points, scaling));
  // If a new tree did not last for one move, the next ones will hardly do so.
  if (!is_refitted_ && !was_refitted) moves_before_refit_ = 7;
  return is_refitted_;
}

template <class Space, class T>
void SolverImpl<Space, T>::make_lists(const Space& space) {
  if (listed_separation_ == search_.separation_factor()) return;
  listed_separation_ = 0;
  const int order = likely_order(search_.tolerance());
  WalkRules<T> rules{{},
                     KernelParameters<Space>::min_expanded_points(order, is_host<Space>),
                     KernelParameters<Space>::min_translated_pairs(order),
                     static_cast<T>(softening_radius_factor * options_.softening * scaling_.factor)};
  for (int band = 0; band < m2l_bands; ++band)
    rules.rates[band] = static_cast<T>(band_rates[band] * search_.separation_factor());
  RootImages<T> root;
  if (options_.box.is_periodic()) {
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
  if (options_.softening == 0) return {};
  const double radius = softening_radius_factor * options_.softening * scaling_.factor;
  return {static_cast<T>(radius * radius), static_cast<T>(1 / radius), sources_.view().user_rows,
          target_tree().view().user_rows, static_cast<int>(first_source_)};
}

template <class Space, class T>
std::unique_ptr<AnySolver<Space>> SolverImpl<Space, T>::evaluate(const Space& space, const Strengths& strengths,
                                                                 FieldOutput output, bool checked) {
  require(is_set_up_, name, "its last move failed; move it again");
  const Region region("perch::fmm::Solver::evaluate");
  const char* label = "perch::fmm::Solver::charges";
  if (checked) search_.begin();
  if (is_empty()) {
    Kokkos::parallel_for(label, Range<Space>(space, 0, target_count_), ClearField{output});
    if (!checked) return nullptr;
    search_.settle({});
    fence(space, label);
    return nullptr;
  }

  using Memory = typename Space::memory_space;
  double* const unit = charge_unit_.data();
  Dipole<T>* const dipoles = strengths.dipoles.data != nullptr ? dipoles_.reserve(space, source_count_) : nullptr;
  const PlaceStrengths<T> place{strengths, sources_.view(), dipoles, unit, scaling_.factor};
  Kokkos::parallel_reduce(label, Range<Space>(space, 0, source_count_), place,
                          Kokkos::Max<double, Memory>(Kokkos::View<double, Memory>(unit)));
  Kokkos::parallel_for(label, Range<Space>(space, 0, source_count_), place);
  output.user_rows = target_tree().view().user_rows;
  output.charge_unit = unit;
  output.length_factor = scaling_.factor;
  const PairSources<T> placed{sources_.view().particles, dipoles, softening()};
  if (sums_directly_) {
    const DirectJob<T> job{placed,
                           source_count_,
                           target_tree().view().particles,
                           {nullptr, static_cast<int>(target_count_)},
                           1,
                           output.gradients.data != nullptr};
    all_pairs_.evaluate(space, job, output, checked ? &search_ : nullptr);
    return nullptr;
  }
  for (bool done = false; !done;) {
    make_lists(space);
    const Evaluation<Space, T> evaluation{sources_,
                                          target_tree(),
                                          all_,
                                          lists_,
                                          search_.order(),
                                          placed,
                                          options_.box.is_periodic() ? &far_images_ : nullptr};
    const TreeExpansions<T> expansions = passes_.run(space, evaluation, output);
    done = !checked || check_.passes(space, evaluation, expansions, output, search_);
    if (checked && needs_double(space)) return copy_in_double(space);
  }
  return nullptr;
}

/// The images of a net charge Q round a float's potentials at 2e-6 Q over the side, where N charges have a field of
/// about sqrt(N) / 2. Neighbours share that error, so it adds up in the energy even within the tolerance. Fences.
template <class Space, class T>
bool SolverImpl<Space, T>::needs_double(const Space& space) const {
  if (sizeof(T) == 8 || !options_.box.is_periodic()) return false;
  const double charge = std::abs(far_images_.net_charge(space));
  const double over_root = charge / std::sqrt(static_cast<double>(source_count_));
  const bool is_chance = over_root < 8;  // Random signs leave a net charge of about sqrt(N).
  return (!is_chance && 2e-6 * over_root > search_.tolerance() / 4) || (search_.limited_by_rounding() && charge > 0.5);
}

template <class Space, class T>
std::unique_ptr<AnySolver<Space>> SolverImpl<Space, T>::copy_in_double(const Space& space) const {
  GrowingArray<Space, float> sources{"points"}, targets{"points"};
  const auto restore = [&](const Tree<Space, T>& tree, GrowingArray<Space, float>& memory) {
    Kokkos::parallel_for(
        "perch::fmm::Solver::positions", Range<Space>(space, 0, tree.points()),
        RestorePositions<T>{tree.view(), {memory.reserve(space, 3 * tree.points()), true, 3}, scaling_.factor});
    return Positions{{memory.data(), true, 3}, tree.points()};
  };
  const Positions from = restore(sources_, sources);
  const Positions to = first_source_ < 0 ? restore(targets_, targets) : from.rows(first_source_, target_count_);
  auto copy = std::make_unique<SolverImpl<Space, double>>(options_);
  copy->set_up(space, from, {to, first_source_}, options_.box);
  return copy;
}

}  // namespace PERCH_ISA
}  // namespace perch::fmm::detail
