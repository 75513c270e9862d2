#pragma once

// The optional members through which a kernel tells Perch about itself. docs/library.md describes them.

#include <array>
#include <cstdint>
#include <type_traits>

#include <perch/placement/base.hpp>

namespace perch::detail {

template <class Kernel, class Default, class = void>
struct PlacementsOf {
  using Type = Default;
};
template <class Kernel, class Default>
struct PlacementsOf<Kernel, Default, std::void_t<typename Kernel::placements>> {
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

/// A shipped team kernel declares `SmallTables` to avoid compiling the launch for tables beyond Kokkos's scratch.
template <class Kernel, class = void>
inline constexpr bool has_small_tables = false;
template <class Kernel>
inline constexpr bool has_small_tables<Kernel, std::void_t<typename Kernel::SmallTables>> = true;

/// A shipped kernel declares that it does nothing but look up, so that the L1 cache limits it, not its occupancy.
template <class Kernel, class = void>
inline constexpr bool only_looks_up = false;
template <class Kernel>
inline constexpr bool only_looks_up<Kernel, std::void_t<typename Kernel::OnlyLookups>> = true;

template <class Kernel, class = void>
inline constexpr bool maps_rows = false;
template <class Kernel>
inline constexpr bool maps_rows<Kernel, std::void_t<decltype(std::declval<const Kernel&>().table_row(0))>> = true;

template <class Kernel, class = void>
inline constexpr bool sizes_own_scratch = false;
template <class Kernel>
inline constexpr bool
    sizes_own_scratch<Kernel, std::void_t<decltype(std::declval<const Kernel&>().team_shmem_size(1))>> = true;

/// Kokkos accepts `shmem_size` as another name for `team_shmem_size`.
template <class Kernel, class = void>
inline constexpr bool has_shmem_size = false;
template <class Kernel>
inline constexpr bool has_shmem_size<Kernel, std::void_t<decltype(std::declval<const Kernel&>().shmem_size(1))>> = true;

template <class Kernel>
std::size_t own_team_scratch([[maybe_unused]] const Kernel& kernel, [[maybe_unused]] int team_size) {
  std::size_t bytes = 0;
  if constexpr (sizes_own_scratch<Kernel>) bytes = kernel.team_shmem_size(team_size);
  if constexpr (has_shmem_size<Kernel>) bytes = kernel.shmem_size(team_size);
  return bytes;
}

/// The result of a shipped kernel's `tuning_facts(items)`: parts of the tuning key that its type and policy omit.
struct TuningFacts {
  std::int64_t items = 0;
  std::array<int, 3> settings = {};  ///< The run-time settings that affect the kernel's speed.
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
