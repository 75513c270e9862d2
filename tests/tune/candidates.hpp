#pragma once

#include <string_view>

#include <perch/core/candidate.hpp>

namespace perch::test {

/// As a launch would list it. `constant` and `by_value` are read through the constant cache.
inline CheckedCandidate listed(int kernel, std::string_view name, TeamShape shape = {}, const Support& support = {}) {
  const bool constant = name == "constant" || name == "by_value";
  const Candidate candidate{
      {"placement", PlacementInfo{name, {}, {}, constant ? ReadPath::constant_cache : ReadPath::scratch}}};
  return {shape.team_size > 0 ? candidate.with("team", shape) : candidate, support, kernel, !constant};
}

}  // namespace perch::test
