#pragma once

// Loads and stores with cache hints, and team scratch that compiles to shared-memory instructions.

#include <cstdint>
#include <cstring>

#include <perch/backend/traits.hpp>
#include <perch/backend/tuning_parameters.hpp>
#include <perch/core/pack.hpp>

namespace perch::detail {

inline constexpr int cache_line = 64;

#ifdef KOKKOS_ENABLE_CUDA
/// The type that CUDA's intrinsics take for an access of this many bytes.
template <std::size_t Bytes>
using Word = std::conditional_t<
    Bytes == 1, unsigned char,
    std::conditional_t<Bytes == 2, unsigned short,
                       std::conditional_t<Bytes == 4, unsigned, std::conditional_t<Bytes == 8, uint2, uint4>>>>;

/// A T as an array of the widest words that its alignment allows.
template <class T>
struct Words {
  using Type = Word<access_alignment(alignof(T))>;
  static constexpr int count = sizeof(T) / sizeof(Type);
  Type words[count];
};
#endif

/// A load through the read-only data path, which is all that Kokkos's RandomAccess trait means. Kokkos drops the trait
/// for most types, and from version 5 on for all.
template <class T>
PERCH_INLINE T load_read_only(const T* from) {
#ifdef __CUDA_ARCH__
  Words<T> value;
  PERCH_UNROLL
  for (int i = 0; i < value.count; ++i)
    value.words[i] = __ldg(reinterpret_cast<const typename Words<T>::Type*>(from) + i);
  return bit_cast<T>(value);
#else
  return *from;
#endif
}

/// Loads N values in one access. On a GPU, `from` must have the pack's alignment.
template <int N, class T>
PERCH_INLINE Pack<T, N> load_pack(const T* from) {
#ifdef __CUDA_ARCH__
  // Without the local copy, nvcc splits the load into elements.
  const auto words = *reinterpret_cast<const Words<Pack<T, N>>*>(from);
  return bit_cast<Pack<T, N>>(words);
#else
  Pack<T, N> pack;
  memcpy(static_cast<void*>(&pack), from, sizeof(pack));
  return pack;
#endif
}

template <int N, class T>
PERCH_INLINE void store_pack(T* to, const Pack<T, N>& pack) {
#ifdef __CUDA_ARCH__
  *reinterpret_cast<Words<Pack<T, N>>*>(to) = bit_cast<Words<Pack<T, N>>>(pack);
#else
  memcpy(static_cast<void*>(to), &pack, sizeof(pack));
#endif
}

/// As load_pack, for data that is read once: on a GPU it leaves the L1 cache to the table.
template <int N, class T>
PERCH_INLINE Pack<T, N> load_once(const T* from) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700
  if constexpr (sizeof(T) * N == 16) {
    uint4 v;
    asm volatile("ld.global.L1::no_allocate.v4.u32 {%0, %1, %2, %3}, [%4];"
                 : "=r"(v.x), "=r"(v.y), "=r"(v.z), "=r"(v.w)
                 : "l"(from));
    return bit_cast<Pack<T, N>>(v);
  } else if constexpr (sizeof(T) * N == 8) {
    uint2 v;
    asm volatile("ld.global.L1::no_allocate.v2.u32 {%0, %1}, [%2];" : "=r"(v.x), "=r"(v.y) : "l"(from));
    return bit_cast<Pack<T, N>>(v);
  } else {
    return load_pack<N>(from);
  }
#else
  return load_pack<N>(from);
#endif
}

/// On a CPU, prefetches [from + offset, from + offset + bytes), which need not be valid memory.
PERCH_INLINE void prefetch([[maybe_unused]] const void* from, [[maybe_unused]] std::int64_t offset,
                           [[maybe_unused]] int bytes) {
#ifdef PERCH_X86
  const std::uintptr_t address = reinterpret_cast<std::uintptr_t>(from) + offset;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): pointer arithmetic may not leave the array.
  for (int i = 0; i < bytes; i += cache_line) __builtin_prefetch(reinterpret_cast<const void*>(address + i), 0, 2);
#endif
}

/// Call once per cache line of a read-only stream, to prefetch a line of the next 16 KiB. Successive calls cycle
/// through four pages, because a core keeps more loads in flight from several pages than from one.
PERCH_INLINE void prefetch_pages(const void* line) {
  constexpr int page = 4096;
  constexpr int pages = 4;
  const auto within = static_cast<int>(reinterpret_cast<std::uintptr_t>(line) % (pages * page));
  const int line_index = within / cache_line;
  prefetch(line, pages * page - within + line_index % pages * page + line_index / pages * cache_line, cache_line);
}

/// On a GPU, prefetches a range into the L2 cache. Unlike loads, the whole range can be in flight at once.
template <class Member>
PERCH_INLINE void team_prefetch([[maybe_unused]] const Member& team, [[maybe_unused]] const void* from,
                                [[maybe_unused]] int bytes) {
#ifdef __CUDA_ARCH__
  for (int at = 64 * team.team_rank(); at < bytes; at += 64 * team.team_size()) {
    asm volatile("prefetch.global.L2 [%0];" ::"l"(static_cast<const char*>(from) + at));
  }
#endif
}

/// Keeps nvcc from hoisting table loads out of a loop over work items, which can triple a kernel's registers.
PERCH_INLINE void forget_loads() {
#ifdef __CUDA_ARCH__
  asm volatile("" ::: "memory");
#endif
}

/// A thread's rank in its team, counting a GPU's vector lanes as threads.
template <class Member>
PERCH_INLINE int thread_rank([[maybe_unused]] const Member& team) {
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
  return static_cast<int>(threadIdx.y * blockDim.x + threadIdx.x);
#else
  return team.team_rank();
#endif
}

template <class Member>
PERCH_INLINE int thread_count([[maybe_unused]] const Member& team) {
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
  return static_cast<int>(blockDim.x * blockDim.y);
#else
  return team.team_size();
#endif
}

/// The alignment of team_memory. Add this many bytes to the policy's scratch size.
template <class Space>
inline constexpr int scratch_alignment = is_host<Space> ? cache_line : 16;

/// Allocates team scratch. The address-space casts tell nvcc that it is shared memory, which avoids generic loads.
template <class Member>
PERCH_INLINE char* team_memory(const Member& team, int bytes, int level = 0) {
  using Space = typename Member::execution_space;
  void* memory = team.team_scratch(level).get_shmem_aligned(bytes, scratch_alignment<Space>);
#ifdef __CUDA_ARCH__
  if (level == 0) memory = __cvta_shared_to_generic(__cvta_generic_to_shared(memory));
#endif
  return static_cast<char*>(memory);
}

}  // namespace perch::detail
