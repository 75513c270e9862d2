#pragma once

#include <cstdint>

#include "model/array.hpp"
#include "workloads/contraction/adapter.hpp"

namespace perch::app {

/// [count, (P+1)^2]: what sources 0.5 to 0.87 length units from each centre might give, so degree n falls off like
/// that radius to the n.
ArrayPtr generate_expansions(const ContractionConfig& config, std::int64_t count, std::uint64_t seed);

/// [count, 3], for boxes whose side is the length unit: config.length_unit, or `units` [count] if not null. Shifts are
/// 2 to 5 sides long for M2L and up to 0.87 otherwise. Rows take `different` shifts in turn, which are an octree's if
/// that is their number there: 316 for M2L, otherwise 8.
ArrayPtr generate_shifts(const ContractionConfig& config, std::int64_t count, std::int64_t different, ArrayPtr units,
                         std::uint64_t seed);

}  // namespace perch::app
