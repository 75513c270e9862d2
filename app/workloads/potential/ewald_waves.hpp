#pragma once

#include <array>
#include <complex>
#include <vector>

#include "workloads/potential/adapter.hpp"

namespace perch::app {

/// The reciprocal part of Ewald's sum, with a tin-foil boundary and a neutralising background. It is the field of all
/// images of the sources as Gaussians, whose potential is erf(alpha r) / r.
class EwaldWaves {
 public:
  /// `dipoles` may be null. The sums are far more accurate than Real.
  template <class Real>
  EwaldWaves(const fmm::PeriodicBox::Sides& sides, std::int64_t count, const Real* positions, const Real* charges,
             const Real* dipoles);

  const fmm::PeriodicBox::Sides& sides() const { return sides_; }
  long double alpha() const { return reach_ / cutoff(); }

  /// The rest of 1 / r is negligible beyond this distance, which is at least half of the shortest side.
  long double cutoff() const { return cutoff_ * unit_; }

  /// The potential and its gradient.
  std::array<long double, 4> at(const std::array<long double, 3>& target) const;

 private:
  /// The waves with the numbers (x, y, -last) to (x, y, last).
  struct Row {
    int x, y, last;
    std::size_t first;  ///< In `amplitudes_`.
  };

  /// For each axis, e^(i k x) from its most negative wave number to its most positive.
  using Phases = std::array<std::vector<std::complex<double>>, 3>;

  void list_waves();
  void set_phases(const std::array<long double, 3>& point, Phases& phases) const;
  std::array<double, 3> wave_vector(const Row& row, int z) const {
    return {steps_[0] * row.x, steps_[1] * row.y, steps_[2] * z};
  }

  fmm::PeriodicBox::Sides sides_;
  long double unit_;  ///< The cube root of the volume, in which the other lengths are given.
  double reach_;      ///< Both sums end where their terms have fallen by exp(-reach^2).
  double cutoff_;
  std::array<double, 3> steps_{};
  std::array<int, 3> most_{};
  std::vector<Row> rows_;
  std::vector<std::complex<double>> amplitudes_;
  long double charge_unit_ = 0;
  long double background_ = 0;
};

}  // namespace perch::app
