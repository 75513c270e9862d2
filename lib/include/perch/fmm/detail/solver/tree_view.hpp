#pragma once

// A tree as kernels see it. Boxes are numbered by level, and a box's points are contiguous.

#include <cmath>

#include <perch/fmm/detail/particles/particle_kernels.hpp>
#include <perch/fmm/detail/solver/extent.hpp>

namespace perch::fmm::detail {

template <class T>
struct alignas(16) Particle {
  T at[3];
  union {
    T charge;
    int user_row;  ///< Its row in the user's arrays, while the tree is built.
  };
};

template <class T>
PERCH_INLINE Particle<T> particle_at(const Positions& positions, const Scaling& scaling, int row) {
  Particle<T> particle{};
  for (int axis = 0; axis < 3; ++axis)
    particle.at[axis] = static_cast<T>(scaling.wrapped(positions.at(row, axis), axis));
  particle.user_row = row;
  return particle;
}

/// The bounding box of some points, and a bounding sphere about its centre. The radius is the length unit of the box's
/// expansions, so it is kept above zero.
template <class T>
struct alignas(16) BoxBounds {
  T centre[3];
  T radius;
  T half_side[3];
  T unused;
};

template <class T>
BoxBounds<T> bounds_of_box(const PeriodicBox::Sides& sides) {
  const auto half = [](double length) { return static_cast<T>(length / 2); };
  return {{}, half(std::hypot(sides[0], sides[1], sides[2])), {half(sides[0]), half(sides[1]), half(sides[2])}, 0};
}

template <class T>
struct TreeView {
  Particle<T>* particles;
  int* user_rows;  ///< Each particle's row in the user's arrays.
  std::int64_t* first;
  std::int64_t* last;
  int* parent;
  int* first_child;  ///< A box's children end where the next one's begin.
  BoxBounds<T>* bounds;

  PERCH_INLINE bool is_leaf(int box) const { return first_child[box] == first_child[box + 1]; }
  PERCH_INLINE std::int64_t count(int box) const { return last[box] - first[box]; }

  PERCH_INLINE Points<T> points() const { return {{particles->at, 4}, {&particles->charge, 4}, first, last}; }
  PERCH_INLINE Spheres<T> spheres() const { return {{bounds->centre, 8}, {&bounds->radius, 8}}; }
};

/// The octant that a box was cut from.
struct Cell {
  double centre[3];
  double half_side;
  int level;
};

}  // namespace perch::fmm::detail
