#pragma once

// Perch's own launch of a parallel_for on CUDA. Kokkos's launch limits scratch to 48 KiB before version 5.2, searches
// for a team size every time, runs a range in teams too small for a light kernel, and compiles several times slower.

#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <tuple>

#include <perch/backend/cuda/runtime.hpp>
#include <perch/backend/kokkos_internals.hpp>
#include <perch/backend/tuning_parameters.hpp>
#include <perch/core/error.hpp>

namespace perch::detail {

struct TeamResources {
  int threads = 0;  ///< Team size times vector length.
  int scratch_bytes = 0;
  int lanes = 1;
};

/// The scratch that Kokkos keeps for a GPU team's reductions and scans.
PERCH_INLINE int team_reduce_bytes(int team_size) { return (team_size + 2) * static_cast<int>(sizeof(double)); }

#ifdef PERCH_OWN_LAUNCH

/// What Perch's functors need of a Kokkos team member.
struct CudaBlock {
  using execution_space = Kokkos::Cuda;
  int rank;
  int size;
  char* scratch;

  PERCH_INLINE int league_rank() const { return rank; }
  PERCH_INLINE int league_size() const { return size; }
  PERCH_INLINE int team_rank() const { return 0; }  ///< Host pass only; device code uses thread_rank.
  PERCH_INLINE int team_size() const { return 1; }
  PERCH_INLINE void team_barrier() const {
#ifdef __CUDA_ARCH__
    __syncthreads();
#endif
  }
};

PERCH_INLINE char* team_memory(const CudaBlock& block, int /*bytes*/) { return block.scratch; }

/// A CUDA kernel, with its cached occupancy for each GPU, team size and scratch size.
class CudaKernel {
 public:
  PERCH_COLD CudaKernel(const void* code, int most_threads, void (*prepare)())
      : code_(code), most_threads_(most_threads), prepare_(prepare) {}

  /// The number of threads resident on the whole GPU; 0 if such a team cannot run.
  PERCH_ONCE std::int64_t resident_threads(const Kokkos::Cuda& space, const TeamResources& team) {
    const std::lock_guard<std::mutex> lock(mutex_);
    return std::int64_t{threads_on_multiprocessor(space, team)} * space.cuda_device_prop().multiProcessorCount;
  }

  /// For each thread.
  int registers() {
    std::call_once(registers_once_, [this] {
      cudaFuncAttributes own{};
      check_cuda(cudaFuncGetAttributes(&own, code_), "reading a kernel's attributes");
      registers_ = own.numRegs;
    });
    return registers_;
  }

  /// The team size with the highest occupancy or, if `largest` is set, the largest that can run.
  PERCH_ONCE int best_team_size(const Kokkos::Cuda& space, int scratch_bytes, bool largest = false) {
    const std::lock_guard<std::mutex> lock(mutex_);
    int& best = best_sizes_[{space.cuda_device(), scratch_bytes, largest}];
    if (best > 0) return best;
    const auto resident = [&](int threads) { return threads_on_multiprocessor(space, {threads, scratch_bytes}); };
    best = min(TuningParameters<Kokkos::Cuda>::team_size, most_threads_);
    for (const int threads : {128, 512, 768, 1024}) {
      if (threads > most_threads_ || resident(threads) == 0) continue;
      // At equal occupancy, a larger team spreads the cost of a large copy over more threads.
      const bool shares = scratch_bytes >= 16 * 1024 && resident(threads) == resident(best) && threads > best;
      if (largest ? threads > best : shares || resident(threads) > resident(best)) best = threads;
    }
    return best;
  }

  /// Launches the kernel, and reports it to Kokkos Tools as a parallel_for.
  PERCH_ONCE void launch(const std::string& label, const Kokkos::Cuda& space, std::int64_t teams,
                         const TeamResources& team, const void* functor) {
    if (resident_threads(space, team) == 0)
      throw UnsupportedLaunch("\"" + label + "\" takes too many registers or too much scratch for teams of that size");
    std::uint64_t event = 0;
    const bool observed = Kokkos::Tools::profileLibraryLoaded();
    if (observed) Kokkos::Tools::beginParallelFor(label, Kokkos::Tools::Experimental::device_id(space), &event);
    if (teams > 0) {
      select_gpu(space.cuda_device());
      prepare_();
      void* arguments[] = {const_cast<void*>(functor)};
      check_cuda(
          cudaLaunchKernel(code_, dim3(static_cast<unsigned>(teams)), dim3(team.lanes, team.threads / team.lanes),
                           arguments, team.scratch_bytes, space.cuda_stream()),
          "launching a kernel");
    }
    if (observed) Kokkos::Tools::endParallelFor(event);
  }

