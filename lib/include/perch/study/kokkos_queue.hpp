#pragma once

#include <cstring>
#include <utility>

#include <perch/backend/device.hpp>
#include <perch/engine/contention.hpp>
#include <perch/engine/queue.hpp>
#include <perch/study/cuda_capture.hpp>

namespace perch::detail {

struct ReadEverything {
  const std::uint64_t* words;
  KOKKOS_FUNCTION void operator()(std::int64_t i, std::uint64_t& sum) const { sum += words[i]; }
};

template <class Space>
class KokkosQueue : public engine::Queue {
 public:
  explicit KokkosQueue(const Space& space) : space_(space) {}

  const Space& space() const { return space_; }

  void upload(void* device, const void* host, std::int64_t bytes) override {
    copy<typename Space::memory_space, Kokkos::HostSpace>(device, host, bytes);
  }
  void download(void* host, const void* device, std::int64_t bytes) override {
    copy<Kokkos::HostSpace, typename Space::memory_space>(host, device, bytes);
  }

  /// Copies between two memory spaces, which default to the device's own.
  template <class To = typename Space::memory_space, class From = To>
  void copy(void* to, const void* from, std::int64_t bytes) {
    auto* target = static_cast<char*>(to);
    const auto* source = static_cast<const char*>(from);
    if (bytes == 0 || target == source) return;
    if constexpr (is_host<Space>) {
      in_blocks("perch::copy", bytes,
                [=](std::int64_t at, std::int64_t count) { std::memcpy(target + at, source + at, count); });
    } else {
      Kokkos::deep_copy(space_, Kokkos::View<char*, To>(target, bytes), Kokkos::View<const char*, From>(source, bytes));
    }
  }

  void fill(void* device, std::uint8_t value, std::int64_t bytes) override {
    auto* target = static_cast<std::uint8_t*>(device);
    if (bytes == 0) return;
    if constexpr (is_host<Space>) {
      in_blocks("perch::fill", bytes,
                [=](std::int64_t at, std::int64_t count) { std::memset(target + at, value, count); });
    } else {
      Kokkos::deep_copy(space_, Kokkos::View<std::uint8_t*, typename Space::memory_space>(target, bytes), value);
    }
  }

  void fence() override {
#ifdef KOKKOS_ENABLE_CUDA
    // Kokkos aborts on a failed kernel; this way it becomes an exception.
    if constexpr (is_cuda<Space>) {
      check_cuda(cudaStreamSynchronize(space_.cuda_stream()), "running a kernel");
      check_cuda(cudaGetLastError(), "launching a kernel");
    }
#endif
    if constexpr (!is_cuda<Space>) detail::fence(space_, "perch::fence");
  }

  double time(const engine::Launch& launch, int repeats) override {
    Stopwatch<Space> stopwatch(space_);
    stopwatch.start();
    for (int i = 0; i < repeats; ++i) launch();
    const double seconds = stopwatch.stop();
    fence();
    return seconds;
  }

  // Flushes by reading, since writing would leave dirty lines that the next sample would pay to evict.
  void flush_cache() override {
    if (flushed_.size() == 0) {
      flushed_ = allocate<decltype(flushed_)>(space_, "perch::flush", 3 * DeviceTraits<Space>::cache_bytes(space_) / 8);
      fill(flushed_.data(), 1, static_cast<std::int64_t>(flushed_.size()) * 8);
    }
    std::uint64_t sum = 0;
    Kokkos::parallel_reduce("perch::flush", Range<Space>(space_, 0, flushed_.size()), ReadEverything{flushed_.data()},
                            sum);
  }

  double busy_share() override { return std::exchange(contention_, engine::ContentionWatch()).lost_share(); }

  std::vector<engine::KernelInfo> kernels_of([[maybe_unused]] const engine::Launch& launch) override {
    std::vector<engine::KernelInfo> kernels;
#ifdef KOKKOS_ENABLE_CUDA
    if constexpr (is_cuda<Space>) kernels = captured_kernels(space_, launch);
#endif
    return kernels;
  }

 private:
  /// Runs `work(first, count)` on the CPU's threads, partitioned like any other large loop so that first touch matches.
  template <class Work>
  void in_blocks(const char* label, std::int64_t bytes, const Work& work) {
    constexpr std::int64_t block = 256 * 1024;
    Kokkos::parallel_for(label, Range<Space>(space_, 0, divide_up(bytes, block)),
                         [&](std::int64_t i) { work(i * block, min(block, bytes - i * block)); });
    detail::fence(space_, label);
  }

  Space space_;
  Kokkos::View<std::uint64_t*, typename Space::memory_space> flushed_;
  engine::ContentionWatch contention_;
};

}  // namespace perch::detail
