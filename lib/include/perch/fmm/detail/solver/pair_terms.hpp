#pragma once

// The terms between a few sources and a vector of targets, for the near field and for the check's direct sums.

#include <perch/fmm/detail/backend/lane_choice.hpp>
#include <perch/fmm/detail/solver/tree_view.hpp>

namespace perch::fmm::detail {

/// Indices of the sums over sources at one target: the potential; its gradient; the squares of q / r and of q / r^2;
/// and the magnitudes of those two.
enum DirectSum : int {
  sum_of_potential,
  sum_of_gradient,
  sum_of_squares = 4,
  sum_of_magnitudes = 6,
  direct_sum_kinds = 8
};

/// What a kernel is compiled for. Each form adds to the one before it, and takes more registers.
enum class PairForm { plain, periodic, softened, dipoles };

/// Unbounded, nvcc gives registers to rare branches, and halves the warps of a multiprocessor.
template <PairForm Form, class Real>
using PairBounds = std::conditional_t<sizeof(Real) == 4 && (Form == PairForm::periodic || Form == PairForm::softened),
                                      Kokkos::LaunchBounds<256, 2>, Kokkos::LaunchBounds<>>;

/// Calls `use(form, gradient)` with both as integral constants. The periodic and softened forms always compute
/// gradients, which saves compiling two kernels.
template <class Use>
void with_pair_form(PairForm form, bool gradient, const Use& use) {
  const auto either = [&](auto known) { gradient ? use(known, std::true_type()) : use(known, std::false_type()); };
  if (form == PairForm::plain) either(std::integral_constant<PairForm, PairForm::plain>());
  if (form == PairForm::periodic) use(std::integral_constant<PairForm, PairForm::periodic>(), std::true_type());
  if (form == PairForm::softened) use(std::integral_constant<PairForm, PairForm::softened>(), std::true_type());
  if (form == PairForm::dipoles) either(std::integral_constant<PairForm, PairForm::dipoles>());
}

template <class T>
struct alignas(16) Dipole {
  T moment[3];
  T length;
};

/// A softened source acts at a distance of 0 too, so its own term is known by its row in the user's arrays.
template <class T>
struct Softening {
  T square = 0;  ///< Of the radius; 0 for point sources.
  T inverse_radius = std::numeric_limits<T>::max();
  const int* source_rows = nullptr;
  const int* target_rows = nullptr;
  int first_row = -1;  ///< The source that the user's first target is, or -1 if the targets are other points.
};

/// The sources in their tree's order.
template <class T>
struct PairSources {
  const Particle<T>* particles;
  const Dipole<T>* dipoles;  ///< May be null.
  Softening<T> softening;

  PairForm form(bool is_periodic) const {
    if (dipoles != nullptr) return PairForm::dipoles;
    if (softening.square > 0) return PairForm::softened;
    return is_periodic ? PairForm::periodic : PairForm::plain;
  }
};

template <class T, int N>
struct LoadedSources {
  T at[N][3];
  T charges[N];
  Dipole<T> dipoles[N];

