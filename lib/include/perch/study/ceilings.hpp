#pragma once

// Measures the hardware's ceilings: copy bandwidth, multiply-add rate and launch latency.

#include <algorithm>
#include <limits>
#include <vector>

#include <perch/backend/lanes.hpp>
#include <perch/backend/streaming.hpp>
#include <perch/engine/result.hpp>
#include <perch/engine/sampler.hpp>
#include <perch/study/kokkos_queue.hpp>

namespace perch::detail {
inline namespace PERCH_ISA {

/// The seconds of the fastest launch. On a CPU, which other programs can slow for long periods, it uses the best
/// sample.
template <class Space>
double best_seconds(KokkosQueue<Space>& queue, const std::vector<engine::Launch>& launches) {
  for (const engine::Launch& launch : launches) launch();
  double best = std::numeric_limits<double>::infinity();
  for (const engine::Measurement& measured : sample(queue, launches, {0, 1, 6, 6})) {
    best = min(best, is_host<Space> ? measured.time.low : measured.time.median);
  }
  return best;
}

/// Fills memory with pseudo-random words, since some hardware copies zeros faster than real data.
struct Scramble {
  std::uint64_t* words;
  KOKKOS_FUNCTION void operator()(std::int64_t i) const { words[i] = (i + 1) * 0x9e3779b97f4a7c15U; }
};

/// Copies 16 bytes per GPU thread.
template <class Space>
struct CopyPacks {
  const char* from;
  char* to;
  KOKKOS_FUNCTION void operator()(const typename Kokkos::TeamPolicy<Space>::member_type& team) const {
    const std::int64_t at = 16 * (std::int64_t{team.league_rank()} * team.team_size() + team.team_rank());
    store_pack(to + at, load_pack<16>(from + at));
  }
};

/// Copies cache lines on a CPU, from `Streams` places at once, since one stream may not saturate a core's memory
/// requests.
template <int Streams>
struct CopyLines {
  static constexpr std::int64_t block = 256 * 1024;
  const char* from;
  char* to;
  bool streaming;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    const char* source = from + i * block;
    char* target = to + i * block;
    for (std::int64_t line = 0; line < block / Streams; line += cache_line) {
      for (std::int64_t at = line; at < block; at += block / Streams) {
        prefetch(source, at + CpuParameters::prefetch_bytes, cache_line);
        store_once(target + at, load_pack<cache_line>(source + at), streaming);
      }
    }
    finish_streaming();
  }
};

/// The bandwidth of the best of several copies of data far larger than the caches. A low ceiling would overrate every
/// kernel.
template <class Space>
double copy_gbs(KokkosQueue<Space>& queue) {
  constexpr std::int64_t mebibyte = 1 << 20;
  const Space& space = queue.space();
  std::int64_t bytes = 1024 * mebibyte;
  if (is_host<Space>) bytes = std::clamp(4 * DeviceTraits<Space>::cache_bytes(space), 256 * mebibyte, bytes);
  if (const std::int64_t free = DeviceTraits<Space>::free_bytes(space); free > 0) bytes = min(bytes, free / 3);
  bytes = max(mebibyte, bytes / mebibyte * mebibyte);
  const auto memory =
      allocate<Kokkos::View<char*, typename Space::memory_space>>(space, "perch::ceiling", 2 * bytes + cache_line);
  if (is_host<Space>) engine::advise_huge_pages(memory.data(), 2 * bytes);
  char* from = memory.data() + (0 - reinterpret_cast<std::uintptr_t>(memory.data())) % cache_line;
  char* to = from + bytes;
  Kokkos::parallel_for("perch::scramble", Range<Space>(space, 0, bytes / 8),
                       Scramble{reinterpret_cast<std::uint64_t*>(from)});

  std::vector<engine::Launch> copies{[&] { queue.copy(to, from, bytes); }};
  const auto add = [&](const auto& policy, const auto& kernel) {
    copies.emplace_back([=] { Kokkos::parallel_for("perch::copy_ceiling", policy, kernel); });
  };
  if constexpr (is_host<Space>) {
    const Range<Space> blocks(space, 0, bytes / CopyLines<1>::block);
    add(blocks, CopyLines<1>{from, to, true});
    add(blocks, CopyLines<4>{from, to, true});
    add(blocks, CopyLines<1>{from, to, false});
  } else {
    for (const int size : {128, 256, 512}) {
      add(Kokkos::TeamPolicy<Space>(space, static_cast<int>(bytes / 16 / size), size), CopyPacks<Space>{from, to});
    }
  }
  return 2e-9 * static_cast<double>(bytes) / best_seconds(queue, copies);
}

/// Runs enough independent multiply-add chains to fill the pipelines of a CPU or a GPU.
template <class Space, class T>
struct MultiplyAdd {
  using Of = LanesOf<Space, T>;
  static constexpr int chains = 12;
  static constexpr int length = 4096;
  T* sink;
  T factor;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    typename Of::Type values[chains];
    const auto term = Of::all(factor);
    PERCH_UNROLL
    for (int c = 0; c < chains; ++c)
      values[c] = Of::from([&](int lane) { return static_cast<T>(i + c + chains * lane); });
    for (int step = 0; step < length; step += 8) {
      PERCH_UNROLL
      for (int repeat = 0; repeat < 8; ++repeat) {
        PERCH_UNROLL
        for (int c = 0; c < chains; ++c) values[c] = values[c] * term + term;
      }
    }
    T sum = 0;
    PERCH_UNROLL
    for (int c = 0; c < chains; ++c) {
      for (int lane = 0; lane < Of::width; ++lane) sum += values[c][lane];
    }
    if (sum < 0) *sink = sum;  // Never true, but it keeps the compiler from removing the work.
  }
};

