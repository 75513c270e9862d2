#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>

namespace perch::app {

/// The lowest i in [0, count) for which `is_bad(i)`, found on all threads. Hits are expected to be rare, so each block
/// is scanned without a branch, which vectorises, and searched only after a hit.
template <class Predicate>
std::optional<std::int64_t> find_first(std::int64_t count, Predicate is_bad) {
  constexpr std::int64_t block = 4096;
  std::int64_t first = count;
#pragma omp parallel for firstprivate(is_bad) reduction(min : first) if (count > block)
  for (std::int64_t begin = 0; begin < count; begin += block) {
    if (first < begin) continue;
    const std::int64_t end = std::min(count, begin + block);
    std::uint8_t hit = 0;
    for (std::int64_t i = begin; i < end; ++i) hit |= static_cast<std::uint8_t>(is_bad(i));
    if (hit == 0) continue;
    std::int64_t i = begin;
    while (!is_bad(i)) ++i;
    first = std::min(first, i);
  }
  return first < count ? std::optional(first) : std::nullopt;
}

template <class Real>
std::optional<std::int64_t> first_not_finite(const Real* values, std::int64_t count) {
  return find_first(count, [values](std::int64_t i) { return !std::isfinite(values[i]); });
}

}  // namespace perch::app
