#pragma once

// What differs between compilers and between Kokkos versions.

#include <Kokkos_Core.hpp>

#include <cmath>
#include <cstdint>
#include <string>
#include <type_traits>
#include <vector>

#include <perch/core/handle.hpp>

// Defined if x86 intrinsics are usable. GPU compilers omit them in both passes, which must see the same types.
#if defined(__SSE2__) && !defined(__CUDACC__) && !defined(__HIPCC__) && !defined(SYCL_LANGUAGE_VERSION)
#define PERCH_X86
#endif

// The inline namespace of all code that depends on the instruction set, and of its callers. Without it, the linker
// could mix code from translation units that were compiled with different -march flags.
#if defined(__AVX512VBMI__)
#define PERCH_ISA avx512_vbmi
#elif defined(__AVX512F__)
#define PERCH_ISA avx512
#elif defined(__AVX2__)
#define PERCH_ISA avx2
#elif defined(__AVX__)
#define PERCH_ISA avx
#else
#define PERCH_ISA baseline
#endif

#define PERCH_QUOTE_TEXT(text) #text
#define PERCH_QUOTE(macro) PERCH_QUOTE_TEXT(macro)

// The equivalent of PERCH_ISA for a member function of a class outside that namespace.
#ifdef PERCH_X86
#define PERCH_ISA_MEMBER __attribute__((abi_tag(PERCH_QUOTE(PERCH_ISA))))
#else
#define PERCH_ISA_MEMBER
#endif

#define PERCH_PRAGMA(text) _Pragma(#text)
#if defined(PERCH_GPU_PASS) || defined(__clang__)
#define PERCH_UNROLL PERCH_PRAGMA(unroll)
#elif defined(__GNUC__) && !defined(__CUDACC__) && !defined(__SANITIZE_ADDRESS__)
#define PERCH_UNROLL PERCH_PRAGMA(GCC unroll 32)
#else
#define PERCH_UNROLL
#endif

// PERCH_EACH is for loops over the elements of a pack: a GPU must unroll them to keep the pack in registers, while a
// CPU compiler vectorises them better as loops. PERCH_NO_UNROLL and PERCH_UNROLL_BY save a GPU's registers.
#ifdef PERCH_GPU_PASS
#define PERCH_EACH PERCH_UNROLL
#define PERCH_NO_UNROLL PERCH_PRAGMA(unroll 1)
#define PERCH_UNROLL_BY(count) PERCH_PRAGMA(unroll count)
#else
#define PERCH_EACH
#define PERCH_NO_UNROLL
#define PERCH_UNROLL_BY(count)
#endif

// KOKKOS_FORCEINLINE_FUNCTION forces nothing on the host before Kokkos 4.
#if defined(__GNUC__) && !defined(__CUDACC__) && defined(__OPTIMIZE__) && !defined(__SANITIZE_ADDRESS__)
#define PERCH_INLINE KOKKOS_FUNCTION inline __attribute__((always_inline))
#elif defined(__CUDACC__)
#define PERCH_INLINE KOKKOS_FORCEINLINE_FUNCTION
#else
#define PERCH_INLINE KOKKOS_INLINE_FUNCTION
#endif

// Inlines everything that a function calls, as a GPU compiler does by default.
#if defined(__GNUC__) && !defined(__CUDACC__) && !defined(__SANITIZE_ADDRESS__)
#define PERCH_FLATTEN __attribute__((flatten))
#else
#define PERCH_FLATTEN
#endif

// PERCH_ONCE marks host code that a launch calls from several places, and PERCH_COLD code that it rarely runs. Inlined
// and optimised for each kernel and placement, such code would take longer to compile than the kernels.
#define PERCH_ONCE __attribute__((noinline))
#define PERCH_COLD __attribute__((noinline, cold))

// How the parameters of a functor's join are qualified.
#if KOKKOS_VERSION >= 30700
#define PERCH_JOINED
#else
#define PERCH_JOINED volatile
#endif

namespace perch::detail {

template <class Space>
inline constexpr bool is_host = std::is_same_v<typename Space::memory_space, Kokkos::HostSpace>;

#ifdef KOKKOS_ENABLE_CUDA
template <class Space>
inline constexpr bool is_cuda = std::is_same_v<Space, Kokkos::Cuda>;
#else
template <class Space>
inline constexpr bool is_cuda = false;
#endif

template <class Space>
void fence(const Space& space, const std::string& label) {
#if KOKKOS_VERSION >= 30500
  space.fence(label);
#else
  std::uint64_t handle = 0;
  Kokkos::Tools::beginFence(label, Kokkos::Tools::Experimental::device_id(space), &handle);
  space.fence();
  Kokkos::Tools::endFence(handle);
#endif
}

inline void fence_all([[maybe_unused]] const std::string& label) {
#if KOKKOS_VERSION >= 30500
  Kokkos::fence(label);
#else
  Kokkos::fence();
#endif
}

/// An instance that runs concurrently with the others. A CPU has only the default instance.
template <class Space>
Space new_instance() {
#if KOKKOS_VERSION >= 30500
  if constexpr (!is_host<Space>) return Kokkos::Experimental::partition_space(Space(), std::vector<int>{1})[0];
#endif
  return {};
}

/// An uninitialised View, allocated through an instance.
template <class View, class Space, class... Extents>
View allocate(const Space& space, const std::string& label, Extents... extents) {
  return View(Kokkos::view_alloc(space, Kokkos::WithoutInitializing, label), static_cast<std::size_t>(extents)...);
}

template <class T>
using HostSpan = Kokkos::View<T*, Kokkos::HostSpace, Kokkos::MemoryTraits<Kokkos::Unmanaged>>;

template <class Space, class T>
Kokkos::View<const T*, typename Space::memory_space> upload(const Space& space, const std::string& label,
                                                            const std::vector<T>& values) {
  const auto view = allocate<Kokkos::View<T*, typename Space::memory_space>>(space, label, values.size());
  Kokkos::deep_copy(space, view, HostSpan<const T>(values.data(), values.size()));
  fence(space, "perch::upload");
  return view;
}

template <class Space>
using Range = Kokkos::RangePolicy<Space, Kokkos::IndexType<std::int64_t>>;

/// A profiling region for Kokkos Tools.
class Region {
 public:
  explicit Region(const std::string& label) { Kokkos::Profiling::pushRegion(label); }
  Region(const Region&) = delete;
  Region& operator=(const Region&) = delete;
  ~Region() { Kokkos::Profiling::popRegion(); }
};

// Kokkos has these only from 3.7 on.
template <class T>
PERCH_INLINE constexpr T min(T a, T b) {
  return b < a ? b : a;
}

template <class T>
PERCH_INLINE constexpr T max(T a, T b) {
  return a < b ? b : a;
}

template <class T>
PERCH_INLINE constexpr T abs(T a) {
  return a < 0 ? -a : a;
}

template <class T>
PERCH_INLINE T sqrt(T a) {
#if KOKKOS_VERSION >= 30700
  return Kokkos::sqrt(a);
#else
  return Kokkos::Experimental::sqrt(a);
#endif
}

PERCH_INLINE constexpr std::int64_t divide_up(std::int64_t a, std::int64_t b) { return (a + b - 1) / b; }
PERCH_INLINE constexpr std::int64_t round_up(std::int64_t a, std::int64_t b) { return divide_up(a, b) * b; }
PERCH_INLINE constexpr bool is_power_of_two(std::int64_t a) { return a > 0 && (a & (a - 1)) == 0; }

}  // namespace perch::detail
