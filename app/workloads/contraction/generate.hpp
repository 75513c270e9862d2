#pragma once

#include <cstdint>

#include "model/array.hpp"
#include "workloads/contraction/adapter.hpp"

namespace perch::app {

/// [count, (P+1)^2] random coefficients. Degree n scales as r^n, with r from 0.5 to 0.87 length units for each row.
ArrayPtr generate_expansions(const ContractionConfig& config, std::int64_t count, std::uint64_t seed);

/// [count, 3], for boxes whose side is the length unit: config.length_unit, or `units` [count] if not null. Shifts are
/// 2 to 5 sides long for M2L, and up to 0.87 otherwise. The rows cycle through `different` shifts, which are an
/// octree's if `different` is 316 for M2L or 8 otherwise.
ArrayPtr generate_shifts(const ContractionConfig& config, std::int64_t count, std::int64_t different, ArrayPtr units,
                         std::uint64_t seed);

}  // namespace perch::app