 private:
  int threads_on_multiprocessor(const Kokkos::Cuda& space, const TeamResources& team) {
    const std::tuple key(space.cuda_device(), team.threads, team.scratch_bytes);
    if (const auto known = threads_.find(key); known != threads_.end()) return known->second;
    const int teams = count_teams(space, team);
    return threads_[key] = teams * team.threads;
  }

  /// The resident teams per multiprocessor. Raises the kernel's limit on dynamic shared memory if necessary.
  PERCH_COLD int count_teams(const Kokkos::Cuda& space, const TeamResources& team) {
    const cudaDeviceProp& gpu = space.cuda_device_prop();
    cudaFuncAttributes own{};
    select_gpu(space.cuda_device());
    check_cuda(cudaFuncGetAttributes(&own, code_), "reading a kernel's attributes");
    const auto most_scratch = static_cast<int>(gpu.sharedMemPerBlockOptin - own.sharedSizeBytes);
    if (team.threads > own.maxThreadsPerBlock || team.scratch_bytes > most_scratch) return 0;
    if (team.scratch_bytes > own.maxDynamicSharedSizeBytes) {
      check_cuda(cudaFuncSetAttribute(code_, cudaFuncAttributeMaxDynamicSharedMemorySize, most_scratch),
                 "allowing a kernel more scratch");
    }
    int teams = 0;
    check_cuda(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&teams, code_, team.threads, team.scratch_bytes),
               "reading a kernel's occupancy");
    return teams;
  }

  const void* const code_;
  const int most_threads_;
  void (*const prepare_)();
  std::once_flag registers_once_;
  int registers_ = 0;
  std::mutex mutex_;
  std::map<std::tuple<int, int, int>, int> threads_;
  std::map<std::tuple<int, int, bool>, int> best_sizes_;
};

#ifdef KOKKOS_IMPL_CUDA_USE_GRID_CONSTANT
#define PERCH_GRID_CONSTANT __grid_constant__
#else
#define PERCH_GRID_CONSTANT
#endif

__device__ __forceinline__ CudaBlock this_block() {
  extern __shared__ uint4 perch_scratch[];
  return {static_cast<int>(blockIdx.x), static_cast<int>(gridDim.x), reinterpret_cast<char*>(perch_scratch)};
}

// These are static because each translation unit has its own pointers to the locks of Kokkos's wide atomics.

template <class Functor>
__global__ static void run_teams(const PERCH_GRID_CONSTANT Functor functor) {
  functor(this_block());
}

template <class Functor, unsigned Threads, unsigned Teams>
__global__ __launch_bounds__(Threads, Teams) static void run_bounded_teams(const PERCH_GRID_CONSTANT Functor functor) {
  functor(this_block());
}

/// The kernel that calls `functor(CudaBlock)`, within a policy's Kokkos::LaunchBounds.
template <class Functor, class Bounds>
static CudaKernel& own_kernel() {
  if constexpr (Bounds::maxTperB == 0) {
    static CudaKernel kernel(reinterpret_cast<const void*>(run_teams<Functor>), 1024, share_atomic_locks);
    return kernel;
  } else {
    static CudaKernel kernel(
        reinterpret_cast<const void*>(run_bounded_teams<Functor, Bounds::maxTperB, Bounds::minBperSM>),
        Bounds::maxTperB, share_atomic_locks);
    return kernel;
  }
}

/// A Kokkos team member over `scratch`: team_reduce_bytes for Kokkos, followed by `own_bytes` for the kernel.
PERCH_INLINE auto kokkos_member(const CudaBlock& /*block*/, char* scratch, int team_size, int own_bytes, int rank,
                                int league_size) {
  return cuda_team_member(scratch, team_reduce_bytes(team_size), own_bytes, rank, league_size);
}

#else

struct CudaBlock;
template <class Functor, class Bounds>
Functor& own_kernel();

#endif

}  // namespace perch::detail
