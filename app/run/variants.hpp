#pragma once

#include <string>
#include <vector>

#include "model/workload.hpp"

namespace perch::app {

struct PlannedVariant {
  std::string name;  ///< The placement, then the values of the other axes that vary in the case.
  Options options;

  /// `distinct` ones are to be run; their reason, if any, says what they amount to on this backend.
  Support support;
  std::string same_as;  ///< For `same_as`: the name of the variant that is run in its stead.

  /// Whether an axis is `auto`. Variants that then agree in `fixed` are the candidates for one choice.
  bool automatic = false;
  Options fixed;  ///< The axes that are neither `auto` nor left to the workload.
};

/// The cross product of the case's axes, simplest first. An axis that is `auto` contributes all its values, or only
/// the one in PERCH_PLACEMENT. Throws InputError if every variant is skipped.
std::vector<PlannedVariant> plan_variants(const Case& deck_case, const Adapter& adapter, bool once);

/// Works out `support` and `same_as` for a list of variants, so that those that amount to one are run once.
std::vector<PlannedVariant> link_duplicates(std::vector<PlannedVariant> variants, const Adapter& adapter);

/// The variants that are to be run.
std::vector<PlannedVariant> distinct_variants(const std::vector<PlannedVariant>& variants);

}  // namespace perch::app