template <class T, class Space>
double fma_gflops(KokkosQueue<Space>& queue) {
  using Kernel = MultiplyAdd<Space, T>;
  const auto sink = allocate<Kokkos::View<T*, typename Space::memory_space>>(queue.space(), "perch::ceiling", 1);
  const std::int64_t items = std::int64_t{queue.space().concurrency()} * (is_host<Space> ? 128 : 4);
  const engine::Launch launch = [&] {
    Kokkos::parallel_for("perch::fma_ceiling", Range<Space>(queue.space(), 0, items),
                         Kernel{sink.data(), static_cast<T>(0.37)});
  };
  return 2e-9 * items * Kernel::chains * Kernel::length * Kernel::Of::width / best_seconds(queue, {launch});
}

struct EmptyKernel {
  KOKKOS_FUNCTION void operator()(std::int64_t /*i*/) const {}
};

/// Measures the ceilings that `machine` lacks: always the launch time, and bandwidth and arithmetic if requested.
template <class Space>
void measure_ceilings(KokkosQueue<Space>& queue, engine::Machine& machine, bool copy, bool arithmetic) {
  const Region region("perch::ceilings");
  if (copy && machine.copy_gbs == 0) machine.copy_gbs = copy_gbs(queue);
  if (arithmetic && machine.float_gflops == 0) {
    machine.float_gflops = fma_gflops<float>(queue);
    machine.double_gflops = fma_gflops<double>(queue);
  }
  if (machine.launch_seconds > 0) return;
  const std::string label = "perch::empty";
  const Range<Space> range(queue.space(), 0, 16384);
  machine.launch_seconds = best_seconds(queue, {[&] { Kokkos::parallel_for(label, range, EmptyKernel{}); }});
}

/// Describes the machine, without measuring its ceilings.
template <class Space>
engine::Machine describe_machine(const Space& space) {
  return {Space::name(),
          DeviceTraits<Space>::name(space),
          is_host<Space> ? space.concurrency() : 0,
          kokkos_version(),
          engine::perch_version(),
          build_description,
          1,
          DeviceTraits<Space>::cache_bytes(space)};
}

}  // namespace PERCH_ISA
}  // namespace perch::detail
