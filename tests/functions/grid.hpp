#pragma once

#include "functions/support.hpp"

namespace perch::test {

struct Reference {
  long double value = 0;
  long double allowed = 0;
};

/// An Interpolant on awkward axes, and what it was made from.
template <class T, int Rank, int Count>
struct TestGrid {
  using Point = Pack<T, Rank>;
  std::vector<TestAxis<T>> axes;
  std::vector<T> values = {};

  int nodes() const {
    int count = 1;
    for (const TestAxis<T>& axis : axes) count *= axis.size();
    return count;
  }

  Interpolant<T, Rank, Count> function() const {
    std::array<Axis<T>, Rank> handles;
    for (int a = 0; a < Rank; ++a) handles[a] = axes[a].axis;
    return {"grid", handles, values};
  }

  /// One point in four is a node.
  std::vector<Point> points(Random& random, int count) const {
    std::vector<Point> all(count);
    for (int a = 0; a < Rank; ++a) {
      const std::vector<T> awkward = axes[a].points(random);
      for (int i = 0; i < count; ++i)
        all[i][a] = i % 4 == 0 ? axes[a].knots[random.below(axes[a].size())] : awkward[random.below(awkward.size())];
    }
    return all;
  }

  /// The sum over the corners that have a weight. With `along`, the derivative along that axis.
  Reference reference(const Point& point, int quantity, int along = -1) const {
    std::array<Between, Rank> at;
    for (int a = 0; a < Rank; ++a) at[a] = axes[a].between(point[a]);
    Reference sum;
    long double largest = 0;
    long double growth = along < 0 ? 1 : 2 * std::abs(at[along].slope);
    long double doubt = along < 0 ? 0 : (axes[along].even ? 1e4 : 4) * epsilon<T>;
    bool is_node = along < 0;
    for (int corner = 0; corner < 1 << Rank; ++corner) {
      long double weight = 1;
      int node = 0;
      for (int a = 0; a < Rank; ++a) {
        const bool high = (corner >> a & 1) != 0;
        weight *= a == along ? (high ? 1 : -1) * at[a].slope : high ? at[a].weight : 1 - at[a].weight;
        node = node * axes[a].size() + (high ? at[a].high : at[a].low);
      }
      if (weight == 0) continue;
      sum.value += weight * values[node * Count + quantity];
      largest = std::max<long double>(largest, std::abs(values[node * Count + quantity]));
    }
    for (int a = 0; a < Rank; ++a) {
      if (a == along) continue;
      growth *= std::abs(1 - at[a].weight) + std::abs(at[a].weight);
      doubt += 2 * at[a].doubt + 2 * epsilon<T>;
      is_node = is_node && at[a].doubt == 0;
    }
    sum.allowed = is_node || !std::isfinite(sum.value) ? 0 : largest * growth * doubt;
    return sum;
  }
};

template <class T, int Rank, int Count>
TestGrid<T, Rank, Count> any_grid(Random& random) {
  TestGrid<T, Rank, Count> grid;
  for (int a = 0; a < Rank; ++a) grid.axes.push_back(any_axis<T>(random, Rank == 1 ? 40 : Rank < 4 ? 8 : 4));
  grid.values = tabulate<T>(grid.nodes() * Count, [&](std::int64_t /*i*/) { return 4 * random.unit() - 1; });
  return grid;
}

}  // namespace perch::test
