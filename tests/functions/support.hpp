#pragma once

// Awkward axes and points, a reference in long double, and a way to call a function in every storage.

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <random>

#include <perch/interpolant.hpp>

#include "library/support.hpp"

namespace perch::test {

template <class T>
inline constexpr T infinity = std::numeric_limits<T>::infinity();
template <class T>
inline constexpr T epsilon = std::numeric_limits<T>::epsilon();
template <class T>
inline constexpr T no_number = std::numeric_limits<T>::quiet_NaN();

using Precisions = testing::Types<float, double>;

class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}
  double unit() { return std::ldexp(static_cast<double>(engine_() >> 11), -53); }
  int below(std::size_t count) { return static_cast<int>(engine_() % count); }

 private:
  std::mt19937_64 engine_;
};

/// A coordinate between two knots, by their stored numbers. `doubt` bounds the error of a kernel's weight.
struct Between {
  int low = 0;
  int high = 0;
  long double weight = 0;
  long double slope = 0;  ///< Of the weight.
  long double doubt = 0;
};

/// An Axis, and what it was made from.
template <class T>
struct TestAxis {
  std::vector<T> knots;
  Outside below;
  Outside above;
  Axis<T> axis;
  bool even = false;

  int size() const { return static_cast<int>(knots.size()); }
  bool descends() const { return knots.back() < knots.front(); }

  /// By a linear scan from the least knot, so that the greater side of a jump wins.
  Between between(T x) const {
    if (std::isnan(x)) return {0, 0, x, x};
    if (size() == 1) return {};
    const auto stored = [&](int i) { return descends() ? size() - 1 - i : i; };
    int i = 0;
    while (i + 2 < size() && knots[stored(i + 1)] <= x) ++i;
    const long double a = knots[stored(i)];
    const long double b = knots[stored(i + 1)];
    if (x < a && (below == Outside::clamp || a == b)) return {stored(i), stored(i)};
    if ((x > b && above == Outside::clamp) || a == b) return {stored(i + 1), stored(i + 1)};
    const long double weight = (x - a) / (b - a);
    const long double reach = std::max(std::abs(knots.front()), std::abs(knots.back())) / (b - a);
    const long double doubt = x == a || x == b ? 0 : (4 + (even ? 2 * reach + 4 * size() : 0)) * (1 + std::abs(weight));
    return {stored(i), stored(i + 1), weight, 1 / (b - a), doubt * epsilon<T>};
  }

  /// Some knots with their neighbours, points in between, and points outside.
  std::vector<T> points(Random& random) const {
    const T length = std::max<T>(std::abs(knots.back() - knots.front()), std::numeric_limits<T>::min());
    std::vector<T> all{no_number<T>, std::min(knots.front(), knots.back()) - length / 4,
                       std::max(knots.front(), knots.back()) + length / 4};
    for (int n = 0; n < std::min(size(), 100); ++n) {
      const int i = size() <= 100 || n == 0 ? n : n == 1 ? size() - 1 : random.below(size());
      const T next = knots[std::min(i + 1, size() - 1)];
      all.insert(all.end(), {knots[i], std::nextafter(knots[i], -infinity<T>), std::nextafter(knots[i], infinity<T>),
                             static_cast<T>(knots[i] + random.unit() * (next - knots[i]))});
    }
    if (below == Outside::clamp) all.push_back(-infinity<T>);
    if (above == Outside::clamp) all.push_back(infinity<T>);
    return all;
  }
};

enum class Knots { even, uneven, crowded, repeated, count };

/// Ascending or descending, with a rule at random for each end.
template <class T>
TestAxis<T> any_axis(Random& random, Knots kind, int count) {
  const auto any_rule = [&] { return random.below(2) == 0 ? Outside::clamp : Outside::extrapolate; };
  TestAxis<T> made{{}, any_rule(), any_rule(), {}, kind == Knots::even};
  const bool descends = random.below(2) == 0;
  const auto first = static_cast<T>(std::array<double, 4>{0.0, -0.3, 1.0, 1000.1}.at(random.below(4)));
  if (made.even) {
    const auto last = static_cast<T>(first + (descends ? -1 : 1) * (0.7 + count * random.unit()));
    made.axis = Axis<T>::even(first, last, count, made.below, made.above);
    for (int i = 0; i < count; ++i) made.knots.push_back(made.axis.knot(i));
    return made;
  }
  made.knots = {first};
  while (made.size() < count) {
    const T last = made.knots.back();
    const bool is_inner = made.size() > 1 && made.size() + 1 < count;
    const double step = kind != Knots::crowded || !is_inner ? 0.01 + random.unit() : std::pow(10, -30 * random.unit());
    const bool repeats = kind == Knots::repeated && random.below(3) == 0;
    made.knots.push_back(repeats ? last : std::max(static_cast<T>(last + step), std::nextafter(last, infinity<T>)));
  }
  if (descends) std::reverse(made.knots.begin(), made.knots.end());
  made.axis = Axis<T>("axis", made.knots, made.below, made.above);
  return made;
}

template <class T>
TestAxis<T> any_axis(Random& random, int most_knots) {
  const auto kind = static_cast<Knots>(random.below(static_cast<int>(Knots::count)));
  return any_axis<T>(random, kind, 1 + random.below(most_knots));
}

/// Whether a result is the expected one: the same NaN or infinity, or within `allowed`.
template <class T>
testing::AssertionResult is_close(T found, long double expected, long double allowed) {
  if (std::isnan(expected) ? std::isnan(found) : found == expected || std::abs(found - expected) <= allowed)
    return testing::AssertionSuccess();
  return testing::AssertionFailure() << found << " is off " << expected << " by " << found - expected << ", not "
                                     << allowed;
}

/// out(i) = call(in(i)).
template <class Call, class In, class Out>
struct CallAtEach {
  Call call;
  Kokkos::View<In*> in;
  Kokkos::View<Out*> out;
  KOKKOS_FUNCTION void operator()(int i) const { out(i) = call(in(i)); }
};

/// Checks a functor that holds functions: on the host, and in every candidate of a launch.
/// `check(input, output)` is called until a test has failed.
template <class Call, class In, class Check>
void check_everywhere(const Call& call, const std::vector<In>& inputs, const Check& check) {
  using Out = decltype(call(inputs[0]));
  const CallAtEach<Call, In, Out> kernel{call, to_device(inputs), Kokkos::View<Out*>("out", inputs.size())};
  const auto check_output = [&](const std::string& where) {
    SCOPED_TRACE(where);
    const std::vector<Out> outputs = to_host(kernel.out);
    for (std::size_t i = 0; i < inputs.size() && !testing::Test::HasFailure(); ++i) check(inputs[i], outputs[i]);
    Kokkos::deep_copy(Kokkos::View<char*>(reinterpret_cast<char*>(kernel.out.data()), sizeof(Out) * inputs.size()),
                      0x7E);
  };
  for (std::size_t i = 0; i < inputs.size() && !testing::Test::HasFailure(); ++i) check(inputs[i], call(inputs[i]));
  DryRun dry;
  perch::parallel_for("check", inputs.size(), dry, kernel);
  for (const CheckedCandidate& candidate : dry.candidates()) {
    // Team shapes change no read.
    if (candidate.support.status != Support::Status::ok || !candidate["team"].empty()) continue;
    perch::parallel_for("check", inputs.size(), Choice(candidate), kernel);
    check_output(to_string(candidate));
  }
}

}  // namespace perch::test
