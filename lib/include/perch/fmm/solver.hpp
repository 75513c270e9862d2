#pragma once

// An adaptive fast multipole method for the potential of point charges. docs/fmm.md describes it.

#include <memory>

#include <perch/fmm/detail/solver/solver_impl.hpp>

namespace perch::fmm {

struct SolverOptions {
  double tolerance = 1e-4;  ///< Bounds the relative L2 error of the potentials, and 30 times it that of the gradients.
};

/// The tag that selects the Solver::evaluate without a check.
struct Unchecked {};
inline constexpr Unchecked unchecked;

inline namespace PERCH_ISA {

/// Computes at each target x the sum of q / |x - y| over the sources y at a distance above zero.
///
/// Positions and gradients are Views with a row of x, y and z for each point, and charges and potentials have rank 1.
/// Any layout will do. The solver keeps a copy of the positions, and serves one instance at a time.
template <class T, class Space = Kokkos::DefaultExecutionSpace>
class Solver {
  static_assert(std::is_same_v<T, float> || std::is_same_v<T, double>, "a perch::fmm::Solver is of float or double");

 public:
  /// The targets are the sources themselves. Fences. Throws Error for a position that is not finite or a tolerance out
  /// of range, and OutOfMemory.
  template <class Positions>
  Solver(const Space& space, const Positions& positions, const SolverOptions& options)
      : impl_(std::make_unique<SolverImpl>(options.tolerance)) {
    impl_->set_up(space, points(positions), nullptr);
  }

  template <class Sources, class Targets>
  Solver(const Space& space, const Sources& sources, const Targets& targets, const SolverOptions& options)
      : impl_(std::make_unique<SolverImpl>(options.tolerance)) {
    move(space, sources, targets);
  }

  /// Rebuilds the tree for any number of other positions, reusing the memory. Fences, and throws as above.
  template <class Positions>
  void move(const Space& space, const Positions& positions) {
    detail::require(!impl_->has_own_targets(), name, "it has separate targets, so move takes sources and targets");
    impl_->set_up(space, points(positions), nullptr);
  }

  template <class Sources, class Targets>
  void move(const Space& space, const Sources& sources, const Targets& targets) {
    const detail::Positions<T> evaluated = points(targets);
    impl_->set_up(space, points(sources), &evaluated);
  }

  /// Overwrites the potentials, checks a sample of them, and repeats at a higher order if they miss the tolerance.
  /// Later calls start from that order. Fences. Throws Error if no order meets the tolerance, and OutOfMemory.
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

  /// The order of the last evaluation; before the first, the one that it will start from.
  int order() const { return impl_->search().order(); }

  /// The relative error of the last checked evaluation: max(potentials', gradients' / 30). NaN if there was none, or if
  /// its field is not finite.
  double measured_error() const { return impl_->search().error(); }

  /// Whether that field may miss the tolerance because of rounding in T: its terms cancel, or it underflows.
  bool limited_by_rounding() const { return impl_->search().limited_by_rounding(); }

 private:
  using SolverImpl = detail::SolverImpl<Space, T>;
  static constexpr const char* name = "perch::fmm::Solver";

  template <class Number, int Rank, class View>
  static detail::Strided<Number> rows(const View& view, std::int64_t count, const char* needed) {
    static_assert(Kokkos::is_view<View>::value, "a perch::fmm::Solver takes Kokkos Views");
    static_assert(std::is_convertible_v<typename View::value_type*, Number*> && View::rank == Rank,
                  "a perch::fmm::Solver<T> takes Views of T: of rank 2 for positions and gradients, of rank 1 for "
                  "charges and potentials, and not const for what it writes");
    static_assert(Kokkos::SpaceAccessibility<Space, typename View::memory_space>::accessible,
                  "the execution space cannot access this View's memory");
    detail::require(Rank == 1 || view.extent(Rank - 1) == 3, name, "positions and gradients have rows of x, y and z");
    if (static_cast<std::int64_t>(view.extent(0)) != count) {
      detail::reject(name, std::string("there must be ") + needed + ": " + std::to_string(count) + ", not " +
                               std::to_string(view.extent(0)));
    }
    return {view.data(), static_cast<std::int64_t>(view.stride(0)), static_cast<std::int64_t>(view.stride(Rank - 1))};
  }

  template <class Charges, class Potentials>
  void run(const Space& space, bool checked, const Charges& charges, const Potentials& potentials,
           const detail::Strided<T>& gradients = {}) {
    impl_->evaluate(space, rows<const T, 1>(charges, sources(), "a charge for each source"),
                    {rows<T, 1>(potentials, targets(), "a potential for each target"), gradients}, checked);
  }

  template <class View>
  static detail::Positions<T> points(const View& view) {
    const auto count = static_cast<std::int64_t>(view.extent(0));
    return {rows<const T, 2>(view, count, ""), count};
  }

  std::unique_ptr<SolverImpl> impl_;
};

}  // namespace PERCH_ISA
}  // namespace perch::fmm
