#pragma once

// How the translation kernels divide a batch. A group has one translation for each lane of a vector, and a tile is the
// groups that a team holds in scratch at once.

#include <cstdint>

#include <perch/backend/device.hpp>
#include <perch/backend/lanes.hpp>
#include <perch/backend/streaming.hpp>
#include <perch/fmm/detail/backend/kernel_parameters.hpp>

namespace perch::fmm::detail {

/// The scratch level of a tile. A CPU's level 0 is limited to its L1 cache, which is too small.
template <class Space>
inline constexpr int tile_level = is_host<Space> ? 1 : 0;

template <class Space>
struct Tiling {
  int group_bits = 0;  ///< A tile has 2^group_bits groups.
  int bytes = 0;
  int tiles_per_team = 1;

  Tiling() = default;

  /// As many groups as fit in `budget` bytes, up to 2^max_bits. On a CPU a tile is one group, and a team loops over
  /// tiles.
  Tiling(const Space& space, std::int64_t groups, int group_bytes, std::int64_t budget, int max_bits) {
    while (!is_host<Space> && group_bits < max_bits && (group_bytes << (group_bits + 1)) <= budget) ++group_bits;
    bytes = group_bytes << group_bits;
    if (is_host<Space>) {
      tiles_per_team =
          static_cast<int>(min<std::int64_t>(1 << 24, max<std::int64_t>(1, divide_up(groups, space.concurrency()))));
    }
  }

  PERCH_INLINE int bits() const { return is_host<Space> ? 0 : group_bits; }
  PERCH_INLINE int groups() const { return 1 << bits(); }

  template <class Policy>
  Policy policy(const Space& space, std::int64_t group_count, int team_size) const {
    const auto teams = static_cast<int>(divide_up(group_count, std::int64_t{groups()} * tiles_per_team));
    return Policy(space, teams, is_host<Space> ? 1 : team_size)
        .set_scratch_size(tile_level<Space>, Kokkos::PerTeam(bytes + scratch_alignment<Space>));
  }

  /// Calls `work(first)` with the first translation of each of the team's tiles.
  template <class Member, class Work>
  PERCH_INLINE void for_each_tile(const Member& team, int lanes, std::int64_t count, const Work& work) const {
    const int tiles = is_host<Space> ? tiles_per_team : 1;
    std::int64_t first = std::int64_t{team.league_rank()} * tiles * groups() * lanes;
    for (int tile = 0; tile < tiles && first < count; ++tile, first += groups() * lanes) work(first);
  }
};

inline namespace PERCH_ISA {

/// Overlaps a CPU's memory traffic with the arithmetic of a tile: it prefetches the next tile and streams out the last.
class BackgroundCopies {
 public:
  PERCH_INLINE void fetch(const void* from, int bytes) {
    fetch_from_ = from;
    fetched_ = 0;
    fetch_bytes_ = bytes;
  }

  /// `from` must stay as it is until finish.
  PERCH_INLINE void send(void* to, const void* from, int bytes) {
    const int head = min<int>(bytes, (0 - reinterpret_cast<std::uintptr_t>(to)) % cache_line);
    const int tail = bytes - (bytes - head) % cache_line;
    send_to_ = static_cast<char*>(to);
    send_from_ = static_cast<const char*>(from);
    memcpy(send_to_, send_from_, head);
    memcpy(send_to_ + tail, send_from_ + tail, bytes - tail);
    sent_ = head;
    send_bytes_ = tail;
  }

  /// Divides the traffic evenly among `steps` calls of step.
  PERCH_INLINE void spread_over(int steps) { stride_ = (fetch_bytes_ / cache_line / max(1, steps) + 1) * cache_line; }

  PERCH_INLINE void step() {
#ifndef PERCH_GPU_PASS
    prefetch(fetch_from_, fetched_, min(stride_, fetch_bytes_ - fetched_));
    fetched_ += stride_;
    send_part(stride_);
#endif
  }

  PERCH_INLINE void finish() { send_part(send_bytes_); }

 private:
  PERCH_INLINE void send_part(int most) {
    const int bytes = min(most, send_bytes_ - sent_);
    if (bytes > 0) stream_lines(send_to_ + sent_, send_from_ + sent_, bytes);
    sent_ += bytes;
  }

  const void* fetch_from_ = nullptr;
  char* send_to_ = nullptr;
  const char* send_from_ = nullptr;
  int fetched_ = 0;
  int fetch_bytes_ = 0;
  int sent_ = 0;
  int send_bytes_ = 0;
  int stride_ = 0;
};

}  // namespace PERCH_ISA

/// Divides numbers below 2^20 without the cost of an integer division.
struct SmallDivisor {
  float inverse;

  PERCH_INLINE explicit SmallDivisor(int divisor) : inverse(1.0F / static_cast<float>(divisor)) {}
  PERCH_INLINE int into(int number) const { return static_cast<int>((static_cast<float>(number) + 0.5F) * inverse); }
};

/// Calls `task(i)` for each i below `count`, divided among the team, and ends with a barrier.
template <class Member, class Task>
PERCH_INLINE void team_for(const Member& team, int count, const Task& task) {
  constexpr bool one_thread = is_host<typename Member::execution_space>;
  PERCH_NO_UNROLL
  for (int i = one_thread ? 0 : team.team_rank(); i < count; i += one_thread ? 1 : team.team_size()) task(i);
  if (!one_thread) team.team_barrier();
}

}  // namespace perch::fmm::detail
