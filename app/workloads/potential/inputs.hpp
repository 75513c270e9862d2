#pragma once

#include <optional>
#include <vector>

#include "workloads/operand.hpp"
#include "workloads/potential/adapter.hpp"

namespace perch::app {

/// The settings and arrays of a `potential` case. All arrays but the given ones have the case's precision.
struct PotentialInputs {
  PotentialConfig config;
  Operand positions;
  Operand charges;                       ///< One for each position, or one for all.
  Operand targets;                       ///< The positions, if the deck gives none.
  Operand given_charges;                 ///< Before conversion.
  std::optional<Operand> given_dipoles;  ///< A row for each position, or one for all.
};

std::vector<Key> potential_keys();

PotentialInputs potential_inputs(const Case& deck_case);

}  // namespace perch::app
