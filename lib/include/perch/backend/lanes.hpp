#pragma once

// SIMD values whose lanes belong to independent problems, so that one kernel source vectorises across a batch.

#include <utility>

#include <perch/backend/memory.hpp>

namespace perch::detail {

/// A plain array, for GPUs and for compilers without vector types.
template <class T, int W>
struct alignas(sizeof(T) * W) LaneArray {
  T lanes[W];

  PERCH_INLINE T& operator[](int i) { return lanes[i]; }
  PERCH_INLINE T operator[](int i) const { return lanes[i]; }

  template <class Function>
  PERCH_INLINE static LaneArray from(const Function& function) {
    LaneArray result;
    PERCH_UNROLL
    for (int i = 0; i < W; ++i) result[i] = function(i);
    return result;
  }

  PERCH_INLINE LaneArray operator+(const LaneArray& b) const {
    return from([&](int i) { return lanes[i] + b[i]; });
  }
  PERCH_INLINE LaneArray operator-(const LaneArray& b) const {
    return from([&](int i) { return lanes[i] - b[i]; });
  }
  PERCH_INLINE LaneArray operator*(const LaneArray& b) const {
    return from([&](int i) { return lanes[i] * b[i]; });
  }
  PERCH_INLINE LaneArray operator*(T b) const {
    return from([&](int i) { return lanes[i] * b; });
  }
};

/// A complex number whose parts may be lanes.
template <class Part>
struct alignas(alignof(Part) > 8 ? alignof(Part) : 2 * sizeof(Part)) Complex {
  Part re;
  Part im;

  PERCH_INLINE Complex operator*(const Complex& b) const { return {re * b.re - im * b.im, re * b.im + im * b.re}; }
};

inline namespace PERCH_ISA {

#if defined(__AVX512F__)
inline constexpr int vector_bytes = 64;
#elif defined(__AVX__)
inline constexpr int vector_bytes = 32;
#else
inline constexpr int vector_bytes = 16;
#endif

template <class T, int W>
struct VectorOf {
#if defined(__GNUC__) && !defined(__CUDACC__) && !defined(__HIPCC__)
  typedef T Type __attribute__((vector_size(W * sizeof(T))));
#else
  using Type = LaneArray<T, W>;
#endif
};

/// The SIMD type for T: a vector register on a CPU, and 8 bytes on a GPU, where two floats then share each address,
/// branch and scratch access.
template <class Space, class T>
struct LanesOf {
  static constexpr int width = (is_host<Space> ? vector_bytes : 8) / sizeof(T);
  using Type = typename VectorOf<T, width>::Type;

  /// `function(lane)` in each lane.
  template <class Function>
  PERCH_INLINE static Type from(const Function& function) {
    return from(function, std::make_integer_sequence<int, width>());
  }

  template <class Function, int... Lane>
  PERCH_INLINE static Type from(const Function& function, std::integer_sequence<int, Lane...> /*lanes*/) {
    return Type{function(Lane)...};
  }

  /// Splits `width` complex numbers into lanes of real and of imaginary parts.
  PERCH_INLINE static Complex<Type> zip(const Complex<T>* numbers) {
    return {from([&](int lane) { return numbers[lane].re; }), from([&](int lane) { return numbers[lane].im; })};
  }

  PERCH_INLINE static Type all(T value) {
    return from([&](int /*lane*/) { return value; });
  }

  PERCH_INLINE static T sum(const Type& lanes) {
    T total = lanes[0];
    PERCH_UNROLL
    for (int lane = 1; lane < width; ++lane) total += lanes[lane];
    return total;
  }
};

}  // namespace PERCH_ISA
}  // namespace perch::detail
