#pragma once

#include <algorithm>
#include <cstdint>

#include "model/workload.hpp"
#include "run/context.hpp"

namespace perch::app {

/// How a rank's share is split into chunks, and how many are in flight at once.
struct ChunkPlan {
  Span share;
  std::int64_t chunk_units = 1;

  /// If set, one chunk is being read, two are on the device, and one is being checked and written. Otherwise there is
  /// one at a time.
  bool overlapped = true;

  std::int64_t chunks() const { return (share.count + chunk_units - 1) / chunk_units; }
  int slots() const { return static_cast<int>(std::min<std::int64_t>(chunks(), overlapped ? 4 : 1)); }
  int queues() const { return std::min(slots(), 2); }

  Span chunk(std::int64_t index) const {
    return {share.first + index * chunk_units, std::min(chunk_units, share.count - index * chunk_units)};
  }
};

/// The bytes of each input's buffer, and last the output's, for any chunk of this many units.
std::vector<std::int64_t> buffer_bytes(const Problem& problem, std::int64_t units);

/// Throws SystemError if not even one unit fits in memory.
ChunkPlan plan_chunks(const Problem& problem, const RunContext& context);

}  // namespace perch::app
