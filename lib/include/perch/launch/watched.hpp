#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <perch/core/access_pattern.hpp>

namespace perch::detail {

/// One table's lookup counts, which decide whether the no-lookup twin is safe.
struct LookupTotals {
  std::int64_t most = 0;             ///< The most lookups by one thread for one work item.
  bool steady = true;                ///< Items that read the table average at least 95% of `most` lookups.
  bool all_read_first_entry = true;  ///< Every work item that reads the table reads entry 0.
};

/// The findings of a watched launch.
struct Watched {
  std::vector<AccessPattern> patterns;
  std::vector<LookupTotals> totals;
  std::string overrun;  ///< A sentence on the first index outside a table; empty if there was none.
};

}  // namespace perch::detail
