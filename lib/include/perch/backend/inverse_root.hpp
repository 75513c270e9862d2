#pragma once

// 1 / sqrt(x) from the hardware's estimate, which is several times as fast as a root and a division.

#include <cfloat>

#include <perch/backend/lanes.hpp>

namespace perch::detail {
inline namespace PERCH_ISA {

/// An estimate, and how many terms of its correction are needed.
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

/// Lane by lane, for GPUs and for other CPUs.
template <class Lanes>
PERCH_INLINE RootEstimate<Lanes> estimate_root(const Lanes& x) {
  Lanes y{};
  using T = std::decay_t<decltype(y[0])>;
  PERCH_UNROLL
  for (int lane = 0; lane < static_cast<int>(sizeof(Lanes) / sizeof(T)); ++lane) {
    T root = 0;
#ifdef __CUDA_ARCH__
    if constexpr (sizeof(T) == 4) {
      asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(root) : "f"(x[lane]));
    } else {
      asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(root) : "d"(x[lane]));
    }
#else
    root = 1 / sqrt(max<T>(x[lane], FLT_MIN));
#endif
    y[lane] = x[lane] >= FLT_MIN ? root : 0;
  }
#ifdef __CUDA_ARCH__
  return {y, sizeof(T) == 4 ? 0 : 2};
#else
  return {y, 0};
#endif
}

/// Replaces each x by 1 / sqrt(x), to 3e-7 in float and 1e-13 in double. That is 0 below the least normal float, and x
/// must not exceed the largest. The N vectors go in step, since one alone is a chain too long for a CPU to overlap.
template <class Space, class T, int N>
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
  // With e = 1 - x y^2, the root is y (1 + e / 2 + 3 e^2 / 8 + 5 e^3 / 16 + ...).
  PERCH_UNROLL
  for (int i = 0; i < N; ++i) x[i] = Of::all(1) - x[i] * y[i] * y[i];
  PERCH_UNROLL
  for (int i = 0; i < N; ++i) {
    const auto e = x[i];
    auto series = Of::all(T{0.5});
    if (terms == 2) series = e * T{0.375} + series;
    if (terms == 3) series = (e * T{0.3125} + Of::all(T{0.375})) * e + series;
    x[i] = terms == 0 ? y[i] : y[i] * e * series + y[i];
  }
}

}  // namespace PERCH_ISA
}  // namespace perch::detail
