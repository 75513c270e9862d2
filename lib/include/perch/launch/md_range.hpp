#pragma once

// The points of an MDRangePolicy, numbered tile by tile in the policy's own orders. Tiles at the upper edges keep their
// full count of numbers, so some numbers have no point.

#include <cstdint>
#include <utility>

#include <perch/core/divisor.hpp>
#include <perch/core/pack.hpp>
#include <perch/placement/base.hpp>

namespace perch::detail {

template <std::size_t, class T>
using Repeated = T;

template <class Policy>
struct MDRangeMap {
  static constexpr int rank = Policy::rank;
  using Index = typename Policy::index_type;
  using Point = Pack<Index, rank>;

  Index lower[rank];
  Index upper[rank];
  int tile[rank];

  explicit MDRangeMap(const Policy& policy) {
    for (int axis = 0; axis < rank; ++axis) {
      lower[axis] = static_cast<Index>(policy.m_lower[axis]);
      upper[axis] = static_cast<Index>(max(policy.m_lower[axis], policy.m_upper[axis]));
      tile[axis] = max(1, static_cast<int>(policy.m_tile[axis]));
    }
  }

  /// The axis that varies `step`-th fastest: within a tile (inner), or from tile to tile (outer).
  PERCH_INLINE static constexpr int inner_axis(int step) {
    return Policy::inner_direction == Kokkos::Iterate::Left ? step : rank - 1 - step;
  }
  PERCH_INLINE static constexpr int outer_axis(int step) {
    return Policy::outer_direction == Kokkos::Iterate::Left ? step : rank - 1 - step;
  }

  PERCH_INLINE Index tiles_along(int axis) const { return (upper[axis] - lower[axis] + tile[axis] - 1) / tile[axis]; }

  template <class Factor>
  PERCH_INLINE std::int64_t product(const Factor& factor) const {
    std::int64_t result = 1;
    PERCH_EACH
    for (int axis = 0; axis < rank; ++axis) result *= static_cast<std::int64_t>(factor(axis));
    return result;
  }
  PERCH_INLINE std::int64_t points() const {
    return product([&](int axis) { return upper[axis] - lower[axis]; });
  }
  PERCH_INLINE std::int64_t tiles() const {
    return product([&](int axis) { return tiles_along(axis); });
  }
  PERCH_INLINE std::int64_t tile_size() const {
    return product([&](int axis) { return tile[axis]; });
  }

  PERCH_INLINE std::int64_t item_at(const Point& point) const {
    std::int64_t outer = 0;
    std::int64_t inner = 0;
    PERCH_EACH
    for (int step = rank - 1; step >= 0; --step) {
      const int a = outer_axis(step);
      const int b = inner_axis(step);
      outer = outer * tiles_along(a) + (point[a] - lower[a]) / tile[a];
      inner = inner * tile[b] + (point[b] - lower[b]) % tile[b];
    }
    return outer * tile_size() + inner;
  }

  PERCH_INLINE Point corner_of(std::int64_t tile_number) const {
    Point point;
    PERCH_EACH
    for (int step = 0; step < rank; ++step) {
      const int axis = outer_axis(step);
      const auto count = static_cast<std::int64_t>(tiles_along(axis));
      point[axis] = lower[axis] + static_cast<Index>(tile_number % count) * tile[axis];
      tile_number /= count;
    }
    return point;
  }

  /// The inverse of item_at. In an edge tile, the point may lie beyond `upper`.
  PERCH_INLINE Point point_of(std::int64_t item) const {
    Point point = corner_of(item / tile_size());
    auto offset = static_cast<unsigned>(item % tile_size());
    PERCH_EACH
    for (int step = 0; step < rank; ++step) {
      point[inner_axis(step)] += offset % tile[inner_axis(step)];
      offset /= tile[inner_axis(step)];
    }
    return point;
  }
};

/// Each team runs `run` consecutive tiles of an MDRange.
template <class Policy>
struct MDRangeTiles {
  static constexpr bool is_whole_team = false;
  static constexpr bool is_range = false;
  using Map = MDRangeMap<Policy>;
  using Point = typename Map::Point;

  Map range;
  std::int64_t tiles;
  std::int64_t run;

  // For GPUs, which count tiles and a team's points in 32 bits.
  Divisor tile_size;
  Divisor tile_along[Map::rank];
  Divisor tiles_along[Map::rank];

  /// `items`: the work items per team, which are rounded up to whole tiles.
  MDRangeTiles(const Map& map, std::int64_t items)
      : range(map), tiles(map.tiles()), run(divide_up(items, map.tile_size())), tile_size(map.tile_size()) {
    for (int axis = 0; axis < Map::rank; ++axis) {
      tile_along[axis] = Divisor(map.tile[axis]);
      tiles_along[axis] = Divisor(map.tiles_along(axis));
    }
  }

  std::int64_t teams() const { return divide_up(tiles, run); }

  struct Of {
    Map range;
    MDRangeTiles operator()(std::int64_t items, int /*team_size*/) const { return {range, items}; }
  };

  /// Calls `visit(indices...)` for each point of one thread of a team.
  template <class Member, class Visit>
  PERCH_INLINE void for_each(const Member& team, [[maybe_unused]] const ThreadContext& thread,
                             const Visit& visit) const {
    const std::int64_t first = team.league_rank() * run;
    const std::int64_t last = min(tiles, first + run);
    if constexpr (is_host<typename Member::execution_space>) {
      for (std::int64_t tile = first; tile < last; ++tile) walk<Map::rank - 1>(range.corner_of(tile), visit);
    } else {
      const auto items = static_cast<std::uint32_t>(last - first) * tile_size.value;
      PERCH_NO_UNROLL
      for (std::uint32_t item = thread.rank; item < items; item += thread.size) {
        std::uint32_t tile = item;
        std::uint32_t offset = tile_size.split(tile);
        tile += static_cast<std::uint32_t>(first);
        Point point;
        PERCH_EACH
        for (int axis = 0; axis < Map::rank; ++axis) point[axis] = range.lower[axis];
        PERCH_EACH
        for (int step = 0; step < Map::rank; ++step) {
          const int a = Map::outer_axis(step);
          const int b = Map::inner_axis(step);
          const bool slowest = step == Map::rank - 1;
          point[a] += static_cast<typename Map::Index>(slowest ? tile : tiles_along[a].split(tile)) * range.tile[a];
          point[b] += static_cast<typename Map::Index>(slowest ? offset : tile_along[b].split(offset));
        }
        if (range.product([&](int axis) { return point[axis] < range.upper[axis]; }) != 0)
          spread(point, visit, std::make_index_sequence<Map::rank>());
      }
    }
  }

 private:
  /// Nested loops over a tile from its corner, the slowest axis outermost.
  template <int Step, class Visit>
  PERCH_INLINE void walk(Point point, const Visit& visit) const {
    if constexpr (Step < 0) {
      spread(point, visit, std::make_index_sequence<Map::rank>());
    } else {
      constexpr int axis = Map::inner_axis(Step);
      const auto end = min<typename Map::Index>(range.upper[axis], point[axis] + range.tile[axis]);
      for (; point[axis] < end; ++point[axis]) walk<Step - 1>(point, visit);
    }
  }

  template <class Visit, std::size_t... Axis>
  PERCH_INLINE static void spread(const Point& point, const Visit& visit, std::index_sequence<Axis...> /*axes*/) {
    visit(point[Axis]...);
  }
};

}  // namespace perch::detail
