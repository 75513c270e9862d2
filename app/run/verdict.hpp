#pragma once

#include <optional>
#include <string>

#include "model/workload.hpp"

namespace perch::app {

/// The best variant and its no-lookup twin, timed side by side.
struct TwinTimes {
  Timing best;
  Timing twin;
};

/// What is known of a case's best variant beside its times.
struct Evidence {
  Problem::Arithmetic arithmetic;
  std::int64_t launches = 1;
  std::optional<TwinTimes> twin;  ///< None if the kernel reads no table.
};

struct Verdict {
  std::string bottleneck;
  std::string text;
};

/// Explains a result whose `best` and `cache` are set, against the machine's ceilings.
Verdict judge(const CaseResult& result, const Evidence& evidence, const Machine& machine);

}  // namespace perch::app
