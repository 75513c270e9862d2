#include "workloads/potential/ewald_waves.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "arrays/in_parallel.hpp"

namespace perch::app {

template <class Real>
EwaldWaves::EwaldWaves(const fmm::PeriodicBox::Sides& sides, std::int64_t count, const Real* positions,
                       const Real* charges, const Real* dipoles)
    : sides_(sides),
      unit_(std::cbrt(1.0L * sides[0] * sides[1] * sides[2])),
      reach_(sizeof(Real) == 8 ? 6.1 : 4.8),
      cutoff_(sizeof(Real) == 8 ? 0.7 : 0.55) {
  list_waves();
  charge_unit_ = DBL_MIN;
  for (std::int64_t i = 0; i < count; ++i) {
    charge_unit_ = std::max<long double>(charge_unit_, std::abs(charges[i]));
    for (int axis = 0; axis < 3 && dipoles != nullptr; ++axis)
      charge_unit_ = std::max(charge_unit_, std::abs(dipoles[3 * i + axis]) / unit_);
    background_ -= M_PI * charges[i] / (alpha() * alpha() * unit_ * unit_ * unit_);
  }

  // The structure factor, the sum of (q - i k . p) e^(-i k . y), in parts that do not depend on the threads.
  const std::int64_t part_count = std::clamp<std::int64_t>(count / 256, 1, 64);
  std::vector<std::vector<std::complex<double>>> parts(part_count, amplitudes_);
  in_parallel(parts.size(), [&](std::size_t part) {
    Phases phases;
    const auto start = [&](std::size_t index) { return static_cast<std::int64_t>(index) * count / part_count; };
    for (std::int64_t i = start(part); i < start(part + 1); ++i) {
      set_phases({-positions[3 * i], -positions[3 * i + 1], -positions[3 * i + 2]}, phases);
      const auto charge = static_cast<double>(charges[i] / charge_unit_);
      std::array<double, 3> moment{};
      for (int axis = 0; axis < 3 && dipoles != nullptr; ++axis)
        moment[axis] = static_cast<double>(dipoles[3 * i + axis] / unit_ / charge_unit_) * steps_[axis];
      for (const Row& row : rows_) {
        const std::complex<double> across = phases[0][most_[0] + row.x] * phases[1][most_[1] + row.y];
        const std::complex<double> base = across * std::complex<double>(charge, -row.x * moment[0] - row.y * moment[1]);
        const std::complex<double> step = across * std::complex<double>(0, -moment[2]);
        const std::complex<double>* along = phases[2].data() + most_[2];
        std::complex<double>* sums = parts[part].data() + row.first + row.last;
        // Written out, since the operator's checks for infinities keep the loop from being vectorised.
        for (int z = -row.last; z <= row.last; ++z) {
          const double re = base.real() + z * step.real(), im = base.imag() + z * step.imag();
          sums[z] += std::complex<double>(re * along[z].real() - im * along[z].imag(),
                                          re * along[z].imag() + im * along[z].real());
        }
      }
    }
  });

  const double width = cutoff_ / (2 * reach_);
  for (const Row& row : rows_) {
    for (int z = -row.last; z <= row.last; ++z) {
      const auto [kx, ky, kz] = wave_vector(row, z);
      const double square = kx * kx + ky * ky + kz * kz;
      if (square == 0) continue;
      // A row with x above 0 stands for its opposite too.
      const double weight = (row.x > 0 ? 8 : 4) * M_PI * std::exp(-square * width * width) / square;
      const std::size_t index = row.first + row.last + z;
      for (const auto& part : parts) amplitudes_[index] += weight * part[index];
    }
  }
}

template EwaldWaves::EwaldWaves(const fmm::PeriodicBox::Sides&, std::int64_t, const float*, const float*, const float*);
template EwaldWaves::EwaldWaves(const fmm::PeriodicBox::Sides&, std::int64_t, const double*, const double*,
                                const double*);

void EwaldWaves::list_waves() {
  const double longest = 2 * reach_ * reach_ / cutoff_;
  for (int axis = 0; axis < 3; ++axis) {
    steps_[axis] = 2 * M_PI * static_cast<double>(unit_ / sides_[axis]);
    most_[axis] = static_cast<int>(longest / steps_[axis]);
  }
  for (int x = 0; x <= most_[0]; ++x) {
    for (int y = -most_[1]; y <= most_[1]; ++y) {
      const double left = longest * longest - std::pow(x * steps_[0], 2) - std::pow(y * steps_[1], 2);
      if (left < 0) continue;
      const int last = std::min(most_[2], static_cast<int>(std::sqrt(left) / steps_[2]));
      rows_.push_back({x, y, last, amplitudes_.size()});
      amplitudes_.resize(amplitudes_.size() + last + 1 + last);
    }
  }
}

void EwaldWaves::set_phases(const std::array<long double, 3>& point, Phases& phases) const {
  for (int axis = 0; axis < 3; ++axis) {
    const int most = most_[axis];
    const double angle = 2 * M_PI * static_cast<double>(point[axis] / sides_[axis]);
    phases[axis].resize(2 * most + 1);
    for (int n = 0; n <= most; ++n) {
      phases[axis][most + n] = std::polar(1.0, n * angle);
      phases[axis][most - n] = std::conj(phases[axis][most + n]);
    }
  }
}

std::array<long double, 4> EwaldWaves::at(const std::array<long double, 3>& target) const {
  Phases phases;
  set_phases(target, phases);
  std::array<long double, 4> field{};
  for (const Row& row : rows_) {
    const std::complex<double> across = phases[0][most_[0] + row.x] * phases[1][most_[1] + row.y];
    for (int z = -row.last; z <= row.last; ++z) {
      const std::complex<double> term = amplitudes_[row.first + row.last + z] * across * phases[2][most_[2] + z];
      field[0] += term.real();
      for (int axis = 0; axis < 3; ++axis) field[1 + axis] -= term.imag() * wave_vector(row, z)[axis];
    }
  }
  field[0] = field[0] * charge_unit_ / unit_ + background_;
  for (int axis = 0; axis < 3; ++axis) field[1 + axis] *= charge_unit_ / unit_ / unit_;
  return field;
}

}  // namespace perch::app
