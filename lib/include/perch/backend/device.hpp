#pragma once

// The build's description, and a backend's clock.

#include <chrono>
#include <string>

#include <perch/backend/traits.hpp>

namespace perch::detail {

inline std::string kokkos_version() {
  return std::to_string(KOKKOS_VERSION / 10000) + "." + std::to_string(KOKKOS_VERSION / 100 % 100) + "." +
         std::to_string(KOKKOS_VERSION % 100);
}

/// The compiler and those of its flags that affect which placement is fastest.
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
template <>
class Stopwatch<Kokkos::Cuda> {
 public:
  explicit Stopwatch(const Kokkos::Cuda& space)
      : stream_(space.cuda_stream()),
        start_(space.cuda_device(), cudaEventDefault),
        stop_(space.cuda_device(), cudaEventDefault) {}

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
  Event start_;
  Event stop_;
};
#endif

}  // namespace perch::detail