  /// A source that is `absent` has no strength.
  template <class Space, PairForm Form>
  PERCH_INLINE void set(int i, const PairSources<T>& sources, int index, bool absent = false) {
    const auto take = [&](const Particle<T>& particle) {
      PERCH_UNROLL
      for (int axis = 0; axis < 3; ++axis) at[i][axis] = particle.at[axis];
      charges[i] = absent ? 0 : particle.charge;
    };
    // GCC would pass a copy through the stack.
    is_host<Space> ? take(sources.particles[index]) : take(load_read_only(sources.particles + index));
    if constexpr (Form == PairForm::dipoles)
      dipoles[i] = absent || sources.dipoles == nullptr ? Dipole<T>{} : load_read_only(sources.dipoles + index);
  }
};

inline namespace PERCH_ISA {

/// N sources at a vector of targets, in Real. Set `towards`, and call the members in their order.
template <class Space, class Real, int N, PairForm Form>
struct PairTerms {
  using Of = LanesOf<Space, Real>;
  using Lanes = typename Of::Type;
  using Vector = PointLanes<Space, Real>;

  static constexpr bool clamps_roots = sizeof(Real) == 4 && Form == PairForm::softened;  ///< On CUDA.

  Vector towards[N];  ///< From the targets to the source.
  Lanes square[N];
  Lanes inverse[N];  ///< 1 / r, or 0 where r is 0.

  // A unit charge's potential f, -f' / r, and -r times the derivative of that: 1 / r, 1 / r^3 and 3 / r^3 for a point.
  Lanes value[N];
  Lanes slope[N];
  Lanes bend[N];

  PERCH_INLINE void measure() {
    PERCH_UNROLL
    for (int i = 0; i < N; ++i) {
      square[i] = towards[i].dot(towards[i]);
#ifdef __CUDA_ARCH__
      if constexpr (clamps_roots)
        square[i] = Of::from([&](int l) { return biased_square(towards[i].x[l], towards[i].y[l], towards[i].z[l]); });
#endif
    }
  }

  /// The terms of point sources. Within a softened source, 1 / r stays at its value on the surface, and set_excess
  /// gives the rest: that is rare, and a branch here would halve a GPU's speed. `Exact` is as in invert_roots.
  template <bool Exact, class T>
  PERCH_INLINE void invert(const Softening<T>& softening) {
    PERCH_UNROLL
    for (int i = 0; i < N; ++i) inverse[i] = square[i];
    invert_roots<Space, Real, Exact>(inverse);
    PERCH_UNROLL
    for (int i = 0; i < N; ++i) {
      value[i] = Form >= PairForm::softened ? lesser(inverse[i], Of::all(softening.inverse_radius)) : inverse[i];
#ifdef __CUDA_ARCH__
      if constexpr (clamps_roots)
        value[i] = Of::from([&](int l) { return clamped_inverse_root(square[i][l], softening.inverse_radius); });
#endif
      slope[i] = value[i] * value[i] * value[i];
      bend[i] = slope[i] * (value[i] * value[i] * square[i]) * Real{3};
    }
  }

  /// For one source, in place of `measure` and `invert`: sets what they leave out of a softened source's terms, or
  /// returns false if that is nothing. `target(lane)` is a lane's index in the targets' tree.
  template <class T, class Target>
  PERCH_INLINE bool set_excess(const Softening<T>& softening, int source, const Target& target) {
    static_assert(N == 1);
    measure();
    if (!any_below(square, Real{softening.square})) return false;
    invert<true>(softening);
    subtract_from_spline(softening.inverse_radius);
    if (softening.first_row < 0 || !any_below(square, Real{FLT_MIN})) return true;
    const int own = softening.source_rows[source] - softening.first_row;
    const Lanes others =
        Of::from([&](int lane) { return softening.target_rows[target(lane)] == own ? Real{0} : Real{1}; });
    value[0] = value[0] * others;
    slope[0] = slope[0] * others;
    return true;
  }

  /// Leaves the short-range part of an EwaldSplit.
  template <class Screen>
  PERCH_INLINE void screen(const Screen& split) {
    const Real unit = split.inverse_cutoff;
    const Lanes one = Of::all(1);
    // Horner's scheme for the polynomial, its derivative and half of its second derivative.
    Lanes z[N], p[N], p1[N] = {}, p2[N] = {};
    PERCH_UNROLL
    for (int i = 0; i < N; ++i) {
      z[i] = square[i] * (2 * unit * unit) - one;
      p[i] = Of::all(split.coefficients[split.degree]);
    }
    for (int k = split.degree - 1; k >= 0; --k) {
      PERCH_UNROLL
      for (int i = 0; i < N; ++i) {
        if constexpr (Form == PairForm::dipoles) p2[i] = p2[i] * z[i] + p1[i];
        p1[i] = p1[i] * z[i] + p[i];
        p[i] = p[i] * z[i] + Of::all(split.coefficients[k]);
      }
    }
    const Real cube = unit * unit * unit;
    PERCH_UNROLL
    for (int i = 0; i < N; ++i) {
      value[i] = if_less(z[i], one, value[i] - p[i] * unit, Lanes{});
      slope[i] = if_less(z[i], one, slope[i] + p1[i] * (4 * cube), Lanes{});
      bend[i] = if_less(z[i], one, bend[i] - (z[i] + one) * p2[i] * (16 * cube), Lanes{});
    }
  }

  template <bool Gradient, class T>
  PERCH_INLINE void add_field(const LoadedSources<T, N>& sources, Lanes* sums) const {
    const auto add_gradient = [&](const Vector& direction, const Lanes& factor) {
      sums[sum_of_gradient] = direction.x * factor + sums[sum_of_gradient];
      sums[sum_of_gradient + 1] = direction.y * factor + sums[sum_of_gradient + 1];
      sums[sum_of_gradient + 2] = direction.z * factor + sums[sum_of_gradient + 2];
    };
    PERCH_UNROLL
    for (int i = 0; i < N; ++i) {
      const Real charge = sources.charges[i];
      Lanes potential = value[i] * charge;
      Lanes pull = Form == PairForm::plain ? potential * (inverse[i] * inverse[i]) : slope[i] * charge;
      if constexpr (Form == PairForm::dipoles) {
        const T* given = sources.dipoles[i].moment;
        const Vector moment = Vector::all({given[0], given[1], given[2]});
        const Lanes along = moment.dot(towards[i]);
        potential = potential - along * slope[i];
        pull = pull - along * inverse[i] * inverse[i] * bend[i];
        if constexpr (Gradient) add_gradient(moment, slope[i]);
      }
      sums[sum_of_potential] = potential + sums[sum_of_potential];
      if constexpr (Gradient) add_gradient(towards[i], pull);
    }
  }

  /// Adds the squares of the terms' sizes, and in double the sizes too.
  template <bool Gradient, class T>
  PERCH_INLINE void add_sizes(const LoadedSources<T, N>& sources, Lanes* sums) const {
    constexpr bool magnitudes = sizeof(Real) == 8;
    PERCH_UNROLL
    for (int i = 0; i < N; ++i) {
      const Real given = sources.charges[i];
      const Real charge = magnitudes || Form == PairForm::dipoles ? abs(given) : given;
      const Lanes force = slope[i] * (square[i] * inverse[i]);
      Lanes sizes[2] = {value[i] * charge, force * charge};
      if constexpr (Form == PairForm::dipoles) {
        const Real length = sources.dipoles[i].length;
        sizes[0] = force * length + sizes[0];
        sizes[1] = slope[i] * (2 * length) + sizes[1];
      }
      const auto add = [&](int kind, const Lanes& term) { sums[kind] = term + sums[kind]; };
      add(sum_of_squares, sizes[0] * sizes[0]);
      if constexpr (magnitudes) add(sum_of_magnitudes, sizes[0]);
      if constexpr (Gradient) {
        // The first two share their products with add_field.
        const Lanes pull = slope[i] * charge;
        add(sum_of_squares + 1, Form == PairForm::plain     ? sizes[0] * (sizes[0] * (inverse[i] * inverse[i]))
                                : Form != PairForm::dipoles ? pull * square[i] * pull
                                                            : sizes[1] * sizes[1]);
        if constexpr (magnitudes)
          add(sum_of_magnitudes + 1, Form == PairForm::plain ? sizes[0] * inverse[i] : sizes[1]);
      }
    }
  }

 private:
  /// The cubic spline of Monaghan and Lattanzio, in u = r / radius. The outer piece is written in w = 1 - u, where its
  /// terms do not cancel, and is the point charge's at w = 0.
  PERCH_INLINE void subtract_from_spline(Real unit) {
    const auto all = [](double number) { return Of::all(static_cast<Real>(number)); };
    const Real cube = unit * unit * unit;
    const Lanes u = square[0] * inverse[0] * unit;
    const Lanes u2 = u * u;
    const Lanes w = all(1) - lesser(u, all(1));
    const Lanes w3 = w * w * w;
    const Lanes outer_slope =
        inverse[0] * inverse[0] * inverse[0] * (all(1) - w3 * w * (all(16) - w * (all(25.6) - w * all(32.0 / 3))));
    const auto subtract = [&](Lanes& term, const Lanes& inner, const Lanes& outer) {
      term = if_less(u, all(0.5), inner, outer) - term;
    };
    subtract(value[0], (all(2.8) - u2 * (all(16.0 / 3) - u2 * (all(9.6) - u * all(6.4)))) * unit,
             inverse[0] * (all(1) - w3 * w * w * (all(3.2) - w * all(32.0 / 15))));
    subtract(slope[0], (all(32.0 / 3) - u2 * (all(38.4) - u * all(32))) * cube, outer_slope);
    subtract(bend[0], u2 * (all(76.8) - u * all(96)) * cube, outer_slope * Real{3} - w3 * (64 * cube));
  }
};

}  // namespace PERCH_ISA
}  // namespace perch::fmm::detail
