#pragma once

// The images of a periodic box that are too far for the tree walk. Their field is one dense M2L between the roots, and
// a quadratic term, which holds the neutralising background and the tin-foil boundary.

#include <perch/fmm/detail/solver/interactions.hpp>
#include <perch/fmm/detail/solver/pair_terms.hpp>

namespace perch::fmm::detail {

/// The sum of q |x - y|^2, as constant + linear . x + charge x^2.
struct QuadraticTerm {
  double constant;
  double linear[3];
  double charge;

  /// Adds `factor` times the sum to a potential and its gradient.
  PERCH_INLINE void add(double factor, const double (&x)[3], double (&field)[4]) const {
    field[0] += factor * constant;
    for (int axis = 0; axis < 3; ++axis) {
      field[0] += factor * (linear[axis] + charge * x[axis]) * x[axis];
      field[1 + axis] += factor * (linear[axis] + 2 * charge * x[axis]);
    }
  }
};

template <class T>
struct SumQuadraticTerm {
  using value_type = QuadraticTerm;
  PairSources<T> sources;

  KOKKOS_FUNCTION void init(QuadraticTerm& sum) const { sum = {}; }

  KOKKOS_FUNCTION void join(PERCH_JOINED QuadraticTerm& sum, const PERCH_JOINED QuadraticTerm& other) const {
    sum.constant = sum.constant + other.constant;
    for (int axis = 0; axis < 3; ++axis) sum.linear[axis] = sum.linear[axis] + other.linear[axis];
    sum.charge = sum.charge + other.charge;
  }

  KOKKOS_FUNCTION void operator()(std::int64_t i, QuadraticTerm& sum) const {
    const Particle<T> source = sources.particles[i];
    const double charge = source.charge;
    for (int axis = 0; axis < 3; ++axis) {
      const double y = source.at[axis];
      const double moment = sources.dipoles != nullptr ? sources.dipoles[i].moment[axis] : 0;
      sum.constant += (charge * y + 2 * moment) * y;
      sum.linear[axis] -= 2 * (charge * y + moment);
    }
    sum.charge += charge;
  }
};

/// The near and the far images of a net charge give constants of forty times its potential, which cancel. L2L would
/// round at that size, so each box's constant is taken out of its local expansion.
template <class T>
struct TakeConstants {
  Spheres<T> boxes;
  T* locals;
  int row_size;
  double* constants;

  KOKKOS_FUNCTION void operator()(std::int64_t box) const {
    constants[box] = locals[box * row_size] / double{boxes.unit(box)};
    locals[box * row_size] = 0;
  }
};

/// A warp computes one coefficient of the root's local expansion. Its constant, and the net charge, stay in double:
/// their rounding would shift all potentials alike, and so add up in the energy.
template <class T>
struct TranslateFarImages {
  SubWarp warp;
  const double* matrix;
  int slots;
  const T* multipole;
  QuadraticTerm* quadratic;
  TakeConstants<T> root;

  KOKKOS_FUNCTION void operator()(std::int64_t item) const {
    const std::int64_t row = warp.task(item);
    // In double the tree's sum is the better one: a long sum of equal charges is rounded the same way at each step.
    const double charge = sizeof(T) == 8 ? multipole[0] : quadratic->charge;
    double sum = 0;
    for (int slot = warp.lane(); slot < slots; slot += warp.size())
      sum += matrix[row * slots + slot] * (slot == 0 ? charge : multipole[slot]);
    sum = warp.sum(sum);
    if (warp.lane() > 0) return;
    if (row == 0) {
      root.constants[0] += sum / root.boxes.unit(0);
      if (sizeof(T) == 8) quadratic->charge = charge;
    } else {
      root.locals[row] += static_cast<T>(sum);
    }
  }
};

/// What the targets add to their expansions' field. Null in open space.
struct PeriodicTerms {
  const QuadraticTerm* quadratic = nullptr;
  double quadratic_factor = 0;        ///< 2 pi / 3 V.
  const double* constants = nullptr;  ///< Of each box. A target takes those of all boxes that hold it.
};

template <class Space, class T>
class FarImages {
 public:
  /// Divides the images by the convergence rate of their M2L, and returns the near ones. Fences if that changes them.
  RootImages<T> divide(const Space& space, const PeriodicBox::Sides& sides, double rate) {
    if (sides != sides_ || rate != rate_) {
      rate_ = matrix_order_ = 0;
      // Lengths in the root's radius, which is the unit of its expansions.
      const BoxBounds<T> bounds = bounds_of_box<T>(sides);
      for (int axis = 0; axis < 3; ++axis) {
        shape_[axis] = sides[axis] / bounds.radius;
        near_.list.half_sides[axis] = bounds.half_side[axis];
      }
      const std::vector<Image> images = near_images(shape_, rate);
      near_.list.images = images_.write(space, images);
      near_.count = static_cast<int>(images.size());
      sides_ = sides;
      rate_ = rate;
    }
    return near_;
  }

  /// Completes the local expansions before L2L. Fences for a new box or order.
  PeriodicTerms add(const Space& space, const PairSources<T>& sources, std::int64_t count,
                    const Tree<Space, T>& targets, int order, const T* multipoles, T* locals, int row_size) {
    const char* label = "perch::fmm::Solver::far_images";
    if (order != matrix_order_) {
      matrix_order_ = 0;
      matrix_.write(space, far_image_matrix(shape_, rate_, order));
      matrix_order_ = order;
    }
    using Sum = Kokkos::View<QuadraticTerm, typename Space::memory_space, Kokkos::MemoryTraits<Kokkos::Unmanaged>>;
    Kokkos::parallel_reduce(label, Range<Space>(space, 0, count), SumQuadraticTerm<T>{sources},
                            Sum(quadratic_.reserve(space, 1)));
    const TakeConstants<T> take{targets.view().spheres(), locals, row_size, constants_.reserve(space, targets.boxes())};
    Kokkos::parallel_for(label, Range<Space>(space, 0, targets.boxes()), take);
    const SubWarp warp = SubWarp::of<Space>(32);
    const int slots = coefficient_count(order);
    Kokkos::parallel_for(label, Range<Space>(space, 0, warp.items(slots)),
                         TranslateFarImages<T>{warp, matrix_.data(), slots, multipoles, quadratic_.data(), take});
    return {quadratic_.data(), 2 * M_PI / (3 * sides_[0] * sides_[1] * sides_[2]), constants_.data()};
  }

  const PeriodicBox::Sides& sides() const { return sides_; }
  const QuadraticTerm* quadratic() const { return quadratic_.data(); }

  /// That of the last evaluation, in the unit of PlaceStrengths. Fences.
  double net_charge(const Space& space) const { return quadratic_.read(space, 1)[0].charge; }

 private:
  PeriodicBox::Sides sides_ = {}, shape_ = {};
  double rate_ = 0;
  int matrix_order_ = 0;
  RootImages<T> near_;
  GrowingArray<Space, Image> images_{"images"};
  GrowingArray<Space, double> matrix_{"images"}, constants_{"images"};
  GrowingArray<Space, QuadraticTerm> quadratic_{"images"};
};

}  // namespace perch::fmm::detail
