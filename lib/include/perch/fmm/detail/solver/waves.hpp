#pragma once

// The long-range part of an EwaldSplit at the check's sample. The sum of cos(k . (x - y)) over the signs of k's
// components is a product of cos cos + sin sin along each axis, so all terms are real.

#include <perch/fmm/detail/solver/sample.hpp>

namespace perch::fmm::detail {

struct Waves {
  const WaveTile* tiles;
  int count;
  double inverse_sides[3];
};

/// A warp adds up the parts of one term, and applies its weight.
struct JoinWaves {
  SubWarp warp;
  Waves waves;
  int parts;
  const double* partial_sums;
  double* amplitudes;

  KOKKOS_FUNCTION void operator()(std::int64_t item) const {
    const std::int64_t term = warp.task(item);
    double sum = 0;
    for (int part = warp.lane(); part < parts; part += warp.size()) sum += partial_sums[term * parts + part];
    sum = warp.sum(sum);
    if (warp.lane() == 0)
      amplitudes[term] = sum * waves.tiles[term / WaveTile::terms].weights[term / 8 % WaveTile::size];
  }
};

inline namespace PERCH_ISA {

/// The terms of a tile at a vector of points.
template <class Space, class Real>
class TileTerms {
 public:
  using Of = LanesOf<Space, Real>;
  using Lanes = typename Of::Type;
  using Vector = PointLanes<Space, Real>;

  PERCH_INLINE TileTerms(const Waves& waves, const WaveTile& tile, const Vector& at) {
    const auto per_length = [&](int axis, int number) { return static_cast<Real>(number * waves.inverse_sides[axis]); };
    const auto wave_number = [&](int axis, int number) { return per_length(axis, number) * Real(2 * M_PI); };
    x_ = phase(at.x * per_length(0, tile.first[0]));
    y_ = phase(at.y * per_length(1, tile.first[1]));
    z_ = tile.first[2] == 0 ? Complex<Lanes>{Of::all(1), Lanes{}} : phase(at.z * per_length(2, tile.first[2]));
    z_step_ = phase(at.z * per_length(2, 1));
    for (int axis = 0; axis < 3; ++axis) numbers_[axis] = wave_number(axis, tile.first[axis]);
    z_number_step_ = wave_number(2, 1);
  }

  /// Calls `use(term, across, along, gradient)`. The term's value is across * along.
  template <class Use>
  PERCH_INLINE void each(const Use& use) const {
    const auto part = [](const Complex<Lanes>& wave, int sine) { return sine != 0 ? wave.im : wave.re; };
    const auto slope = [](const Complex<Lanes>& wave, int sine, Real k) {
      return sine != 0 ? wave.re * k : wave.im * -k;
    };
    Complex<Lanes> z = z_;
    PERCH_UNROLL
    for (int i = 0; i < WaveTile::size; ++i) {
      const Real z_number = numbers_[2] + static_cast<Real>(i) * z_number_step_;
      PERCH_UNROLL
      for (int sines = 0; sines < 8; ++sines) {
        const Lanes a = part(x_, sines & 1), b = part(y_, sines & 2), c = part(z, sines & 4);
        use(8 * i + sines, a * b, c,
            Vector{slope(x_, sines & 1, numbers_[0]) * b * c, a * slope(y_, sines & 2, numbers_[1]) * c,
                   a * b * slope(z, sines & 4, z_number)});
      }
      z = z * z_step_;
    }
  }

 private:
  /// e^(2 pi i turns): Taylor's series for half of the reduced angle, squared.
  PERCH_INLINE static Complex<Lanes> phase(const Lanes& turns) {
    const Lanes angle = (turns - nearest_integer<Of>(turns)) * Real(M_PI);
    const Lanes square = angle * angle;
    constexpr int terms = sizeof(Real) == 4 ? 6 : 11;
    Real factor = 1;
    PERCH_UNROLL
    for (int n = 1; n <= 2 * terms; ++n) factor /= static_cast<Real>(n);
    Complex<Lanes> half{};
    PERCH_UNROLL
    for (int n = 2 * terms; n >= 0; --n) {
      Lanes& sum = n % 2 == 0 ? half.re : half.im;
      sum = Of::all(factor) - sum * square;
      factor *= static_cast<Real>(n);
    }
    half.im = half.im * angle;
    return half * half;
  }

  Complex<Lanes> x_, y_, z_, z_step_;
  Real numbers_[3], z_number_step_;
};

/// A task sums one tile over one part of the sources, in Real.
template <class Space, class T, class Real, bool Dipoles>
struct SumWaves {
  using Of = LanesOf<Space, Real>;
  using Lanes = typename Of::Type;
  using Vector = PointLanes<Space, Real>;
  static constexpr int run = 64;  ///< A lane sums this many sources in Real, and such runs in double.

  Waves waves;
  PairSources<T> sources;
  std::int64_t source_count;
  int parts;
  double* partial_sums;  ///< By tile, then term, then part.

  PERCH_INLINE static constexpr SubWarp warp() { return SubWarp::of<Space>(32); }

  KOKKOS_FUNCTION void operator()(std::int64_t item) const {
    const std::int64_t part = warp().task(item) / waves.count;
    const std::int64_t index = warp().task(item) % waves.count;
    const WaveTile tile = waves.tiles[index];
    const std::int64_t begin = part * source_count / parts;
    const std::int64_t end = (part + 1) * source_count / parts;
    const int stride = warp().size() * Of::width;
    for (std::int64_t first = begin; first < end; first += std::int64_t{run} * stride) {
      Lanes sums[WaveTile::terms] = {};
      const std::int64_t last = min(first + std::int64_t{run} * stride, end);
      PERCH_NO_UNROLL
      for (std::int64_t next = first + warp().lane() * Of::width; next < last; next += stride)
        add(tile, next, last, sums);
      warp().template sum_each<WaveTile::terms>([&](int term) { return Of::sum(sums[term]); },
                                                [&](int term, double sum) {
                                                  double& out =
                                                      partial_sums[(index * WaveTile::terms + term) * parts + part];
                                                  out = sum + (first > begin ? out : 0);
                                                });
    }
  }

 private:
  PERCH_INLINE void add(const WaveTile& tile, std::int64_t first, std::int64_t last,
                        Lanes (&sums)[WaveTile::terms]) const {
    LoadedSources<T, Of::width> loaded;
    PERCH_UNROLL
    for (int i = 0; i < Of::width; ++i) {
      loaded.template set<Space, Dipoles ? PairForm::dipoles : PairForm::plain>(
          i, sources, static_cast<int>(min(first + i, last - 1)), first + i >= last);
    }
    const auto vector = [](const auto& component) {
      const auto along = [&](int axis) { return Of::from([&](int i) { return Real{component(i, axis)}; }); };
      return Vector{along(0), along(1), along(2)};
    };
    const Lanes charge = Of::from([&](int i) { return Real{loaded.charges[i]}; });
    Vector moment{};
    if constexpr (Dipoles) moment = vector([&](int i, int axis) { return loaded.dipoles[i].moment[axis]; });
    TileTerms<Space, Real>(waves, tile, vector([&](int i, int axis) { return loaded.at[i][axis]; }))
        .each([&](int term, const Lanes& across, const Lanes& along, const Vector& gradient) {
          sums[term] = across * charge * along + sums[term];
          if constexpr (Dipoles) sums[term] = moment.dot(gradient) + sums[term];
        });
  }
};

/// A warp divides the tiles at a vector of sampled targets, and adds the field to their first part of the DirectSums.
template <class Space, class T>
struct EvaluateWaves {
  using Of = LanesOf<Space, double>;
  using Lanes = typename Of::Type;

  Waves waves;
  const double* amplitudes;
  const Particle<T>* targets;
  TargetSample sample;
  int parts;
  double* partial_sums;

  PERCH_INLINE static constexpr SubWarp warp() { return SubWarp::of<Space>(32); }

  KOKKOS_FUNCTION void operator()(std::int64_t item) const {
    const auto first = static_cast<int>(warp().task(item)) * Of::width;
    const auto at = sampled_points<Space, double>(targets, sample, first);
    FieldLanes<Space, double> field{};
    for (int tile = warp().lane(); tile < waves.count; tile += warp().size()) {
      TileTerms<Space, double>(waves, waves.tiles[tile], at)
          .each([&](int term, const Lanes& across, const Lanes& along, const PointLanes<Space, double>& gradient) {
            const double amplitude = amplitudes[tile * WaveTile::terms + term];
            field = {across * along * amplitude + field.potential, gradient * amplitude + field.gradient};
          });
    }
    const Lanes columns[4] = {field.potential, field.gradient.x, field.gradient.y, field.gradient.z};
    for (int lane = 0; lane < Of::width && first + lane < sample.count; ++lane) {
      PERCH_UNROLL
      for (int column = 0; column < 4; ++column) {
        const double sum = warp().sum(columns[column][lane]);
        if (warp().lane() == 0) partial_sums[std::int64_t{first + lane} * parts * direct_sum_kinds + column] += sum;
      }
    }
  }
};

/// An EwaldSplit with its waves in the space's memory.
template <class Space, class T>
class WaveSums {
 public:
  /// Fences if the arguments differ from the last ones.
  const EwaldSplit::Screen& split(const Space& space, const PeriodicBox::Sides& sides, double accuracy) {
    if (sides != sides_ || accuracy != accuracy_) {
      accuracy_ = 0;
      const EwaldSplit made(sides, accuracy);
      waves_ = {tiles_.write(space, made.waves),
                static_cast<int>(made.waves.size()),
                {1 / sides[0], 1 / sides[1], 1 / sides[2]}};
      screen_ = made.screen;
      sides_ = sides;
      accuracy_ = accuracy;
    }
    return screen_;
  }

  /// Adds to the sums of SumDirectly, which has `sum_parts` for each target.
  template <class Real>
  void add(const Space& space, const Evaluation<Space, T>& evaluation, const TargetSample& sample, int sum_parts,
           double* sums) {
    const char* label = "perch::fmm::Solver::waves";
    const SubWarp warp = SubWarp::of<Space>(32);
    const std::int64_t count = evaluation.sources.points();
    const std::int64_t terms = std::int64_t{waves_.count} * WaveTile::terms;
    const std::int64_t wanted_tasks = is_host<Space> ? 64 : 8192;
    const auto parts = static_cast<int>(std::min(divide_up(wanted_tasks, waves_.count), divide_up(count, 256)));
    double* const amplitudes = sums_.reserve(space, terms * (parts + 1));
    const auto sum = [&](auto dipoles) {
      Kokkos::parallel_for(label, Range<Space>(space, 0, warp.items(std::int64_t{waves_.count} * parts)),
                           SumWaves<Space, T, Real, decltype(dipoles)::value>{waves_, evaluation.strengths, count,
                                                                              parts, amplitudes + terms});
    };
    evaluation.form() == PairForm::dipoles ? sum(std::true_type()) : sum(std::false_type());
    Kokkos::parallel_for(label, Range<Space>(space, 0, warp.items(terms)),
                         JoinWaves{warp, waves_, parts, amplitudes + terms, amplitudes});
    Kokkos::parallel_for(
        label, Range<Space>(space, 0, warp.items(divide_up(sample.count, LanesOf<Space, double>::width))),
        EvaluateWaves<Space, T>{waves_, amplitudes, evaluation.targets.view().particles, sample, sum_parts, sums});
  }

 private:
  PeriodicBox::Sides sides_ = {};
  double accuracy_ = 0;
  EwaldSplit::Screen screen_;
  Waves waves_{};
  GrowingArray<Space, WaveTile> tiles_{"check"};
  GrowingArray<Space, double> sums_{"check"};
};

}  // namespace PERCH_ISA
}  // namespace perch::fmm::detail
