#pragma once

// The images of a periodic box that are too far for the tree walk. Their field is one dense M2L between the roots, and
// a quadratic term, which holds the neutralising background and the tin-foil boundary.

#include <perch/fmm/detail/solver/interactions.hpp>
#include <perch/fmm/detail/solver/pair_terms.hpp>

namespace perch::fmm::detail {

/// The potential (2 pi / 3 V) sum q |x - y|^2, as constant + linear . x + square x^2.
struct QuadraticTerm {
  double constant;
  double linear[3];
  double square;

  /// `field` is the potential and its gradient.
  PERCH_INLINE void add(const double (&x)[3], double (&field)[4]) const {
    field[0] += constant;
    for (int axis = 0; axis < 3; ++axis) {
      field[0] += (linear[axis] + square * x[axis]) * x[axis];
      field[1 + axis] += linear[axis] + 2 * square * x[axis];
    }
  }
};

template <class T>
struct SumQuadraticTerm {
  using value_type = QuadraticTerm;
  PairSources<T> sources;
  double factor;

  KOKKOS_FUNCTION void init(QuadraticTerm& sum) const { sum = {}; }

  KOKKOS_FUNCTION void join(PERCH_JOINED QuadraticTerm& sum, const PERCH_JOINED QuadraticTerm& other) const {
    sum.constant = sum.constant + other.constant;
    for (int axis = 0; axis < 3; ++axis) sum.linear[axis] = sum.linear[axis] + other.linear[axis];
    sum.square = sum.square + other.square;
  }

  KOKKOS_FUNCTION void operator()(std::int64_t i, QuadraticTerm& sum) const {
    const Particle<T> source = sources.particles[i];
    const double charge = factor * source.charge;
    for (int axis = 0; axis < 3; ++axis) {
      const double y = source.at[axis];
      const double moment = sources.dipoles != nullptr ? factor * sources.dipoles[i].moment[axis] : 0;
      sum.constant += (charge * y + 2 * moment) * y;
      sum.linear[axis] -= 2 * (charge * y + moment);
    }
    sum.square += charge;
  }
};

/// A warp computes one coefficient of the root's local expansion.
template <class T>
struct TranslateFarImages {
  SubWarp warp;
  const double* matrix;
  int slots;
  const T* multipole;
  T* local;

  KOKKOS_FUNCTION void operator()(std::int64_t item) const {
    const std::int64_t row = warp.task(item);
    double sum = 0;
    for (int slot = warp.lane(); slot < slots; slot += warp.size()) sum += matrix[row * slots + slot] * multipole[slot];
    sum = warp.sum(sum);
    if (warp.lane() == 0) local[row] += static_cast<T>(sum);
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

/// What the targets add to their expansions' field. Null in open space.
struct PeriodicTerms {
  const QuadraticTerm* quadratic = nullptr;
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
    const SubWarp warp = SubWarp::of<Space>(32);
    const int slots = coefficient_count(order);
    Kokkos::parallel_for(label, Range<Space>(space, 0, warp.items(slots)),
                         TranslateFarImages<T>{warp, matrix_.data(), slots, multipoles, locals});
    Kokkos::parallel_for(
        label, Range<Space>(space, 0, targets.boxes()),
        TakeConstants<T>{targets.view().spheres(), locals, row_size, constants_.reserve(space, targets.boxes())});
    using Sum = Kokkos::View<QuadraticTerm, typename Space::memory_space, Kokkos::MemoryTraits<Kokkos::Unmanaged>>;
    Kokkos::parallel_reduce(label, Range<Space>(space, 0, count), SumQuadraticTerm<T>{sources, quadratic_factor()},
                            Sum(quadratic_.reserve(space, 1)));
    return {quadratic_.data(), constants_.data()};
  }

  const PeriodicBox::Sides& sides() const { return sides_; }
  const QuadraticTerm* quadratic() const { return quadratic_.data(); }
  double quadratic_factor() const { return 2 * M_PI / (3 * sides_[0] * sides_[1] * sides_[2]); }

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
