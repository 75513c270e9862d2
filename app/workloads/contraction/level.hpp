#pragma once

// M2L as a fast multipole method does it: each box of one level of an octree sums the translations of its list.

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>
#include <vector>

#include "workloads/contraction/adapter.hpp"

namespace perch::app {

/// A cube of boxes, numbered with x fastest. A unit is one box, and there are no inputs.
struct LevelConfig {
  int order = 0;
  bool in_double = true;
  int boxes = 0;        ///< Along a side.
  ArrayPtr multipoles;  ///< Complex, with real symmetry.
};

struct ListEntry {
  int source;
  std::array<int, 3> offset;
};

/// Along one axis, the boxes that touch box `at`, or whose parents touch its parent.
inline Span neighbour_range(int boxes, int at, bool of_parent) {
  const int first = std::max(0, of_parent ? at / 2 * 2 - 2 : at - 1);
  return {first, std::min(boxes, of_parent ? at / 2 * 2 + 4 : at + 2) - first};
}

/// The children of the neighbours of a box's parent, except those that touch the box.
inline std::vector<ListEntry> interaction_list(int boxes, std::int64_t target) {
  const auto box = static_cast<int>(target);
  const std::array<int, 3> at{box % boxes, box / boxes % boxes, box / boxes / boxes};
  const auto reach = [&](int axis) { return neighbour_range(boxes, at[axis], true); };
  std::vector<ListEntry> list;
  for (auto z = static_cast<int>(reach(2).first); z < reach(2).end(); ++z) {
    for (auto y = static_cast<int>(reach(1).first); y < reach(1).end(); ++y) {
      for (auto x = static_cast<int>(reach(0).first); x < reach(0).end(); ++x) {
        const std::array<int, 3> offset{x - at[0], y - at[1], z - at[2]};
        if (std::any_of(offset.begin(), offset.end(), [](int step) { return std::abs(step) > 1; }))
          list.push_back({(z * boxes + y) * boxes + x, offset});
      }
    }
  }
  return list;
}

/// For a case with the key `boxes`.
std::unique_ptr<Problem> level_problem(const Case& deck_case);

std::unique_ptr<Adapter> level_adapter(const LevelConfig& config);

}  // namespace perch::app
