#include "workloads/contraction/generate.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <cstdlib>
#include <utility>
#include <vector>

#include "arrays/convert.hpp"
#include "arrays/generate.hpp"

namespace perch::app {
namespace {

using Offset = std::array<double, 3>;

constexpr double half_diagonal = 0.8660254037844386;
constexpr double two_pi = 6.283185307179586;

double between(double low, double high, std::uint64_t bits) {
  return low + (high - low) * static_cast<double>(bits >> 11) * 0x1p-53;
}

template <class Real>
class RandomExpansions : public Array {
 public:
  RandomExpansions(const ContractionConfig& config, std::int64_t count, std::uint64_t seed)
      : Array(config.in_double ? DType::complex128 : DType::complex64, {count, fmm::coefficient_count(config.order)},
              generated_origin),
        order_(config.order),
        symmetric_(config.symmetry == fmm::Symmetry::real),
        seed_(seed) {}

  void read(Span elements, void* out) const override {
    const std::int64_t width = shape()[1];
    std::vector<std::complex<Real>> row(width);
    auto* next = static_cast<std::complex<Real>*>(out);
    for (std::int64_t at = elements.first; at < elements.end();) {
      const std::int64_t count = std::min(width - at % width, elements.end() - at);
      fill_row(at / width, row.data());
      next = std::copy_n(row.data() + at % width, count, next);
      at += count;
    }
  }

 private:
  void fill_row(std::int64_t row, std::complex<Real>* out) const {
    std::uint64_t counter = row * (shape()[1] + 1);
    const double radius = between(0.5, half_diagonal, random_bits(seed_, counter++));
    double scale = 0x1p-31;
    for (int n = 0; n <= order_; ++n) {
      std::complex<Real>* centre = out + n * n + n;
      for (int m = symmetric_ ? 0 : -n; m <= n; ++m) {
        const std::uint64_t bits = random_bits(seed_, counter++);
        const auto real = static_cast<Real>(scale * static_cast<std::int32_t>(bits));
        const auto imag = static_cast<Real>(scale * static_cast<std::int32_t>(bits >> 32));
        centre[m] = {real, imag};
        if (symmetric_) centre[-m] = {real, m == 0 ? 0 : -imag};
      }
      scale *= radius;
    }
  }

  int order_;
  bool symmetric_;
  std::uint64_t seed_;
};

/// An octree's shifts, in box sides: the 8 between a parent and its children, or the 316 of M2L.
std::vector<Offset> octree_shifts(fmm::Operator op) {
  const bool far = op == fmm::Operator::m2l;
  const std::vector<double> steps = far ? std::vector<double>{-3, -2, -1, 0, 1, 2, 3} : std::vector<double>{-0.5, 0.5};
  std::vector<Offset> shifts;
  for (const double x : steps) {
    for (const double y : steps) {
      for (const double z : steps) {
        if (!far || std::max({std::abs(x), std::abs(y), std::abs(z)}) > 1) shifts.push_back({x, y, z});
      }
    }
  }
  return shifts;
}

class RandomShifts : public Array {
 public:
  RandomShifts(const ContractionConfig& config, std::int64_t count, std::int64_t different, ArrayPtr units,
               std::uint64_t seed)
      : Array(DType::float64, {count, 3}, generated_origin),
        far_(config.op == fmm::Operator::m2l),
        octree_(octree_shifts(config.op)),
        different_(different),
        unit_(config.length_unit),
        units_(units ? convert(std::move(units), DType::float64) : nullptr),
        seed_(seed) {}

  void read(Span elements, void* out) const override {
    const Span rows{elements.first / 3, (elements.end() + 2) / 3 - elements.first / 3};
    std::vector<double> sides(rows.count, unit_);
    if (units_) units_->read(rows, sides.data());
    for (std::int64_t row = rows.first; row < rows.end(); ++row) {
      const Offset offset = in_sides(row % different_);
      for (std::int64_t i = std::max(3 * row, elements.first); i < std::min(3 * row + 3, elements.end()); ++i) {
        static_cast<double*>(out)[i - elements.first] = offset[i - 3 * row] * sides[row - rows.first];
      }
    }
  }

 private:
  Offset in_sides(std::int64_t which) const {
    if (different_ == static_cast<std::int64_t>(octree_.size())) return octree_[which];
    const double length = between(far_ ? 2 : 0.25, far_ ? 5 : half_diagonal, random_bits(seed_, 3 * which));
    const double z = between(-1, 1, random_bits(seed_, 3 * which + 1));
    const double phi = between(0, two_pi, random_bits(seed_, 3 * which + 2));
    const double across = length * std::sqrt(1 - z * z);
    return {across * std::cos(phi), across * std::sin(phi), length * z};
  }

  bool far_;
  std::vector<Offset> octree_;
  std::int64_t different_;
  double unit_;
  ArrayPtr units_;
  std::uint64_t seed_;
};

}  // namespace

ArrayPtr generate_expansions(const ContractionConfig& config, std::int64_t count, std::uint64_t seed) {
  if (config.in_double) return std::make_shared<RandomExpansions<double>>(config, count, seed);
  return std::make_shared<RandomExpansions<float>>(config, count, seed);
}

ArrayPtr generate_shifts(const ContractionConfig& config, std::int64_t count, std::int64_t different, ArrayPtr units,
                         std::uint64_t seed) {
  return std::make_shared<RandomShifts>(config, count, different, std::move(units), seed);
}

}  // namespace perch::app
