#pragma once

// The optional members through which a kernel tells Perch about itself. docs/library.md describes them.

#include <array>
#include <cstdint>
#include <type_traits>

#include <perch/placement/list.hpp>

namespace perch::detail {

template <class Kernel, class = void>
struct PlacementsOf {
  using Type = AllPlacements;
};
template <class Kernel>
struct PlacementsOf<Kernel, std::void_t<typename Kernel::placements>> {
  using Type = typename Kernel::placements;
};

template <class Kernel, class = void>
inline constexpr bool has_convergent_lookups = false;
template <class Kernel>
inline constexpr bool has_convergent_lookups<Kernel, std::void_t<decltype(Kernel::convergent_lookups)>> =
    Kernel::convergent_lookups;

template <class Kernel, class = void>
inline constexpr int rows_per_item = 1;
template <class Kernel>
inline constexpr int rows_per_item<Kernel, std::void_t<decltype(Kernel::rows_per_item)>> = Kernel::rows_per_item;

template <class Kernel, class = void>
inline constexpr int item_bytes = 8;
template <class Kernel>
inline constexpr int item_bytes<Kernel, std::void_t<decltype(Kernel::item_bytes)>> = Kernel::item_bytes;

/// A shipped team kernel says so to spare the launch that a table past Kokkos's scratch needs.
template <class Kernel, class = void>
inline constexpr bool has_small_tables = false;
template <class Kernel>
inline constexpr bool has_small_tables<Kernel, std::void_t<typename Kernel::SmallTables>> = true;

template <class Kernel, class = void>
inline constexpr bool maps_rows = false;
template <class Kernel>
inline constexpr bool maps_rows<Kernel, std::void_t<decltype(std::declval<const Kernel&>().table_row(0))>> = true;

template <class Kernel, class = void>
inline constexpr bool sizes_own_scratch = false;
template <class Kernel>
inline constexpr bool
    sizes_own_scratch<Kernel, std::void_t<decltype(std::declval<const Kernel&>().team_shmem_size(1))>> = true;

template <class Kernel>
std::size_t own_team_scratch([[maybe_unused]] const Kernel& kernel, [[maybe_unused]] int team_size) {
  std::size_t bytes = 0;
  if constexpr (sizes_own_scratch<Kernel>) bytes = kernel.team_shmem_size(team_size);
  return bytes;
}

/// What a shipped kernel's `tuning_facts(items)` tells a tuner, where its type and its policy do not say it.
struct TuningFacts {
  std::int64_t items = 0;
  std::array<int, 3> settings = {};  ///< Those that change its speed.
};

template <class Kernel, class = void>
inline constexpr bool has_tuning_facts = false;
template <class Kernel>
inline constexpr bool has_tuning_facts<
    Kernel, std::enable_if_t<std::is_same_v<decltype(std::declval<const Kernel&>().tuning_facts(0)), TuningFacts>>> =
    true;

/// The first row of a per-item table that work item i reads.
template <class Kernel>
PERCH_INLINE std::int64_t table_row([[maybe_unused]] const Kernel& kernel, std::int64_t i) {
  if constexpr (maps_rows<Kernel>) {
    return kernel.table_row(i);
  } else {
    return i * rows_per_item<Kernel>;
  }
}

}  // namespace perch::detail
