#pragma once

#include <array>
#include <complex>
#include <vector>

#include <perch/fmm/operator.hpp>

/// Greengard and Rokhlin's sums as they are written, in long double: slow, and wide enough for any double input.
namespace perch::app::greengard {

using Wide = long double;
using Complex = std::complex<Wide>;
using Vector = std::array<Wide, 3>;
using Expansion = std::vector<Complex>;

/// One number for each degree.
using PerDegree = std::vector<Wide>;

constexpr int slot(int n, int m) { return n * n + n + m; }

Wide length(const Vector& v);

/// Y(n, m) in the direction of `v`, for degrees 0 to `order`. A zero vector points along z.
Expansion harmonics(const Vector& v, int order);

/// `shift` is the old centre minus the new one.
Expansion translate(fmm::Operator op, const Expansion& in, const Vector& shift);

/// The Euclidean norm of each degree, which no rotation changes.
PerDegree norms(const Expansion& expansion);

/// The norm that each degree of a translation over `distance` would reach if nothing cancelled, given the input's
/// norms. Rounding errors scale with this, and not with the result.
PerDegree magnitudes(fmm::Operator op, const PerDegree& in, Wide distance);

}  // namespace perch::app::greengard
