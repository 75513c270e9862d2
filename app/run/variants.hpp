#pragma once

#include <memory>
#include <string>
#include <vector>

#include "model/workload.hpp"

namespace perch::app {

struct PlannedVariant {
  /// The name is the placement, then the values of the other axes that vary. Only a variant that is `ok` runs; its
  /// `reason`, if any, names the variant that it is equivalent to on this backend.
  VariantResult description;
  bool reads_table = false;
  Candidate fixed = {};  ///< The axes that are neither `auto` nor left to the workload.
};

/// A case with its tables on the device and its variants worked out.
struct PlannedCase {
  const Case& deck_case;
  const Problem& problem;
  std::unique_ptr<Adapter> adapter;
  std::vector<PlannedVariant> variants;  ///< Simplest first.

  /// Whether any axis is `auto`. Variants with equal `fixed` are then the candidates for one choice.
  bool automatic = false;
  bool automatic_placement = false;
};

/// The variants are the cross product of the case's axes. An axis that is `auto` contributes all its values, or only
/// the one in PERCH_PLACEMENT. Throws InputError if every variant is skipped.
PlannedCase plan_case(const Case& deck_case, const Problem& problem, bool once);

}  // namespace perch::app
