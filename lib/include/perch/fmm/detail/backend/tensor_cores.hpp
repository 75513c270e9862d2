#pragma once

// The FP64 tensor cores of NVIDIA GPUs.

#include <perch/core/compat.hpp>
#include <perch/core/pack.hpp>
#include <perch/fmm/detail/base.hpp>

namespace perch::fmm::detail {

#if defined(KOKKOS_ARCH_AMPERE) || defined(KOKKOS_ARCH_ADA89) || defined(KOKKOS_ARCH_HOPPER) || \
    defined(KOKKOS_ARCH_BLACKWELL)
template <class Space>
inline constexpr bool has_tensor_cores = is_cuda<Space>;
#else
template <class Space>
inline constexpr bool has_tensor_cores = false;
#endif

/// Data-centre GPUs only. On the others, FP64 tensor cores are much slower than ordinary FP32 arithmetic.
#if defined(KOKKOS_ARCH_AMPERE80) || defined(KOKKOS_ARCH_HOPPER) || defined(KOKKOS_ARCH_BLACKWELL100)
template <class Space>
inline constexpr bool has_fast_tensor_cores = has_tensor_cores<Space>;
#else
template <class Space>
inline constexpr bool has_fast_tensor_cores = false;
#endif

inline constexpr int tensor_lanes = 32;

/// The whole warp adds the product of an 8 x 4 and a 4 x 8 matrix to an 8 x 8 one. With r = lane / 4 and c = lane % 4,
/// a lane holds left(r, c), right(c, r), and sum(r, 2c) and sum(r, 2c + 1).
PERCH_INLINE void warp_multiply_add([[maybe_unused]] Pack<double, 2>& sum, [[maybe_unused]] double left,
                                    [[maybe_unused]] double right) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
               : "+d"(sum[0]), "+d"(sum[1])
               : "d"(left), "d"(right));
#else
  Kokkos::abort("perch: this device has no tensor cores");
#endif
}

}  // namespace perch::fmm::detail
