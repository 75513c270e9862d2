#pragma once

// How many work items a team runs after setting its tables up.

#include <cstdint>
#include <limits>

#include <perch/core/compat.hpp>

namespace perch::detail {

/// The work items per team on a CPU, where a team is one thread. The result is a multiple of `chunk`.
inline std::int64_t cpu_team_items(std::int64_t count, std::int64_t chunk, bool dynamic, int threads) {
  const std::int64_t fewest = count / std::numeric_limits<int>::max() + 1;
  return round_up(max(fewest, dynamic ? 1 : divide_up(count, threads)), max<std::int64_t>(1, chunk));
}

/// A GPU team counts the points of an MDRange in 32 bits.
inline constexpr std::int64_t most_team_items = 1 << 30;

struct TeamLoad {
  std::int64_t count = 0;  ///< The work items of the whole launch.
  int team_size = 1;
  std::int64_t setup_bytes = 0;
  int item_bytes = 1;
  int items_per_thread = 0;  ///< The user's choice, or 0.
};

/// The work items per team that amortise the set-up, on a GPU with `resident` threads. Teams run in waves, and a
/// partial last wave lasts as long as a full one, so the number of waves must be large or whole.
template <class Tuning>
std::int64_t gpu_team_items(const TeamLoad& load, std::int64_t resident) {
  std::int64_t items = std::int64_t{load.team_size} * load.items_per_thread;
  if (items <= 0) {
    const std::int64_t teams = max<std::int64_t>(1, resident / load.team_size);
    const std::int64_t traffic = max<std::int64_t>(Tuning::team_traffic, Tuning::setup_multiple * load.setup_bytes);
    items = round_up(divide_up(traffic, load.item_bytes), load.team_size);
    const std::int64_t waves =
        load.setup_bytes >= Tuning::lasting_setup_bytes ? 1 : max<std::int64_t>(1, load.count / (teams * items));
    if (waves < Tuning::enough_waves) {
      items = traffic == Tuning::team_traffic
                  ? load.count / (teams * Tuning::enough_waves) / load.team_size * load.team_size
                  : divide_up(load.count, teams * waves);
    }
  }
  return max(min(items, most_team_items),
             max<std::int64_t>(load.team_size, load.count / std::numeric_limits<int>::max() + 1));
}

}  // namespace perch::detail
