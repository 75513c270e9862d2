#include "device/ceilings.hpp"

#include <algorithm>
#include <vector>

#include <perch/backend/lanes.hpp>

#include "device/kokkos_queue.hpp"

namespace perch::app {
namespace {

constexpr bool host = detail::is_host<Space>;
using Teams = Kokkos::TeamPolicy<Space>;

double median_seconds(Queue& queue, const Launch& launch, int samples, int repeats) {
  launch();
  std::vector<double> seconds(samples);
  for (double& sample : seconds) sample = queue.time(launch, repeats) / repeats;
  std::nth_element(seconds.begin(), seconds.begin() + samples / 2, seconds.end());
  return seconds[samples / 2];
}

/// Memory can move zeros faster than real data.
struct Scramble {
  std::uint64_t* words;
  KOKKOS_FUNCTION void operator()(std::int64_t i) const { words[i] = (i + 1) * 0x9e3779b97f4a7c15U; }
};

/// For a GPU: 16 bytes a thread.
struct CopyPacks {
  const char* from;
  char* to;
  KOKKOS_FUNCTION void operator()(const Teams::member_type& team) const {
    const std::int64_t at = 16 * (std::int64_t{team.league_rank()} * team.team_size() + team.team_rank());
    detail::store_pack(to + at, detail::load_pack<16>(from + at));
  }
};

/// For a CPU: whole lines, from `Streams` places at once, since one stream may not keep a core's requests in flight.
template <int Streams>
struct CopyLines {
  static constexpr std::int64_t block = 256 * 1024;
  const char* from;
  char* to;
  bool streaming;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    const char* source = from + i * block;
    char* target = to + i * block;
    for (std::int64_t line = 0; line < block / Streams; line += detail::cache_line) {
      for (std::int64_t at = line; at < block; at += block / Streams) {
        detail::prefetch(source, at + detail::CpuFit::prefetch_bytes, detail::cache_line);
        detail::store_once(target + at, detail::load_pack<detail::cache_line>(source + at), streaming);
      }
    }
    detail::finish_streaming();
  }
};

/// The best of several ways to copy data far larger than the caches: a weak ceiling would flatter every kernel.
double copy_gbs(Device& device, std::int64_t cache_bytes) {
  constexpr std::int64_t mebibyte = 1 << 20;
  const std::int64_t wanted = host ? std::clamp(4 * cache_bytes, 256 * mebibyte, 1024 * mebibyte) : 1024 * mebibyte;
  const std::int64_t bytes = std::max(mebibyte, std::min(wanted, device.free_bytes() / 3) / mebibyte * mebibyte);
  const Buffer source = device.allocate("perch::app::copy_source", bytes);
  const Buffer target = device.allocate("perch::app::copy_target", bytes);
  auto* from = reinterpret_cast<char*>(source.get());
  auto* to = reinterpret_cast<char*>(target.get());
  Queue& queue = device.queue(0);
  const Space& space = space_of(queue);
  Kokkos::parallel_for("perch::app::scramble", detail::Range<Space>(space, 0, bytes / 8),
                       Scramble{reinterpret_cast<std::uint64_t*>(from)});

  std::vector<Launch> copies;
  const auto add = [&](const auto& policy, const auto& kernel) {
    copies.emplace_back([=] { Kokkos::parallel_for("perch::app::copy_ceiling", policy, kernel); });
  };
  if (host) {
    const detail::Range<Space> blocks(space, 0, bytes / CopyLines<1>::block);
    add(blocks, CopyLines<1>{from, to, true});
    add(blocks, CopyLines<4>{from, to, true});
    add(blocks, CopyLines<1>{from, to, false});
    copies.emplace_back([&] { queue.upload(to, from, bytes); });
  } else {
    for (const int size : {128, 256, 512})
      add(Teams(space, static_cast<int>(bytes / 16 / size), size), CopyPacks{from, to});
    copies.emplace_back(
        [&] { Kokkos::deep_copy(space, DeviceSpan<char*>(to, bytes), DeviceSpan<char*>(from, bytes)); });
  }
  double best = 0;
  // Other programs slow a CPU's copies for long spells, so there the copies take turns and the fastest pass counts.
  for (int round = 0; round < (host ? 6 : 1); ++round) {
    for (const Launch& copy : copies) {
      best = std::max(best, 2e-9 * bytes / (host ? queue.time(copy, 1) : median_seconds(queue, copy, 9, 1)));
    }
  }
  return best;
}

/// Enough independent chains to fill the pipelines of either kind of processor.
template <class T>
struct MultiplyAdd {
  using Of = detail::LanesOf<Space, T>;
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
    if (sum < 0) *sink = sum;  // Never, but the compiler cannot know.
  }
};

template <class T>
double fma_gflops(Device& device) {
  using Kernel = MultiplyAdd<T>;
  Queue& queue = device.queue(0);
  const Buffer sink = device.allocate("perch::app::sink", sizeof(T));
  const std::int64_t items = std::int64_t{space_of(queue).concurrency()} * (host ? 128 : 4);
  const Launch launch = [&] {
    Kokkos::parallel_for("perch::app::fma_ceiling", detail::Range<Space>(space_of(queue), 0, items),
                         Kernel{reinterpret_cast<T*>(sink.get()), static_cast<T>(0.37)});
  };
  return 2e-9 * items * Kernel::chains * Kernel::length * Kernel::Of::width / median_seconds(queue, launch, 5, 1);
}

struct Nothing {
  KOKKOS_FUNCTION void operator()(std::int64_t /*i*/) const {}
};

double launch_seconds(Queue& queue) {
  const std::string label = "perch::app::empty";
  const detail::Range<Space> range(space_of(queue), 0, 16384);
  return median_seconds(
      queue, [&] { Kokkos::parallel_for(label, range, Nothing{}); }, 5, host ? 200 : 4000);
}

}  // namespace

void measure_machine(Device& device, Machine& machine) {
  const detail::Region region("perch::app::ceilings");
  machine.copy_gbs = copy_gbs(device, machine.cache_bytes);
  machine.float_gflops = fma_gflops<float>(device);
  machine.double_gflops = fma_gflops<double>(device);
  machine.launch_seconds = launch_seconds(device.queue(0));
}

}  // namespace perch::app
