#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <perch/core/access_pattern.hpp>

namespace perch::detail {

/// What decides whether a kernel can run without its lookups, for one table.
struct LookupTotals {
  std::int64_t most = 0;             ///< By one thread for one work item.
  bool steady = true;                ///< Nearly every work item that reads the table makes that many.
  bool all_read_first_entry = true;  ///< Of those.
};

/// The findings of a watched launch.
struct Watched {
  std::vector<AccessPattern> patterns;
  std::vector<LookupTotals> totals;
  std::string overrun;  ///< A sentence on the first index outside a table; empty if there was none.
};

}  // namespace perch::detail
