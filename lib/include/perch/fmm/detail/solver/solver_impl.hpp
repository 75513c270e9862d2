#pragma once

// The solver on raw arrays: the set-up, and an evaluation with its search for an order.

#include <algorithm>
#include <cmath>
#include <limits>

#include <perch/fmm/detail/solver/check.hpp>

namespace perch::fmm::detail {

/// The reduction finds the largest |q|. The loop copies the charges into the tree in that unit, so that no sum
/// overflows.
template <class T>
struct PlaceCharges {
  Strided<const T> charges;
  TreeView<T> tree;
  const T* unit;
  T least_unit = std::numeric_limits<T>::min();  ///< Keeps 1 / unit finite.

  KOKKOS_FUNCTION void operator()(std::int64_t i, T& largest) const {
    largest = max(max(largest, least_unit), abs(charges(i)));
  }

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    tree.particles[i].charge = charges(tree.user_rows[i]) / *unit;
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
  explicit SolverImpl(double tolerance);

  /// Without `targets`, they are the sources.
  void set_up(const Space& space, const Positions<T>& sources, const Positions<T>* targets);

  void evaluate(const Space& space, const Strided<const T>& charges, FieldOutput<T> output, bool checked);

  std::int64_t sources() const { return source_count_; }
  std::int64_t targets() const { return target_count_; }
  bool has_own_targets() const { return has_own_targets_; }
  const OrderSearch& search() const { return search_; }

 private:
  bool is_empty() const { return source_count_ == 0 || target_count_ == 0; }
  const Tree<Space, T>& target_tree() const { return has_own_targets_ ? targets_ : sources_; }
  void make_lists(const Space& space);

  double tolerance_;
  OrderSearch search_;
  double listed_separation_ = 0;  ///< The separation factor of the lists, or 0 if there are none.
  bool is_set_up_ = false;
  bool has_own_targets_ = false;
  std::int64_t source_count_ = 0;
  std::int64_t target_count_ = 0;
  Scaling scaling_;
  Tree<Space, T> sources_, targets_;
  Interactions<Space, T> lists_;
  Groups all_;
  GrowingArray<Space, Group> groups_{"points"};
  GrowingArray<Space, T> charge_unit_{"charges"};
  Passes<Space, T> passes_;
  FieldCheck<Space, T> check_;
};

template <class Space, class T>
SolverImpl<Space, T>::SolverImpl(double tolerance) : tolerance_(tolerance), search_(tolerance, sizeof(T) == 8) {}

template <class Space, class T>
void SolverImpl<Space, T>::set_up(const Space& space, const Positions<T>& sources, const Positions<T>* targets) {
  const Region region("perch::fmm::Solver::set_up");
  const Positions<T>& evaluated = targets != nullptr ? *targets : sources;
  require(std::max(sources.count, evaluated.count) <= max_solver_points, "perch::fmm::Solver",
          "the limit is " + std::to_string(max_solver_points) + " sources, and as many targets");
  const PointExtent source_extent = find_extent(space, sources, "source");
  const PointExtent target_extent = targets != nullptr ? find_extent(space, *targets, "target") : source_extent;

  is_set_up_ = false;
  has_own_targets_ = targets != nullptr;
  source_count_ = sources.count;
  target_count_ = evaluated.count;
  listed_separation_ = 0;
  if (!is_empty()) {
    scaling_ = Scaling(source_extent, target_extent);
    // For sources and targets with the same distribution, this gives the leaves of both trees the same side.
    const double leaf_size_ratio =
        std::clamp(std::sqrt(static_cast<double>(source_count_) / static_cast<double>(target_count_)), 0.25, 4.0);
    const double leaf_points = KernelParameters<Space>::leaf_points(likely_order(tolerance_), is_host<Space>);
    sources_.build(space, sources, source_extent, scaling_, static_cast<int>(leaf_points * leaf_size_ratio));
    if (targets != nullptr)
      targets_.build(space, *targets, target_extent, scaling_, static_cast<int>(leaf_points / leaf_size_ratio));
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
  const int order = likely_order(tolerance_);
  WalkRules rules{{},
                  KernelParameters<Space>::min_expanded_points(order, is_host<Space>),
                  KernelParameters<Space>::min_translated_pairs(order)};
  for (int band = 0; band < m2l_bands; ++band) rules.rates[band] = band_rates[band] * search_.separation_factor();
  lists_.build(space, target_tree(), sources_, rules);
  listed_separation_ = search_.separation_factor();
}

template <class Space, class T>
void SolverImpl<Space, T>::evaluate(const Space& space, const Strided<const T>& charges, FieldOutput<T> output,
                                    bool checked) {
  require(is_set_up_, "perch::fmm::Solver", "its last move failed; move it again");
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
  const PlaceCharges<T> place{charges, sources_.view(), unit};
  Kokkos::parallel_reduce(label, Range<Space>(space, 0, source_count_), place,
                          Kokkos::Max<T, Memory>(Kokkos::View<T, Memory>(unit)));
  Kokkos::parallel_for(label, Range<Space>(space, 0, source_count_), place);
  output.user_rows = target_tree().view().user_rows;
  output.charge_unit = unit;
  output.length_factor = scaling_.factor;
  for (bool done = false; !done;) {
    make_lists(space);
    const Evaluation<Space, T> evaluation{sources_, target_tree(), all_, lists_, search_.order()};
    const TreeExpansions<T> expansions = passes_.run(space, evaluation, output);
    done = !checked || check_.passes(space, evaluation, expansions, output, search_);
  }
}

}  // namespace PERCH_ISA
}  // namespace perch::fmm::detail
