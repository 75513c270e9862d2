#include "workloads/contraction/reference.hpp"

#include <cmath>
#include <cstdlib>

namespace perch::app::greengard {
namespace {

/// M2L reaches degree 2P, and A there needs (4P)!.
Wide factorial(int n) {
  static const auto table = [] {
    std::array<Wide, 4 * fmm::max_order + 1> values{1};
    for (std::size_t i = 1; i < values.size(); ++i) values[i] = values[i - 1] * static_cast<Wide>(i);
    return values;
  }();
  return table[n];
}

Wide binomial(int n, int k) { return factorial(n) / (factorial(k) * factorial(n - k)); }

Wide minus_one_to(int power) { return power % 2 == 0 ? 1 : -1; }

/// Every power of i in the sums is even.
Wide i_to(int power) { return minus_one_to(power / 2); }

Wide a_of(int n, int m) { return minus_one_to(n) / std::sqrt(factorial(n - m) * factorial(n + m)); }

int order_of(const Expansion& expansion) { return static_cast<int>(std::lround(std::sqrt(expansion.size()))) - 1; }

PerDegree powers(Wide base, int highest) {
  PerDegree values(highest + 1, 1);
  for (int n = 1; n <= highest; ++n) values[n] = values[n - 1] * base;
  return values;
}

template <class Formula>
Expansion tabulate(int order, const Formula& formula) {
  Expansion values(fmm::coefficient_count(order));
  for (int n = 0; n <= order; ++n) {
    for (int m = -n; m <= n; ++m) values[slot(n, m)] = formula(n, m);
  }
  return values;
}

// In each sum, the factors that depend on one (n, m) only are multiplied beforehand.

Expansion multipole_to_multipole(const Expansion& in, const Vector& d) {
  const int order = order_of(in);
  const Expansion y = harmonics(d, order);
  const PerDegree rho = powers(length(d), order);
  const Expansion shift = tabulate(order, [&](int n, int m) { return a_of(n, m) * rho[n] * y[slot(n, -m)]; });
  const Expansion source = tabulate(order, [&](int n, int m) { return a_of(n, m) * in[slot(n, m)]; });
  return tabulate(order, [&](int j, int k) {
    Complex sum = 0;
    for (int n = 0; n <= j; ++n) {
      for (int m = -n; m <= n; ++m) {
        if (std::abs(k - m) > j - n) continue;
        sum += i_to(std::abs(k) - std::abs(m) - std::abs(k - m)) * shift[slot(n, m)] * source[slot(j - n, k - m)];
      }
    }
    return sum / a_of(j, k);
  });
}

Expansion multipole_to_local(const Expansion& in, const Vector& d) {
  const int order = order_of(in);
  const Expansion y = harmonics(d, 2 * order);
  const PerDegree rho = powers(length(d), 2 * order + 1);
  const Expansion shift = tabulate(2 * order, [&](int n, int m) { return y[slot(n, m)] / (a_of(n, m) * rho[n + 1]); });
  const Expansion source = tabulate(order, [&](int n, int m) { return minus_one_to(n) * a_of(n, m) * in[slot(n, m)]; });
  return tabulate(order, [&](int j, int k) {
    Complex sum = 0;
    for (int n = 0; n <= order; ++n) {
      for (int m = -n; m <= n; ++m) {
        sum += i_to(std::abs(k - m) - std::abs(k) - std::abs(m)) * shift[slot(j + n, m - k)] * source[slot(n, m)];
      }
    }
    return sum * a_of(j, k);
  });
}

Expansion local_to_local(const Expansion& in, const Vector& d) {
  const int order = order_of(in);
  const Expansion y = harmonics(d, order);
  const PerDegree rho = powers(length(d), order);
  const Expansion shift = tabulate(order, [&](int n, int m) { return a_of(n, m) * rho[n] * y[slot(n, m)]; });
  const Expansion source = tabulate(order, [&](int n, int m) { return in[slot(n, m)] / a_of(n, m); });
  return tabulate(order, [&](int j, int k) {
    Complex sum = 0;
    for (int n = j; n <= order; ++n) {
      for (int m = -n; m <= n; ++m) {
        if (std::abs(m - k) > n - j) continue;
        const Wide sign = i_to(std::abs(m) - std::abs(m - k) - std::abs(k)) * minus_one_to(n + j);
        sum += sign * shift[slot(n - j, m - k)] * source[slot(n, m)];
      }
    }
    return sum * a_of(j, k);
  });
}

}  // namespace

Wide length(const Vector& v) { return std::sqrt(v[0] * v[0] + v[1] * v[1] + v[2] * v[2]); }

Expansion harmonics(const Vector& v, int order) {
  const Wide r = length(v);
  const Wide cos_theta = r == 0 ? 1 : v[2] / r;
  const Wide sin_theta = r == 0 ? 0 : std::hypot(v[0], v[1]) / r;
  const Wide phi = std::atan2(v[1], v[0]);
  Expansion y(fmm::coefficient_count(order));
  Wide diagonal = 1;  // P(m, m), with the Condon-Shortley sign
  for (int m = 0; m <= order; ++m) {
    const Complex phase = std::polar(Wide{1}, m * phi);
    Wide below = 0;
    Wide legendre = diagonal;
    for (int n = m; n <= order; ++n) {
      y[slot(n, m)] = std::sqrt(factorial(n - m) / factorial(n + m)) * legendre * phase;
      y[slot(n, -m)] = std::conj(y[slot(n, m)]);
      const Wide above = ((2 * n + 1) * cos_theta * legendre - (n + m) * below) / (n + 1 - m);
      below = legendre;
      legendre = above;
    }
    diagonal *= -(2 * m + 1) * sin_theta;
  }
  return y;
}

Expansion translate(fmm::Operator op, const Expansion& in, const Vector& shift) {
  if (op == fmm::Operator::m2m) return multipole_to_multipole(in, shift);
  return op == fmm::Operator::m2l ? multipole_to_local(in, shift) : local_to_local(in, shift);
}

PerDegree norms(const Expansion& expansion) {
  PerDegree values;
  for (int n = 0, order = order_of(expansion); n <= order; ++n) {
    Wide squares = 0;
    for (int m = -n; m <= n; ++m) squares += std::norm(expansion[slot(n, m)]);
    values.push_back(std::sqrt(squares));
  }
  return values;
}

// A translation along z preserves m, and its largest entry from degree n to degree j is a binomial, at m = 0. That is
// the norm of this block for any direction, since rotations are unitary within a degree.
PerDegree magnitudes(fmm::Operator op, const PerDegree& in, Wide distance) {
  const int order = static_cast<int>(in.size()) - 1;
  const PerDegree rho = powers(distance, 2 * order + 1);
  PerDegree out(in.size());
  for (int j = 0; j <= order; ++j) {
    for (int n = 0; n <= order; ++n) {
      if (op == fmm::Operator::m2m && n <= j) out[j] += binomial(j, n) * rho[j - n] * in[n];
      if (op == fmm::Operator::m2l) out[j] += binomial(j + n, n) / rho[j + n + 1] * in[n];
      if (op == fmm::Operator::l2l && n >= j) out[j] += binomial(n, j) * rho[n - j] * in[n];
    }
  }
  return out;
}

}  // namespace perch::app::greengard
