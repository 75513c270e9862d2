#pragma once

// Kernels between points and expansions, vectorised over points. They factor r^n Y_n^m as D_m G_n^m, where D_m is a
// multiple of (x + iy)^m and G_n^m is a real polynomial in z and r^2. `steps` is the table of HarmonicStep, indexed by
// half_slot_of.

#include <perch/fmm/boxes.hpp>
#include <perch/fmm/detail/backend/inverse_root.hpp>
#include <perch/fmm/detail/backend/sub_warp.hpp>
#include <perch/launch/traits.hpp>

namespace perch::fmm::detail {

/// Cell c has the points from first[c] up to last[c].
template <class T>
struct Points {
  Strided<const T> position = {};
  Strided<const T> charge = {};
  const std::int64_t* first = nullptr;
  const std::int64_t* last = nullptr;
  Strided<const T> dipole = {};
};

/// C(n, m) + conj C(n, -m) for m > 0, and C(n, 0) for m = 0. The potential is then the real part of a sum over m >= 0.
template <class T>
PERCH_INLINE Complex<T> paired_coefficient(const T* row, int n, int m) {
  return m == 0 ? Complex<T>{row[slot_of(n, 0)], 0} : Complex<T>{2 * row[slot_of(n, m)], 2 * row[slot_of(n, -m)]};
}

template <class T>
PERCH_INLINE Complex<T> paired_coefficient(const Kokkos::complex<T>* row, int n, int m) {
  const Kokkos::complex<T> up = row[slot_of(n, m)];
  const Kokkos::complex<T> down = m == 0 ? Kokkos::complex<T>() : row[slot_of(n, -m)];
  return {up.real() + down.real(), up.imag() - down.imag()};
}

/// Adds to or replaces C(n, m), m >= 0, of real charges.
template <class T>
PERCH_INLINE void put_coefficient(T* row, int n, int m, const Complex<T>& value, bool add) {
  if (m > 0) row[slot_of(n, -m)] = value.im + (add ? row[slot_of(n, -m)] : 0);
  row[slot_of(n, m)] = value.re + (add ? row[slot_of(n, m)] : 0);
}

template <class T>
PERCH_INLINE void put_coefficient(Kokkos::complex<T>* row, int n, int m, const Complex<T>& value, bool add) {
  const auto put = [&](Kokkos::complex<T>& to, T im) {
    to = Kokkos::complex<T>(value.re + (add ? to.real() : 0), im + (add ? to.imag() : 0));
  };
  if (m > 0) put(row[slot_of(n, -m)], -value.im);
  put(row[slot_of(n, m)], value.im);
}

inline namespace PERCH_ISA {

template <class Space, class T>
struct PointLanes {
  using Of = LanesOf<Space, T>;
  using Lanes = typename Of::Type;
  Lanes x;
  Lanes y;
  Lanes z;

  /// Loads a vector of points from `first` on. Lanes from `last` on repeat the point last - 1.
  PERCH_INLINE static PointLanes load(const Strided<const T>& position, std::int64_t first, std::int64_t last) {
    const auto axis = [&](int i) {
      return Of::from([&](int lane) { return position(min(first + lane, last - 1), i); });
    };
    return {axis(0), axis(1), axis(2)};
  }

  PERCH_INLINE static PointLanes all(const T (&at)[3]) { return {Of::all(at[0]), Of::all(at[1]), Of::all(at[2])}; }

  /// Relative to the centre of a box, or of its periodic image.
  PERCH_INLINE PointLanes from(const Spheres<T>& boxes, std::int64_t box, const HalfShift<T>& half = {}) const {
    const auto centre = [&](int axis) { return boxes.centre(box, axis) + half.along[axis]; };
    return *this - all(half.along) - all({centre(0), centre(1), centre(2)});
  }

  template <class Factor>
  PERCH_INLINE PointLanes operator*(const Factor& factor) const {
    return {x * factor, y * factor, z * factor};
  }

  PERCH_INLINE PointLanes operator+(const PointLanes& b) const { return {x + b.x, y + b.y, z + b.z}; }
  PERCH_INLINE PointLanes operator-(const PointLanes& b) const { return {x - b.x, y - b.y, z - b.z}; }
  PERCH_INLINE Lanes dot(const PointLanes& b) const { return x * b.x + y * b.y + z * b.z; }

  /// Computed in double, since the square of a float may overflow or underflow.
  PERCH_INLINE Lanes inverse_length() const {
    return Of::from([&](int lane) {
      const double a = x[lane];
      const double b = y[lane];
      const double c = z[lane];
      return static_cast<T>(inverse_root(a * a + b * b + c * c));
    });
  }
};

template <class Space, class T>
struct FieldLanes {
  typename LanesOf<Space, T>::Type potential;
  PointLanes<Space, T> gradient;
};

/// The real part of the sum of C_n^m r^n Y_n^m at v, and its gradient if that is asked for.
template <bool Gradient, class Space, class T, class Row, class Steps>
PERCH_INLINE FieldLanes<Space, T> harmonic_sum(const PointLanes<Space, T>& v, const Row* row, int order,
                                               const Steps& steps) {
  using Of = LanesOf<Space, T>;
  using Lanes = typename Of::Type;
  const Lanes square = v.dot(v);
  const auto real_part = [](const Complex<Lanes>& a, const Complex<Lanes>& b) { return a.re * b.re - a.im * b.im; };
  const auto add = [](Complex<Lanes>& sum, const Lanes& g, const Complex<T>& c) {
    sum = {g * c.re + sum.re, g * c.im + sum.im};
  };
  FieldLanes<Space, T> field{};
  Lanes by_square{};  // The derivative by r^2.
  Complex<Lanes> diagonal{Of::all(1), Lanes{}};
  Complex<Lanes> slope{};  // The derivative of D_m by x + iy.
  for (int m = 0; m <= order; ++m) {
    if (m > 0) {
      const T rise = steps[half_slot_of(m, m)].rise;
      slope = {diagonal.re * (rise * static_cast<T>(m)), diagonal.im * (rise * static_cast<T>(m))};
      diagonal = diagonal * Complex<Lanes>{v.x * rise, v.y * rise};
    }
    // G, its derivatives by z and by r^2, and the sums of each over n.
    const Complex<T> first = paired_coefficient(row, m, m);
    Complex<Lanes> sum{Of::all(first.re), Of::all(first.im)}, sum_z{}, sum_square{};
    Lanes g = Of::all(1), g_z{}, g_square{};
    Lanes before{}, before_z{}, before_square{};
    for (int n = m + 1, at = half_slot_of(n, m); n <= order; ++n, at += n) {
      const HarmonicStep<T> step = steps[at];
      const Complex<T> c = paired_coefficient(row, n, m);
      const Lanes rise = v.z * step.rise;
      const Lanes fall = square * step.fall;
      if constexpr (Gradient) {
        const Lanes next_z = rise * g_z + (g * step.rise - fall * before_z);
        const Lanes next_square = rise * g_square - (before * step.fall + fall * before_square);
        before_z = g_z;
        before_square = g_square;
        add(sum_z, g_z = next_z, c);
        add(sum_square, g_square = next_square, c);
      }
      const Lanes next = rise * g - fall * before;
      before = g;
      add(sum, g = next, c);
    }
    field.potential = field.potential + real_part(diagonal, sum);
    if constexpr (Gradient) {
      const Complex<Lanes> across = slope * sum;
      field.gradient =
          field.gradient + PointLanes<Space, T>{across.re, Lanes{} - across.im, real_part(diagonal, sum_z)};
      by_square = by_square + real_part(diagonal, sum_square);
    }
  }
  if constexpr (Gradient) field.gradient = field.gradient + v * (by_square * T{2});
  return field;
}

/// Adds the field of a multipole or local expansion at some offsets from its centre.
template <bool Gradient, class Space, class T, class Row, class Steps>
PERCH_INLINE void add_expansion(FieldLanes<Space, T>& field, const PointLanes<Space, T>& offset, T unit, bool multipole,
                                const Row* row, int order, const Steps& steps) {
  using Of = LanesOf<Space, T>;
  // Kelvin's inversion: a multipole expansion at v is the harmonic sum at v / |v|^2, divided by |v|.
  const auto inverse = multipole ? offset.inverse_length() : Of::all(1 / unit);
  const PointLanes<Space, T> scaled = offset * inverse;
  const auto unit_over_distance = multipole ? inverse * unit : Of::all(1);
  FieldLanes<Space, T> own = harmonic_sum<Gradient>(scaled * unit_over_distance, row, order, steps);
  field.potential = own.potential * inverse + field.potential;
  if constexpr (Gradient) {
    if (multipole) {
      const auto along = own.gradient.dot(scaled) * unit_over_distance * T{-2} - own.potential;
      own.gradient = own.gradient * unit_over_distance + scaled * along;
    }
    field.gradient = own.gradient * inverse * inverse + field.gradient;
  }
}

/// P2M sets each box's expansion from the cells in its list, and P2L adds to it.
template <class T, class Row>
struct FormJob {
  Points<T> points;
  Spheres<T> boxes;
  ListRanges lists;
  Row* out;
  std::int64_t count;
  int order;
  bool local;
  int row_size = (order + 1) * (order + 1);
  ListImages<T> images = {};
};

/// The highest order at which all of an expansion's sums fit in a GPU thread's registers.
inline constexpr int max_unrolled_order = 8;

/// P2M and P2L for orders below `MaxLength`. On a GPU a sub-warp divides a box's points, and above max_unrolled_order a
/// task sums one m at a time. A dipole adds the derivative of a charge's terms along its moment.
template <class Space, class T, class Row, int MaxLength, bool Dipoles = false>
struct FormExpansions {
  using Of = LanesOf<Space, T>;
  using Lanes = typename Of::Type;
  static constexpr bool all_columns = is_host<Space> || MaxLength <= max_unrolled_order + 1;
  static constexpr int columns = all_columns ? MaxLength : 1;
  static constexpr int boxes_per_warp = all_columns ? 16 : 8;  ///< In P2M. They all work on the same m.

  FormJob<T, Row> job;

  /// P2L gives a box a whole warp, since a few boxes have long lists and most have none.
  PERCH_INLINE SubWarp sub_warp() const { return SubWarp::of<Space>(job.local ? 32 : 32 / boxes_per_warp); }
  PERCH_INLINE int tasks_of_box() const { return all_columns ? 1 : job.local ? job.order / 8 + 1 : job.order + 1; }

  TuningFacts tuning_facts(std::int64_t items) const { return {items, {job.order, job.local ? 1 : 0}}; }

  std::int64_t items() const { return sub_warp().items(round_up(job.count, boxes_per_warp) * tasks_of_box()); }

  template <class Steps>
  KOKKOS_FUNCTION void operator()(std::int64_t item, const Steps& steps) const {
    const std::int64_t task = sub_warp().task(item);
    const std::int64_t box = task / boxes_per_warp / tasks_of_box() * boxes_per_warp + task % boxes_per_warp;
    if (box >= job.count || job.lists.begin(box) == job.lists.end(box)) return;
    if constexpr (all_columns) {
      form(box, 0, steps);
    } else {
      for (auto m = static_cast<int>(task / boxes_per_warp % tasks_of_box()); m <= job.order; m += tasks_of_box())
        form(box, m, steps);
    }
  }

 private:
  /// Each term is `scale` times a harmonic at `at`, plus the harmonic's derivative along `step`.
  struct Argument {
    PointLanes<Space, T> at;
    Lanes scale;
    PointLanes<Space, T> step;
  };

  template <class Steps>
  PERCH_INLINE void form(std::int64_t box, int first_m, const Steps& steps) const {
    const ListRanges& lists = job.lists;
    const int order = job.order;
    const SubWarp warp = sub_warp();
    Complex<Lanes> sums[all_columns ? half_slot_of(MaxLength, 0) : MaxLength];
    // Calls `use(n, m, sum)` for each column m and each n >= m. Unrolled on a GPU.
    const auto each_term = [&](const auto& begin_column, const auto& use) {
      PERCH_EACH
      for (int column = 0; column < columns; ++column) {
        const int m = first_m + column;
        if (m > order) break;
        begin_column(column);
        PERCH_EACH
        for (int k = 0; k < MaxLength - column; ++k) {
          if (m + k > order) break;
          use(m + k, m, sums[column * MaxLength - column * (column - 1) / 2 + k]);
        }
      }
    };
    each_term([](int /*column*/) {}, [](int /*n*/, int /*m*/, Complex<Lanes>& sum) { sum = {Lanes{}, Lanes{}}; });

    const T inverse_unit = 1 / job.boxes.unit(box);
    for (std::int64_t entry = lists.begin(box); entry < lists.end(box); ++entry) {
      const HalfShift<T> half = job.images.shift(entry).reversed();
      const std::int64_t last = job.points.last[lists.source(entry)];
      for (std::int64_t first = job.points.first[lists.source(entry)] + warp.lane() * Of::width; first < last;
           first += warp.size() * Of::width) {
        const Argument v = argument(box, half, inverse_unit, first, last);
        const Lanes square = v.at.dot(v.at);
        // The factor of G, without D_m's constant, which is applied after the sum. With dipoles, `diagonal` includes
        // the derivative of D_m, and d_g, the derivative of G, has the factor `unscaled`.
        Complex<Lanes> diagonal{v.scale, Lanes{}};
        Complex<Lanes> unscaled{Of::all(1), Lanes{}};
        const auto next_diagonal = [&] {
          const Complex<Lanes> across{v.at.x, v.at.y};
          diagonal = diagonal * across;
          if constexpr (Dipoles) {
            const Complex<Lanes> term = unscaled * Complex<Lanes>{v.step.x, v.step.y};
            diagonal = {diagonal.re + term.re, diagonal.im + term.im};
            unscaled = unscaled * across;
          }
        };
        if constexpr (Dipoles) {
          for (int m = 0; m < first_m; ++m) next_diagonal();
        } else {
          Complex<Lanes> power{v.at.x, v.at.y};
          for (int bits = first_m; bits > 0; bits /= 2, power = power * power) {
            if (bits % 2 == 1) diagonal = diagonal * power;
          }
        }
        Lanes g{}, before{}, d_g{}, d_before{};
        const auto begin_column = [&](int column) {
          if (column > 0) next_diagonal();
          g = Of::all(1);
          before = d_g = d_before = Lanes{};
        };
        each_term(begin_column, [&](int n, int m, Complex<Lanes>& sum) {
          if (n > m) {
            const HarmonicStep<T> step = steps[half_slot_of(n, m)];
            if constexpr (Dipoles) {
              const Lanes d_next = (v.step.z * g + v.at.z * d_g) * step.rise -
                                   (v.at.dot(v.step) * T{2} * before + square * d_before) * step.fall;
              d_before = d_g;
              d_g = d_next;
            }
            const Lanes next = v.at.z * step.rise * g - square * step.fall * before;
            before = g;
            g = next;
          }
          sum = {diagonal.re * g + sum.re, diagonal.im * g + sum.im};
          if constexpr (Dipoles) sum = {unscaled.re * d_g + sum.re, unscaled.im * d_g + sum.im};
        });
      }
    }

    T factor = 1;
    const auto raise = [&](int m) { factor *= steps[half_slot_of(m, m)].rise; };
    for (int m = 0; m < first_m; ++m) raise(m);
    each_term([&](int column) { raise(first_m + column); },
              [&](int n, int m, const Complex<Lanes>& sum) {
                const Complex<T> value{warp.sum(Of::sum(sum.re)) * factor, -warp.sum(Of::sum(sum.im)) * factor};
                if (warp.lane() == 0) put_coefficient(job.out + box * job.row_size, n, m, value, job.local);
              });
  }

  /// The points relative to the box's centre, in its unit. P2L applies Kelvin's inversion.
  PERCH_INLINE Argument argument(std::int64_t box, const HalfShift<T>& half, T inverse_unit, std::int64_t first,
                                 std::int64_t last) const {
    const auto strength = [&](const Strided<const T>& values, int column) {
      return Of::from([&](int lane) { return first + lane < last ? values(first + lane, column) : 0; });
    };
    const auto offset = PointLanes<Space, T>::load(job.points.position, first, last).from(job.boxes, box, half);
    const Lanes inverse = job.local ? offset.inverse_length() : Of::all(inverse_unit);
    const Lanes unit_over_distance = job.local ? inverse * job.boxes.unit(box) : Of::all(1);
    const auto scaled = offset * inverse;
    Argument v{scaled * unit_over_distance, strength(job.points.charge, 0), {}};
    if constexpr (Dipoles) {
      const Strided<const T>& moments = job.points.dipole;
      v.step = PointLanes<Space, T>{strength(moments, 0), strength(moments, 1), strength(moments, 2)} * inverse;
      if (job.local) {
        const Lanes outward = v.step.dot(scaled);
        v.scale = v.scale - outward;
        v.step = (v.step - scaled * (outward * T{2})) * (unit_over_distance * unit_over_distance);
      }
    }
    v.scale = v.scale * unit_over_distance;
    return v;
  }
};

/// Calls `launch(kernel)` with the kernel for the job's order.
template <class Space, class T, class Row, class Launch>
void with_form_kernel(const FormJob<T, Row>& job, const Launch& launch) {
  if constexpr (!is_host<Space>) {
    if (job.order <= max_unrolled_order) return launch(FormExpansions<Space, T, Row, max_unrolled_order + 1>{job});
    if (job.order < 16) return launch(FormExpansions<Space, T, Row, 16>{job});
  }
  launch(FormExpansions<Space, T, Row, max_order + 1>{job});
}

}  // namespace PERCH_ISA
}  // namespace perch::fmm::detail
