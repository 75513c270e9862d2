#pragma once

// An adaptive fast multipole method for the potential of charges and dipoles. docs/fmm.md describes it.

#include <memory>

#include <perch/fmm/detail/solver/solver_impl.hpp>

namespace perch::fmm {

/// Dipole moments p in place of charges: a View with a row of x, y and z for each source. Each adds
/// p . (x - y) / |x - y|^3.
template <class Moments>
struct Dipoles {
  Moments moments;
};

template <class Moments>
Dipoles(Moments) -> Dipoles<Moments>;

/// A charge and a dipole at each source.
template <class Charges, class Moments>
struct ChargesAndDipoles {
  Charges charges;
  Moments moments;
};

template <class Charges, class Moments>
ChargesAndDipoles(Charges, Moments) -> ChargesAndDipoles<Charges, Moments>;

/// As targets: the sources from `first` up to `last`, such as the share of an MPI rank.
struct SourceRange {
  std::int64_t first;
  std::int64_t last;
};

/// The tag that selects the Solver::evaluate without a check.
struct Unchecked {};
inline constexpr Unchecked unchecked;

inline namespace PERCH_ISA {

/// Computes at each target x the sum of q / |x - y| over the sources y at a distance above zero, in open space or over
/// all images of a periodic box.
///
/// Positions and gradients are Views with a row of x, y and z for each point, and charges and potentials have rank 1.
/// Any layout will do. The solver keeps a copy of the positions, and serves one instance at a time.
template <class T, class Space = Kokkos::DefaultExecutionSpace>
class Solver {
  static_assert(std::is_same_v<T, float> || std::is_same_v<T, double>, "a perch::fmm::Solver is of float or double");

 public:
  /// The targets are the sources themselves. Fences. Throws Error for a position that is not finite or an option out
  /// of range, and OutOfMemory.
  template <class Positions>
  Solver(const Space& space, const Positions& positions, const SolverOptions& options)
      : impl_(std::make_unique<detail::SolverImpl<Space, T>>(options)) {
    move(space, positions);
  }

  /// `targets` is a View of positions, or a SourceRange.
  template <class Sources, class Targets>
  Solver(const Space& space, const Sources& sources, const Targets& targets, const SolverOptions& options)
      : impl_(std::make_unique<detail::SolverImpl<Space, T>>(options)) {
    move(space, sources, targets);
  }

  /// Takes any number of other positions, and rebuilds or refits the tree in the same memory. Fences, and throws as
  /// above.
  template <class Positions>
  void move(const Space& space, const Positions& positions) {
    move(space, positions, impl_->box());
  }

  /// Also changes the box.
  template <class Positions>
  void move(const Space& space, const Positions& positions, const PeriodicBox& box) {
    detail::require(!has_own_targets_, name, "it has separate targets, so move takes sources and targets");
    const detail::Positions sources = points(positions);
    impl_->set_up(space, sources, {sources, 0}, box);
  }

  template <class Sources, class Targets, std::enable_if_t<!std::is_convertible_v<Targets, PeriodicBox>, int> = 0>
  void move(const Space& space, const Sources& sources, const Targets& targets) {
    move(space, sources, targets, impl_->box());
  }

  template <class Sources, class Targets>
  void move(const Space& space, const Sources& sources, const Targets& targets, const PeriodicBox& box) {
    impl_->set_up(space, points(sources), target_points(points(sources), targets), box);
    has_own_targets_ = true;
  }

  /// Overwrites the potentials, checks a sample of them, and repeats at a higher order if they miss the tolerance.
  /// Later calls start from that order. Fences. Throws Error if no order meets the tolerance, and OutOfMemory.
  /// In each form, `charges` may be Dipoles or ChargesAndDipoles.
  template <class Charges, class Potentials>
  void evaluate(const Space& space, const Charges& charges, const Potentials& potentials) {
    run(space, true, charges, potentials);
  }

  /// The force on a charge q at a target is -q times the gradient.
  template <class Charges, class Potentials, class Gradients>
  void evaluate(const Space& space, const Charges& charges, const Potentials& potentials, const Gradients& gradients) {
    run(space, true, charges, potentials, rows<T, 2>(gradients, targets(), "a gradient for each target"));
  }

  /// Keeps order() and checks nothing, so it is linear in the charges. It fences only to allocate, which the first
  /// evaluation after a set-up may have to.
  template <class Charges, class Potentials>
  void evaluate(Unchecked /*tag*/, const Space& space, const Charges& charges, const Potentials& potentials) {
    run(space, false, charges, potentials);
  }

  template <class Charges, class Potentials, class Gradients>
  void evaluate(Unchecked /*tag*/, const Space& space, const Charges& charges, const Potentials& potentials,
                const Gradients& gradients) {
    run(space, false, charges, potentials, rows<T, 2>(gradients, targets(), "a gradient for each target"));
  }

  std::int64_t sources() const { return impl_->sources(); }
  std::int64_t targets() const { return impl_->targets(); }

  /// The order of the last evaluation; before the first, the one that it will start from. 0 for direct sums.
  int order() const { return impl_->order(); }

  /// The relative error of the last checked evaluation: max(potentials', gradients' / 30). NaN if there was none, or if
  /// its field is not finite.
  double measured_error() const { return impl_->search().error(); }

  /// Whether that field may miss the tolerance because of rounding in T: its terms cancel, or it underflows.
  bool limited_by_rounding() const { return impl_->search().limited_by_rounding(); }

  /// A Solver<float> goes on in double once the net charge of a periodic box threatens its tolerance.
  bool works_in_double() const { return impl_->in_double(); }

 private:
  static constexpr const char* name = "perch::fmm::Solver";

  template <class Number, int Rank, class View>
  static auto rows(const View& view, std::int64_t count, const char* needed) {
    static_assert(Kokkos::is_view<View>::value, "a perch::fmm::Solver takes Kokkos Views");
    static_assert(std::is_convertible_v<typename View::value_type*, Number*> && View::rank == Rank,
                  "a perch::fmm::Solver<T> takes Views of T: of rank 2 for positions, dipoles and gradients, of "
                  "rank 1 for charges and potentials, and not const for what it writes");
    static_assert(Kokkos::SpaceAccessibility<Space, typename View::memory_space>::accessible,
                  "the execution space cannot access this View's memory");
    detail::require(Rank == 1 || view.extent(Rank - 1) == 3, name,
                    "positions, dipoles and gradients have rows of x, y and z");
    if (static_cast<std::int64_t>(view.extent(0)) != count) {
      detail::reject(name, std::string("there must be ") + needed + ": " + std::to_string(count) + ", not " +
                               std::to_string(view.extent(0)));
    }
    return detail::UserArray<std::conditional_t<std::is_const_v<Number>, const void, void>>{
        view.data(), sizeof(T) == 4, static_cast<std::int64_t>(view.stride(0)),
        static_cast<std::int64_t>(view.stride(Rank - 1))};
  }

  template <class Charges, class Potentials>
  void run(const Space& space, bool checked, const Charges& charges, const Potentials& potentials,
           const detail::UserArray<void>& gradients = {}) {
    const detail::FieldOutput output{rows<T, 1>(potentials, targets(), "a potential for each target"), gradients};
    while (auto successor = impl_->evaluate(space, strengths(charges), output, checked)) impl_ = std::move(successor);
  }

  template <class Charges>
  detail::Strengths strengths(const Charges& charges) const {
    return {rows<const T, 1>(charges, sources(), "a charge for each source")};
  }

  template <class Moments>
  detail::Strengths strengths(const Dipoles<Moments>& given) const {
    return {{}, rows<const T, 2>(given.moments, sources(), "a dipole for each source")};
  }

  template <class Charges, class Moments>
  detail::Strengths strengths(const ChargesAndDipoles<Charges, Moments>& given) const {
    return {strengths(given.charges).charges, strengths(Dipoles<Moments>{given.moments}).dipoles};
  }

  template <class View>
  static detail::TargetPoints target_points(const detail::Positions& /*sources*/, const View& view) {
    return {points(view)};
  }

  static detail::TargetPoints target_points(const detail::Positions& sources, const SourceRange& range) {
    if (range.first < 0 || range.first > range.last || range.last > sources.count) {
      detail::reject(name, "the targets from " + std::to_string(range.first) + " up to " + std::to_string(range.last) +
                               " are no range of the " + std::to_string(sources.count) + " sources");
    }
    return {sources.rows(range.first, range.last - range.first), range.first};
  }

  template <class View>
  static detail::Positions points(const View& view) {
    const auto count = static_cast<std::int64_t>(view.extent(0));
    return {rows<const T, 2>(view, count, ""), count};
  }

  std::unique_ptr<detail::AnySolver<Space>> impl_;
  bool has_own_targets_ = false;
};

}  // namespace PERCH_ISA
}  // namespace perch::fmm
