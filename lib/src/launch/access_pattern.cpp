#include <perch/core/access_pattern.hpp>

#include <algorithm>
#include <array>
#include <cmath>

namespace perch::detail {

void summarise_warp_reads(AccessPattern& pattern, const std::vector<std::int64_t>& entries) {
  constexpr int line_bytes = 128;
  constexpr int bank_bytes = 4;
  constexpr int banks = 32;
  // Only a sample of the reads is sorted, since sorting all would cost a tuner a dozen launches. The stride is odd, so
  // that the sample is not confined to one lookup of a loop.
  const std::size_t logged = entries.size() / warp_read_lanes;
  const std::size_t stride = logged / 512 | 1;
  const std::size_t reads = (logged + stride - 1) / stride;
  if (reads == 0) return;
  std::int64_t different = 0;
  std::int64_t lines = 0;
  std::int64_t accesses = 0;
  for (std::size_t read = 0; read < reads; ++read) {
    std::array<std::int64_t, warp_read_lanes> lanes{};
    std::copy_n(entries.data() + read * stride * warp_read_lanes, warp_read_lanes, lanes.begin());
    std::sort(lanes.begin(), lanes.end());
    std::array<int, banks> words_in_bank{};
    std::int64_t last = -1;
    for (const std::int64_t entry : lanes) {
      if (entry == last) continue;
      const auto is_new = [&](int bytes) {
        return last < 0 || entry * pattern.entry_bytes / bytes != last * pattern.entry_bytes / bytes;
      };
      ++different;
      if (is_new(line_bytes)) ++lines;
      if (is_new(bank_bytes)) ++words_in_bank[entry * pattern.entry_bytes / bank_bytes % banks];
      last = entry;
    }
    accesses += *std::max_element(words_in_bank.begin(), words_in_bank.end());
  }
  pattern.entries_per_warp = static_cast<double>(different) / static_cast<double>(reads);
  pattern.lines_per_warp = static_cast<double>(lines) / static_cast<double>(reads);
  pattern.bank_turns = static_cast<double>(accesses) / static_cast<double>(reads);
}

std::string why_pruned(const PlacementInfo& placement, const std::vector<AccessPattern>& patterns) {
  constexpr double most_constant_accesses = 8;
  constexpr std::int64_t most_private_bytes = 256;  // 2,048 resident threads then need twice the L1 cache.
  double lookups = 0;
  double accesses = 0;
  std::int64_t shared_bytes = 0;
  for (const AccessPattern& pattern : patterns) {
    if (pattern.pinned || pattern.entries_per_warp == 0) continue;
    lookups += pattern.lookups_per_item;
    accesses += pattern.lookups_per_item * pattern.entries_per_warp;
    if (!pattern.per_item) shared_bytes += pattern.entries * pattern.entry_bytes;
  }
  if (placement.path == ReadPath::constant_cache && lookups > 0 && accesses >= most_constant_accesses * lookups) {
    return "constant memory would need " + std::to_string(std::lround(accesses / lookups)) +
           " serialised accesses for a warp's lookup";
  }
  if (placement.path == ReadPath::local_memory && shared_bytes > most_private_bytes) {
    return "a copy of " + std::to_string(shared_bytes) + " bytes for each thread would overflow the L1 cache";
  }
  return {};
}

}  // namespace perch::detail
