#include "workloads/potential/reference.hpp"

#include <algorithm>
#include <cmath>

namespace perch::app {

template <class Real>
FieldReference<Real>::FieldReference(const PotentialConfig& config, const PointCharges& sources)
    : sources_(sources),
      targets_are_sources_(config.targets_are_sources),
      cloud_radius_(Wide{fmm::softening_radius_factor} * config.solver.softening) {
  if (!config.solver.box.is_periodic()) return;
  const fmm::PeriodicBox::Sides& sides = config.solver.box.sides();
  const auto* positions = reinterpret_cast<const Real*>(sources.positions.get());
  const auto* charges = reinterpret_cast<const Real*>(sources.charges.get());
  const auto* dipoles = reinterpret_cast<const Real*>(sources.dipoles.get());
  wrapped_.resize(3 * sources.count);
  Wide net = 0, largest = 0;
  for (std::int64_t i = 0; i < sources.count; ++i) {
    net += charges[i];
    largest = std::max<Wide>(largest, std::abs(charges[i]));
    for (int axis = 0; axis < 3; ++axis) {
      wrapped_[3 * i + axis] = std::remainder(positions[3 * i + axis], static_cast<Real>(sides[axis]));
      if (dipoles != nullptr) largest = std::max<Wide>(largest, std::abs(dipoles[3 * i + axis]) / Wide{sides[axis]});
    }
  }
  waves_.emplace(sides, sources.count, wrapped_.data(), charges, dipoles);
  const auto sizes = fmm::near_image_sizes({1, sides[1] / sides[0], sides[2] / sides[0]});
  const Wide charge = std::abs(net) + largest;
  image_magnitudes_ = {charge * sizes[0] / sides[0], charge * sizes[1] / sides[0] / sides[0]};
}

template <class Real>
DirectSum FieldReference<Real>::at(const Chunk& host, std::int64_t row) const {
  const Real* given = static_cast<const Real*>(host.inputs[0]) + 3 * row;
  Vector target{given[0], given[1], given[2]};
  DirectSum sum;
  if (waves_) {
    for (int axis = 0; axis < 3; ++axis) target[axis] = std::remainder(target[axis], waves_->sides()[axis]);
    sum = {waves_->at(target), image_magnitudes_};
  }
  const std::int64_t own = targets_are_sources_ ? host.units.first + row : -1;
  const Real* position = waves_ ? wrapped_.data() : reinterpret_cast<const Real*>(sources_.positions.get());
  Wide least_square = INFINITY;
  Wide most_square = 0;
  for (std::int64_t i = 0; i < sources_.count; ++i, position += 3) {
    Vector towards{position[0] - target[0], position[1] - target[1], position[2] - target[2]};
    for (int axis = 0; axis < 3 && waves_; ++axis) {
      const double side = waves_->sides()[axis];
      if (std::abs(towards[axis]) > side / 2) towards[axis] -= towards[axis] > 0 ? side : -side;
    }
    const Wide square = towards[0] * towards[0] + towards[1] * towards[1] + towards[2] * towards[2];
    if (square > 0) least_square = std::min(least_square, square);
    most_square = std::max(most_square, square);
    const Radial radial = i == own ? Radial{} : of_source(square);
    add_magnitudes(sum, i, std::sqrt(square), radial);
    waves_ ? add_images(sum, i, towards, radial) : add(sum, i, towards, radial);
  }
  sum.spread = std::sqrt(most_square / least_square);
  return sum;
}

/// A point, or a cloud of the cubic spline.
template <class Real>
typename FieldReference<Real>::Radial FieldReference<Real>::of_source(Wide square) const {
  const Wide h = cloud_radius_;
  if (square >= h * h) {
    if (square == 0) return {};
    const Wide inverse = 1 / std::sqrt(square);
    const Wide cube = inverse * inverse * inverse;
    return {inverse, cube, 3 * cube * inverse * inverse};
  }
  const Wide u = std::sqrt(square) / h;
  const Radial unit =
      u < 0.5L ? Radial{14.0L / 5 + u * u * (-16.0L / 3 + u * u * (48.0L / 5 - 32.0L / 5 * u)),
                        32.0L / 3 + u * u * (-192.0L / 5 + 32 * u), 384.0L / 5 - 96 * u}
               : Radial{16.0L / 5 - 1 / (15 * u) + u * u * (-32.0L / 3 + u * (16 + u * (-48.0L / 5 + 32.0L / 15 * u))),
                        64.0L / 3 + u * (-48 + u * (192.0L / 5 - 32.0L / 3 * u)) - 1 / (15 * u * u * u),
                        48 / u - 384.0L / 5 + 32 * u - 1 / (5 * u * u * u * u * u)};
  return {unit.value / h, unit.first / (h * h * h), unit.second / (h * h * h * h * h)};
}

/// erf(alpha r) / r, which the waves hold.
template <class Real>
typename FieldReference<Real>::Radial FieldReference<Real>::of_gaussian(Wide square) const {
  const Wide alpha = waves_->alpha();
  const auto x2 = static_cast<double>(alpha * alpha * square);
  const double gaussian = M_2_SQRTPI * std::exp(-x2);
  double value = 0, first = 0, second = 0;
  if (x2 > 1) {
    value = std::erf(std::sqrt(x2)) / std::sqrt(x2);
    first = (value - gaussian) / x2;
    second = (3 * first - 2 * gaussian) / x2;
  } else {  // That recurrence would cancel, so it runs the other way, from a series.
    double term = 4 * gaussian / 5;
    for (int n = 7; term > 1e-17 * second; n += 2) {
      second += term;
      term *= 2 * x2 / n;
    }
    first = (x2 * second + 2 * gaussian) / 3;
    value = x2 * first + gaussian;
  }
  const Wide cube = alpha * alpha * alpha;
  return {alpha * value, cube * first, cube * alpha * alpha * second};
}

template <class Real>
void FieldReference<Real>::add(DirectSum& sum, std::int64_t source, const Vector& towards, const Radial& radial) const {
  const Wide charge = reinterpret_cast<const Real*>(sources_.charges.get())[source];
  sum.field[0] += charge * radial.value;
  Wide pull = charge * radial.first;
  if (sources_.dipoles) {
    const Real* moment = reinterpret_cast<const Real*>(sources_.dipoles.get()) + 3 * source;
    const Wide along = moment[0] * towards[0] + moment[1] * towards[1] + moment[2] * towards[2];
    sum.field[0] -= along * radial.first;
    pull -= along * radial.second;
    for (int axis = 0; axis < 3; ++axis) sum.field[1 + axis] += moment[axis] * radial.first;
  }
  for (int axis = 0; axis < 3; ++axis) sum.field[1 + axis] += pull * towards[axis];
}

template <class Real>
void FieldReference<Real>::add_magnitudes(DirectSum& sum, std::int64_t source, Wide distance,
                                          const Radial& radial) const {
  const Wide charge = std::abs(reinterpret_cast<const Real*>(sources_.charges.get())[source]);
  sum.magnitudes[0] += charge * radial.value;
  sum.magnitudes[1] += charge * radial.first * distance;
  if (!sources_.dipoles) return;
  const Real* moment = reinterpret_cast<const Real*>(sources_.dipoles.get()) + 3 * source;
  const Wide length = std::hypot(Wide{moment[0]}, Wide{moment[1]}, Wide{moment[2]});
  sum.magnitudes[0] += length * radial.first * distance;
  sum.magnitudes[1] += 2 * length * radial.first;
}

/// The short-range part of each image within the cutoff.
template <class Real>
void FieldReference<Real>::add_images(DirectSum& sum, std::int64_t source, const Vector& nearest,
                                      const Radial& of_nearest) const {
  const Wide cutoff = waves_->cutoff();
  const auto& sides = waves_->sides();
  std::array<int, 3> first{}, last{};
  for (int axis = 0; axis < 3; ++axis) {
    first[axis] = -static_cast<int>(static_cast<double>((cutoff + nearest[axis]) / sides[axis]));
    last[axis] = static_cast<int>(static_cast<double>((cutoff - nearest[axis]) / sides[axis]));
  }
  for (int i = first[0]; i <= last[0]; ++i) {
    for (int j = first[1]; j <= last[1]; ++j) {
      for (int k = first[2]; k <= last[2]; ++k) {
        const Vector towards{nearest[0] + i * Wide{sides[0]}, nearest[1] + j * Wide{sides[1]},
                             nearest[2] + k * Wide{sides[2]}};
        const Wide square = towards[0] * towards[0] + towards[1] * towards[1] + towards[2] * towards[2];
        if (square > cutoff * cutoff) continue;
        const Radial whole = i == 0 && j == 0 && k == 0 ? of_nearest : of_source(square);
        const Radial smooth = of_gaussian(square);
        add(sum, source, towards,
            {whole.value - smooth.value, whole.first - smooth.first, whole.second - smooth.second});
      }
    }
  }
}

template class FieldReference<float>;
template class FieldReference<double>;

}  // namespace perch::app
