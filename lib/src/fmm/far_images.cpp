#include <perch/fmm/detail/periodic_sums.hpp>

#include <algorithm>
#include <cmath>
#include <cstdlib>

namespace perch::fmm::detail {
namespace {

using Sides = PeriodicBox::Sides;
using Numbers = std::array<int, 3>;

double half_diagonal(const Sides& sides) { return std::hypot(sides[0], sides[1], sides[2]) / 2; }

/// The tree walk's test for M2L, taken for two whole boxes.
bool is_near(const Sides& sides, double rate, const Numbers& image) {
  double between_centres = 0, to_box = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const double along = std::abs(image[axis]) * sides[axis];
    between_centres += along * along;
    to_box += std::pow(std::max(0.0, along - sides[axis] / 2), 2);
  }
  const double square = std::pow(half_diagonal(sides), 2);
  return square > rate * rate * to_box || 3 * square > rate * between_centres;
}

/// No near image is further away.
double near_reach(const Sides& sides, double rate) {
  return half_diagonal(sides) * std::max(1 / rate + 1, std::sqrt(3 / rate));
}

/// Calls `use(numbers, point, length, copies)` for the points of a lattice within `reach` that have no negative
/// coordinate. `copies` counts the point and its mirror images.
template <class Use>
void each_in_octant(const Sides& steps, double reach, const Use& use) {
  for (int i = 0; i * steps[0] <= reach; ++i) {
    for (int j = 0; j * steps[1] <= reach; ++j) {
      for (int k = 0;; ++k) {
        const Sides at{i * steps[0], j * steps[1], k * steps[2]};
        const double length = std::sqrt(at[0] * at[0] + at[1] * at[1] + at[2] * at[2]);
        if (length > reach) break;
        use(Numbers{i, j, k}, at, length, (i > 0 ? 2 : 1) * (j > 0 ? 2 : 1) * (k > 0 ? 2 : 1));
      }
    }
  }
}

/// The sums of Y_n^m / r^(n + 1) over the far images, times sqrt((n - m)! (n + m)!). By the box's symmetry they are
/// real, and zero for odd n or m. They come from Ewald's method: by Hobson's theorem, degree n of each of its terms is
/// Y_n^m times a function of the distance.
class LatticeSums {
 public:
  LatticeSums(const Sides& sides, double rate, int degree)
      : degree_(degree), sums_(std::size_t{1} * (degree + 1) * (degree + 1)), radial_(degree + 1) {
    // A larger alpha would let the waves cancel to far less than their terms.
    const double reach = half_diagonal(sides) / rate;
    const double alpha = 3 / reach;
    const double volume = sides[0] * sides[1] * sides[2];
    sums_[0] = -2 * alpha / std::sqrt(M_PI) - M_PI / (alpha * alpha * volume);

    each_in_octant(sides, 2.5 * reach, [&](const Numbers& image, const Sides& at, double r, int copies) {
      if (r == 0) return;
      set_gamma_ratios(alpha * r, is_near(sides, rate, image));
      add(at, r, copies / r, 1 / r);
    });
    const Sides wave_steps{2 * M_PI / sides[0], 2 * M_PI / sides[1], 2 * M_PI / sides[2]};
    radial_[0] = 1;
    for (int n = 2; n <= degree; n += 2) radial_[n] = -radial_[n - 2] / ((2 * n - 1) * (2 * n - 3));
    each_in_octant(wave_steps, 16 * alpha, [&](const Numbers& /*wave*/, const Sides& at, double k, int copies) {
      if (k > 0) add(at, k, copies * 4 * M_PI / volume * std::exp(-k * k / (4 * alpha * alpha)) / (k * k), k);
    });
  }

  double operator()(int n, int m) const { return sums_[n * (degree_ + 1) + std::abs(m)]; }

