#pragma once

// What the launches need to know of a backend: its name, its limits and its clock.

#include <chrono>
#include <cstdint>
#include <string>

#include <perch/core/compat.hpp>
#include <perch/core/error.hpp>
#include <perch/core/host.hpp>

namespace perch::detail {

#ifdef KOKKOS_ENABLE_CUDA
inline void check_cuda(cudaError_t status, const char* action) {
  if (status != cudaSuccess) throw std::runtime_error(std::string(action) + " failed: " + cudaGetErrorString(status));
}
#endif

template <class Space>
std::string device_name([[maybe_unused]] const Space& space) {
#ifdef KOKKOS_ENABLE_CUDA
  if constexpr (is_cuda<Space>) return space.cuda_device_prop().name;
#endif
  return cpu_name();
}

/// Estimated where the backend does not say.
template <class Space>
int multiprocessors(const Space& space) {
#ifdef KOKKOS_ENABLE_CUDA
  if constexpr (is_cuda<Space>) return space.cuda_device_prop().multiProcessorCount;
#endif
  return max(1, space.concurrency() / 2048);
}

inline std::string kokkos_version() {
  return std::to_string(KOKKOS_VERSION / 10000) + "." + std::to_string(KOKKOS_VERSION / 100 % 100) + "." +
         std::to_string(KOKKOS_VERSION % 100);
}

#define PERCH_QUOTE_TEXT(text) #text
#define PERCH_QUOTE(macro) PERCH_QUOTE_TEXT(macro)

/// The compiler and what it was told, as far as that decides which placement is fastest.
constexpr const char* build_description =
#ifdef __CUDACC__
    "nvcc " PERCH_QUOTE(__CUDACC_VER_MAJOR__) "." PERCH_QUOTE(__CUDACC_VER_MINOR__) ", "
#endif
#if defined(__clang__)
    "clang " __clang_version__
#elif defined(__GNUC__)
    "gcc " __VERSION__
#else
    "unknown compiler"
#endif
#if defined(__AVX512VBMI__)
    ", AVX-512 VBMI"
#elif defined(__AVX512F__)
    ", AVX-512"
#elif defined(__AVX2__)
    ", AVX2"
#endif
#ifndef __OPTIMIZE__
    ", unoptimised"
#endif
    ;

/// The level-0 scratch that a team of this many threads can have.
template <class Space>
std::int64_t scratch_limit(int team_size) {
  static const std::int64_t limit = Kokkos::TeamPolicy<Space>::scratch_size_max(0);
  // On CUDA that figure leaves room for a double for each of 1,024 threads; a smaller team needs less.
  return is_cuda<Space> ? limit + (1024 - team_size) * std::int64_t{sizeof(double)} : limit;
}

/// Times the work enqueued on an instance between start and stop.
template <class Space>
class Stopwatch {
 public:
  explicit Stopwatch(const Space& space) : space_(space) {}

  void start() {
    fence(space_, "perch::Stopwatch::start");
    start_ = std::chrono::steady_clock::now();
  }

  double stop() {
    fence(space_, "perch::Stopwatch::stop");
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  Space space_;
  std::chrono::steady_clock::time_point start_;
};

#ifdef KOKKOS_ENABLE_CUDA
class Event {
 public:
  explicit Event(unsigned flags = cudaEventDisableTiming) {
    check_cuda(cudaEventCreateWithFlags(&event_, flags), "creating a CUDA event");
  }
  Event(const Event&) = delete;
  Event& operator=(const Event&) = delete;
  ~Event() { cudaEventDestroy(event_); }

  cudaEvent_t get() const { return event_; }
  void record(cudaStream_t stream) { check_cuda(cudaEventRecord(event_, stream), "recording a CUDA event"); }
  void hold_back(cudaStream_t stream) { check_cuda(cudaStreamWaitEvent(stream, event_, 0), "ordering CUDA streams"); }

 private:
  cudaEvent_t event_ = nullptr;
};

template <>
class Stopwatch<Kokkos::Cuda> {
 public:
  explicit Stopwatch(const Kokkos::Cuda& space) : stream_(space.cuda_stream()) {}

  void start() { start_.record(stream_); }

  double stop() {
    stop_.record(stream_);
    check_cuda(cudaEventSynchronize(stop_.get()), "running a kernel");
    float milliseconds = 0;
    check_cuda(cudaEventElapsedTime(&milliseconds, start_.get(), stop_.get()), "reading the GPU's clock");
    return milliseconds * 1e-3;
  }

 private:
  cudaStream_t stream_;
  Event start_{cudaEventDefault};
  Event stop_{cudaEventDefault};
};
#endif

}  // namespace perch::detail
