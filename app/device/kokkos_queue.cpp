#include "device/kokkos_queue.hpp"

#include <cstring>

#include <perch/backend/device.hpp>

#include "device/hardware.hpp"

namespace perch::app {
namespace {

/// Runs `work(first, count)` over the CPU's threads, each on the part that it gets of any other large loop.
template <class Work>
void in_blocks(const Space& space, const char* label, std::int64_t bytes, const Work& work) {
  if constexpr (detail::is_host<Space>) {
    constexpr std::int64_t block = 256 * 1024;
    Kokkos::parallel_for(label, detail::Range<Kokkos::DefaultHostExecutionSpace>(0, detail::divide_up(bytes, block)),
                         [&](std::int64_t i) { work(i * block, detail::min(block, bytes - i * block)); });
    detail::fence(space, label);
  }
}

struct ReadEverything {
  const std::uint64_t* words;
  KOKKOS_FUNCTION void operator()(std::int64_t i, std::uint64_t& sum) const { sum += words[i]; }
};

}  // namespace

void KokkosQueue::upload(void* device, const void* host, std::int64_t bytes) {
  auto* to = static_cast<char*>(device);
  const auto* from = static_cast<const char*>(host);
  if (bytes == 0 || to == from) return;
  if (detail::is_host<Space>) {
    in_blocks(space_, "perch::app::copy", bytes,
              [=](std::int64_t first, std::int64_t count) { std::memcpy(to + first, from + first, count); });
  } else {
    Kokkos::deep_copy(space_, DeviceSpan<char*>(to, bytes), detail::HostSpan<const char>(from, bytes));
  }
}

void KokkosQueue::download(void* host, const void* device, std::int64_t bytes) {
  if (detail::is_host<Space>) return upload(host, device, bytes);
  if (bytes == 0) return;
  Kokkos::deep_copy(space_, detail::HostSpan<char>(static_cast<char*>(host), bytes),
                    DeviceSpan<const char*>(static_cast<const char*>(device), bytes));
}

void KokkosQueue::fill(void* device, std::uint8_t value, std::int64_t bytes) {
  auto* to = static_cast<std::uint8_t*>(device);
  if (bytes == 0) return;
  if (detail::is_host<Space>) {
    in_blocks(space_, "perch::app::fill", bytes,
              [=](std::int64_t first, std::int64_t count) { std::memset(to + first, value, count); });
  } else {
    Kokkos::deep_copy(space_, DeviceSpan<std::uint8_t*>(to, bytes), value);
  }
}

void KokkosQueue::fence() {
#ifdef KOKKOS_ENABLE_CUDA
  // Kokkos aborts on a failed kernel; this way it becomes an error with an exit code.
  detail::check_cuda(cudaStreamSynchronize(space_.cuda_stream()), "running a kernel");
  detail::check_cuda(cudaGetLastError(), "launching a kernel");
#else
  detail::fence(space_, "perch::app::fence");
#endif
}

double KokkosQueue::time(const Launch& launch, int repeats) {
  detail::Stopwatch<Space> stopwatch(space_);
  stopwatch.start();
  for (int i = 0; i < repeats; ++i) launch();
  const double seconds = stopwatch.stop();
  fence();
  return seconds;
}

// By reading: writing would leave dirty lines, which the next sample would pay to evict.
void KokkosQueue::flush_cache() {
  if (flushed_.size() == 0) {
    flushed_ = detail::allocate<decltype(flushed_)>(space_, "perch::app::flush", 3 * Traits::cache_bytes(space_) / 8);
    fill(flushed_.data(), 1, static_cast<std::int64_t>(flushed_.size()) * 8);
  }
  std::uint64_t sum = 0;
  Kokkos::parallel_reduce("perch::app::flush", detail::Range<Space>(space_, 0, flushed_.size()),
                          ReadEverything{flushed_.data()}, sum);
}

std::vector<KernelInfo> KokkosQueue::kernels_of(const Launch& launch) { return captured_kernels(space_, launch); }

}  // namespace perch::app