 private:
  /// Sets radial_[n] to the regularised incomplete gamma function Q(n + 1/2, x^2), less 1 for a near image. Both forms
  /// add positive terms only.
  void set_gamma_ratios(double x, bool near) {
    double term = 2 * x * std::exp(-x * x) / std::sqrt(M_PI);
    double sum = std::erfc(x);
    for (int n = 0; n <= degree_; ++n) {
      radial_[n] = near ? -term : sum;
      sum += term;
      term *= x * x / (n + 1.5);
    }
    if (!near) return;
    for (int n = degree_ + 1; term > 1e-17 * -radial_[degree_]; ++n) {
      radial_[degree_] -= term;
      term *= x * x / (n + 1.5);
    }
    for (int n = degree_ - 1; n >= 0; --n) radial_[n] += radial_[n + 1];
  }

  /// Adds factor * base^n * radial_[n] * (n - m)! P_n^m(cos theta) cos(m phi).
  void add(const Sides& at, double length, double factor, double base) {
    const double x = at[0] / length * base, y = at[1] / length * base, z = at[2] / length * base;
    double re = factor, im = 0;
    for (int m = 0; m <= degree_; m += 2) {
      double current = re, previous = 0;
      for (int n = m; n <= degree_; ++n) {
        if (n % 2 == 0) sums_[n * (degree_ + 1) + m] += radial_[n] * current;
        const double next = (2 * n + 1) * z * current - (n * n - m * m) * base * base * previous;
        previous = current;
        current = next;
      }
      const double rise = (2 * m + 1) * (2 * m + 3);
      const double next_re = rise * (re * (x * x - y * y) - im * 2 * x * y);
      im = rise * (re * 2 * x * y + im * (x * x - y * y));
      re = next_re;
    }
  }

  int degree_;
  std::vector<double> sums_;
  std::vector<double> radial_;
};

}  // namespace

std::vector<Image> near_images(const Sides& sides, double rate) {
  std::vector<Image> images;
  each_in_octant(sides, near_reach(sides, rate), [&](const Numbers& image, const Sides& /*at*/, double, int) {
    if (!is_near(sides, rate, image)) return;
    const auto [i, j, k] = image;
    const auto narrow = [](int number) { return static_cast<std::int8_t>(number); };
    for (int x = -i; x <= i; x += std::max(1, 2 * i)) {
      for (int y = -j; y <= j; y += std::max(1, 2 * j)) {
        for (int z = -k; z <= k; z += std::max(1, 2 * k)) images.push_back({{narrow(x), narrow(y), narrow(z)}});
      }
    }
  });
  return images;
}

std::vector<double> far_image_matrix(const Sides& sides, double rate, int order) {
  const LatticeSums sums(sides, rate, 2 * order);
  const auto slot = [](int n, int m) { return std::size_t{1} * n * n + n + m; };
  const std::size_t slots = slot(order, order) + 1;
  std::vector<double> norms(slots);  // |A_n^m|
  for (int n = 0; n <= order; ++n) {
    for (int m = -n; m <= n; ++m) norms[slot(n, m)] = 1 / std::sqrt(std::tgamma(n - m + 1) * std::tgamma(n + m + 1));
  }

  // The M2L of docs/fmm.md, with M_n^-m = conj M_n^m.
  std::vector<double> matrix(slots * slots);
  for (int j = 0; j <= order; ++j) {
    for (int k = 0; k <= j; ++k) {
      for (int n = j % 2; n <= order; n += 2) {
        for (int m = (n + k) % 2 - n; m <= n; m += 2) {
          const int sign = ((std::abs(k - m) - k - std::abs(m)) / 2 + n) % 2 == 0 ? 1 : -1;
          const double entry = sign * norms[slot(n, m)] * norms[slot(j, k)] * sums(j + n, m - k);
          matrix[slot(j, k) * slots + slot(n, std::abs(m))] += entry;
          if (k > 0 && m != 0) matrix[slot(j, -k) * slots + slot(n, -std::abs(m))] += m > 0 ? entry : -entry;
        }
      }
    }
  }
  return matrix;
}

}  // namespace perch::fmm::detail
