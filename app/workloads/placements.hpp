#pragma once

#include <utility>
#include <vector>

#include "model/key.hpp"

namespace perch::app {

/// The `placement` axis, from the library's list.
VariantAxis placement_axis();

/// The `team` axis of the workloads that launch a range, from the library's list of shapes.
VariantAxis team_axis();

inline VariantAxis width_axis(std::vector<ParameterValue> widths) {
  return {"width", "The bytes that a thread moves per access", std::move(widths)};
}

}  // namespace perch::app
