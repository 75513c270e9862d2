#pragma once

// 1 / sqrt(x) from the hardware's estimate, which is several times as fast as a root and a division.

#include <cfloat>

#include <perch/backend/lanes.hpp>
#include <perch/fmm/detail/base.hpp>

#ifdef PERCH_X86
#include <immintrin.h>
#endif

namespace perch::fmm::detail {

/// Accurate to two units in the last place, for any x.
PERCH_INLINE double inverse_root(double x) {
#ifdef __CUDA_ARCH__
  return rsqrt(x);
#else
  return 1 / sqrt(x);
#endif
}

#ifdef __CUDA_ARCH__
/// x^2 + y^2 + z^2 for clamped_inverse_root. For a zero vector it is a negative subnormal, even under --ftz.
__device__ __forceinline__ float biased_square(float x, float y, float z) {
  float sum = 0;
  asm("fma.rn.f32 %0, %1, %1, 0f80000001;" : "=f"(sum) : "f"(x));
  asm("fma.rn.f32 %0, %1, %1, %0;" : "+f"(sum) : "f"(y));
  asm("fma.rn.f32 %0, %1, %1, %0;" : "+f"(sum) : "f"(z));
  return sum;
}

/// The lesser of `limit` and 1 / sqrt(square), but 0 for a zero vector. That needs no test: its root is -infinity, and
/// an H100 clamps an integer at both ends in one instruction.
__device__ __forceinline__ float clamped_inverse_root(float square, float limit) {
  asm("rsqrt.approx.ftz.f32 %0, %0;" : "+f"(square));
  return __int_as_float(max(min(__float_as_int(square), __float_as_int(limit)), 0));
}
#endif

inline namespace PERCH_ISA {

/// An estimate of 1 / sqrt(x), and the number of terms that invert_roots needs to refine it.
template <class Lanes>
struct RootEstimate {
  Lanes value;
  int terms;
};

#ifdef PERCH_X86
#if defined(__AVX512F__)
PERCH_INLINE RootEstimate<VectorOf<float, 16>::Type> estimate_root(VectorOf<float, 16>::Type x) {
  return {_mm512_maskz_rsqrt14_ps(_mm512_cmp_ps_mask(x, _mm512_set1_ps(FLT_MIN), _CMP_GE_OQ), x), 1};
}
PERCH_INLINE RootEstimate<VectorOf<double, 8>::Type> estimate_root(VectorOf<double, 8>::Type x) {
  return {_mm512_maskz_rsqrt14_pd(_mm512_cmp_pd_mask(x, _mm512_set1_pd(FLT_MIN), _CMP_GE_OQ), x), 3};
}
#else
PERCH_INLINE __m128 estimate_four_roots(__m128 x) {
  return _mm_and_ps(_mm_rsqrt_ps(x), _mm_cmpge_ps(x, _mm_set1_ps(FLT_MIN)));
}
#if defined(__AVX__)
PERCH_INLINE RootEstimate<VectorOf<float, 8>::Type> estimate_root(VectorOf<float, 8>::Type x) {
  return {_mm256_and_ps(_mm256_rsqrt_ps(x), _mm256_cmp_ps(x, _mm256_set1_ps(FLT_MIN), _CMP_GE_OQ)), 1};
}
PERCH_INLINE RootEstimate<VectorOf<double, 4>::Type> estimate_root(VectorOf<double, 4>::Type x) {
  return {_mm256_cvtps_pd(estimate_four_roots(_mm256_cvtpd_ps(x))), 3};
}
#else
PERCH_INLINE RootEstimate<VectorOf<float, 4>::Type> estimate_root(VectorOf<float, 4>::Type x) {
  return {estimate_four_roots(x), 1};
}
PERCH_INLINE RootEstimate<VectorOf<double, 2>::Type> estimate_root(VectorOf<double, 2>::Type x) {
  return {_mm_cvtps_pd(estimate_four_roots(_mm_cvtpd_ps(x))), 3};
}
#endif
#endif
#endif

/// The fallback for GPUs and for CPUs other than x86.
template <class Lanes>
PERCH_INLINE RootEstimate<Lanes> estimate_root(const Lanes& x) {
  Lanes y{};
  using T = std::decay_t<decltype(y[0])>;
  PERCH_UNROLL
  for (int lane = 0; lane < static_cast<int>(sizeof(Lanes) / sizeof(T)); ++lane) {
#ifdef __CUDA_ARCH__
    if constexpr (sizeof(T) == 4) {
      // A predicated update in place saves a select: a lane below FLT_MIN keeps its x, which is nearly 0.
      y[lane] = x[lane];
      asm("{.reg .pred p; setp.ge.f32 p, %0, 0f00800000; @p rsqrt.approx.ftz.f32 %0, %0;}" : "+f"(y[lane]));
    } else {
      // The high words are compared as integers, since the FP64 unit is the bottleneck.
      double root = 0;
      asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(root) : "d"(x[lane]));
      y[lane] = __hiloint2double(__double2hiint(x[lane]) >= __double2hiint(FLT_MIN) ? __double2hiint(root) : 0, 0);
    }
#else
    y[lane] = x[lane] >= FLT_MIN ? 1 / sqrt(max<T>(x[lane], FLT_MIN)) : 0;
#endif
  }
#ifdef __CUDA_ARCH__
  return {y, sizeof(T) == 4 ? 0 : 2};
#else
  return {y, 0};
#endif
}

/// Replaces each x by 1 / sqrt(x), to 3e-7 in float and 1e-13 in double, or to full precision with `Exact`. The result
/// is 0 for x < FLT_MIN, and x must not exceed FLT_MAX. N vectors are interleaved to hide a CPU's latency.
template <class Space, class T, bool Exact = false, int N>
PERCH_INLINE void invert_roots(typename LanesOf<Space, T>::Type (&x)[N]) {
  using Of = LanesOf<Space, T>;
  typename Of::Type y[N];
  int terms = 0;
  PERCH_UNROLL
  for (int i = 0; i < N; ++i) {
    const auto estimate = estimate_root(x[i]);
    y[i] = estimate.value;
    terms = estimate.terms;
  }
  // With e = 1 - x y^2, the root is y (1 + e / 2 + 3 e^2 / 8 + 5 e^3 / 16 + 35 e^4 / 128 + ...).
  PERCH_UNROLL
  for (int i = 0; i < N; ++i) x[i] = Of::all(1) - x[i] * y[i] * y[i];
  PERCH_UNROLL
  for (int i = 0; i < N; ++i) {
    const auto e = x[i];
    auto series = Of::all(T{0.5});
    if (terms == 2) series = e * T{0.375} + series;
    if (terms == 3) {
      auto third = Of::all(T{0.3125});
      if constexpr (Exact) third = e * T{0.2734375} + third;
      series = (e * third + Of::all(T{0.375})) * e + series;
    }
    x[i] = terms == 0 ? y[i] : y[i] * e * series + y[i];
  }
}

}  // namespace PERCH_ISA
}  // namespace perch::fmm::detail
