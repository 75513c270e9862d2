#pragma once

// A kernel's table in the places where an expert would try it, without Perch. On CUDA, a kernel over a range is also
// launched without Kokkos, in several shapes.

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <stdexcept>
#include <type_traits>

#include "race.hpp"

namespace bench {

inline constexpr bool on_cpu = std::is_same_v<Kokkos::DefaultExecutionSpace, Kokkos::DefaultHostExecutionSpace>;

using Teams = Kokkos::TeamPolicy<>;
using Team = Teams::member_type;

template <class Kernel>
inline constexpr bool in_teams = std::is_same_v<decltype(std::declval<Kernel>().work()), Teams>;

/// A kernel names its table's type as `Data`, such as `double[8][6]`.
template <class Kernel>
using EntryOf = std::remove_all_extents_t<typename Kernel::Data>;
template <class Kernel>
using TableOf = Kokkos::View<typename Kernel::Data, Kokkos::LayoutRight>;
template <class Kernel>
inline constexpr int table_bytes = sizeof(typename Kernel::Data);
template <class Kernel>
inline constexpr int table_size = table_bytes<Kernel> / sizeof(EntryOf<Kernel>);

/// The largest table that is tried in the arguments and in constant memory.
inline constexpr int small_table_bytes = 1024;

template <class Kernel>
struct Entries {
  const EntryOf<Kernel>* first;

  KOKKOS_FORCEINLINE_FUNCTION const auto& operator()(int i) const { return first[i]; }
  KOKKOS_FORCEINLINE_FUNCTION const auto& operator()(int row, int column) const {
    return (*this)(row * static_cast<int>(std::extent_v<typename Kernel::Data, 1>) + column);
  }
};

/// One of several interleaved copies. With a run-time stride, an address is one multiply-add.
template <class Entry>
struct Copy {
  const char* first;
  int stride;

  KOKKOS_FORCEINLINE_FUNCTION const Entry& operator()(int i) const {
    return *reinterpret_cast<const Entry*>(first + i * stride);
  }
};

/// Passes a View or a generator to the kernel unchanged.
template <class Table>
struct AsItIs {
  Table table;
  KOKKOS_FORCEINLINE_FUNCTION const Table& open() const { return table; }
};

template <class Kernel>
struct InArguments {
  EntryOf<Kernel> entries[table_size<Kernel>];
  KOKKOS_FORCEINLINE_FUNCTION Entries<Kernel> open() const { return {entries}; }
};

template <class Kernel, class Place>
struct Placed {
  Kernel kernel;
  Place place;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const std::conditional_t<in_teams<Kernel>, Team, int>& item) const {
    kernel(item, place.open());
  }
};

template <class Kernel>
struct StagedByTeam {
  Kernel kernel;
  const EntryOf<Kernel>* source;

  std::size_t team_shmem_size(int size) const { return kernel.team_shmem_size(size) + table_bytes<Kernel> + 8; }

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    auto* copy = static_cast<EntryOf<Kernel>*>(team.team_scratch(0).get_shmem(sizeof(typename Kernel::Data)));
    for (int i = team.team_rank(); i < table_size<Kernel>; i += team.team_size()) copy[i] = source[i];
    team.team_barrier();
    kernel(team, Entries<Kernel>{copy});
  }
};

/// Kokkos's own launch, with HintLightWeight.
template <class Kernel, class Functor>
std::function<void()> through_kokkos(const Kernel& kernel, const Functor& functor, std::size_t scratch_bytes) {
  using Light = Kokkos::Experimental::WorkItemProperty::HintLightWeight_t;
  return [=] {
    if constexpr (in_teams<Kernel>) {
      const Teams teams = kernel.work();
      Kokkos::TeamPolicy<Light> policy(teams.league_size(), teams.team_size());
      Kokkos::parallel_for("by hand", policy.set_scratch_size(0, Kokkos::PerTeam(scratch_bytes)), functor);
    } else {
      Kokkos::parallel_for("by hand", Kokkos::RangePolicy<Light>(0, kernel.work()), functor);
    }
  };
}

template <class Kernel, class Place>
std::function<void()> through_kokkos(const Kernel& kernel, const Place& place) {
  std::size_t scratch_bytes = 0;
  if constexpr (in_teams<Kernel>) scratch_bytes = kernel.team_shmem_size(1);
  return through_kokkos(kernel, Placed<Kernel, Place>{kernel, place}, scratch_bytes);
}

#ifdef KOKKOS_ENABLE_CUDA
static __constant__ uint4 constant_words[small_table_bytes / sizeof(uint4)];

template <class Kernel>
struct InConstant {
  KOKKOS_FORCEINLINE_FUNCTION Entries<Kernel> open() const {
#ifdef __CUDA_ARCH__
    return {reinterpret_cast<const EntryOf<Kernel>*>(constant_words)};
#else
    return {};
#endif
  }
};

template <class Functor>
__global__ void one_item_each(const Functor functor, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) functor(i);
}

/// Stages `Copies` interleaved copies of the table in shared memory. Without `Loops`, a thread runs one item.
template <int Copies, bool Loops, class Kernel>
__global__ void staged(const Kernel kernel, const EntryOf<Kernel>* source, int count, int stride) {
  extern __shared__ uint4 memory[];
  auto* copies = reinterpret_cast<EntryOf<Kernel>*>(memory);
  for (int i = threadIdx.x; i < Copies * table_size<Kernel>; i += blockDim.x) copies[i] = source[i / Copies];
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
    if constexpr (Copies == 1) {
      kernel(i, Entries<Kernel>{copies});
    } else {
      kernel(i, Copy<EntryOf<Kernel>>{reinterpret_cast<const char*>(copies + threadIdx.x % Copies), stride});
    }
    if (!Loops) break;
  }
}

/// Adds a launch for each team size that fits: `waves` waves of teams, or one item per thread if `waves` is 0.
template <class... Arguments>
void add_cuda_forms(std::vector<Form>& forms, const char* placement, int count, int waves, int scratch_bytes,
                    void (*code)(Arguments...), const std::decay_t<Arguments>&... arguments) {
  cudaFuncSetAttribute(code, cudaFuncAttributeMaxDynamicSharedMemorySize, scratch_bytes);
  for (const int threads : {128, 256, 512, 1024}) {
    int resident = 0;
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, code, threads, scratch_bytes);
    if (cudaGetLastError() != cudaSuccess || resident == 0) continue;
    const int teams = waves == 0 ? (count + threads - 1) / threads
                                 : waves * resident * Kokkos::Cuda().cuda_device_prop().multiProcessorCount;
    forms.push_back({"hand", placement,
                     std::to_string(threads) + (waves == 0 ? "" : " in " + std::to_string(waves) + " waves"),
                     [=] { code<<<teams, threads, scratch_bytes, Kokkos::Cuda().cuda_stream()>>>(arguments...); }});
  }
}

template <int Copies, class Kernel>
void add_staged_forms(std::vector<Form>& forms, const char* placement, const Kernel& kernel,
                      const EntryOf<Kernel>* source) {
  constexpr int bytes = Copies * table_bytes<Kernel>;
  constexpr int stride = Copies * sizeof(EntryOf<Kernel>);
  const int count = kernel.work();
  if constexpr (bytes <= 4096)
    add_cuda_forms(forms, placement, count, 0, bytes, staged<Copies, false, Kernel>, kernel, source, count, stride);
  for (const int waves : {1, 8})
    add_cuda_forms(forms, placement, count, waves, bytes, staged<Copies, true, Kernel>, kernel, source, count, stride);
}
#endif

template <class Kernel, class Place>
void add_forms(std::vector<Form>& forms, const char* placement, const Kernel& kernel, const Place& place) {
  forms.push_back({"hand", placement, "Kokkos", through_kokkos(kernel, place)});
#ifdef KOKKOS_ENABLE_CUDA
  if constexpr (!in_teams<Kernel>) {
    add_cuda_forms(forms, placement, kernel.work(), 0, 0, one_item_each<Placed<Kernel, Place>>,
                   Placed<Kernel, Place>{kernel, place}, kernel.work());
  }
#endif
}

/// The hand-written forms. The first is the baseline: a View with constant extents, under Kokkos's own launch.
template <class Kernel>
std::vector<Form> forms_by_hand(const Kernel& kernel, const TableOf<Kernel>& table) {
  std::vector<Form> forms;
  add_forms(forms, "global", kernel, AsItIs<typename TableOf<Kernel>::const_type>{table});
  forms.front().author = "plain";
  if constexpr (table_bytes<Kernel> <= small_table_bytes) {
    InArguments<Kernel> arguments{};
    std::copy_n(Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), table).data(), table_size<Kernel>,
                arguments.entries);
    add_forms(forms, "by_value", kernel, arguments);
#ifdef KOKKOS_ENABLE_CUDA
    if (cudaMemcpyToSymbol(constant_words, arguments.entries, table_bytes<Kernel>) != cudaSuccess)
      throw std::runtime_error("cannot fill constant memory");
    add_forms(forms, "constant", kernel, InConstant<Kernel>{});
#endif
  }
  if constexpr (in_teams<Kernel>) {
    forms.push_back(
        {"hand", "scratch", "Kokkos", through_kokkos(kernel, StagedByTeam<Kernel>{kernel, table.data()}, 0)});
  } else {
#ifdef KOKKOS_ENABLE_CUDA
    add_staged_forms<1>(forms, "scratch", kernel, table.data());
    constexpr int copies = std::min<int>(128 / sizeof(EntryOf<Kernel>), 200 * 1024 / table_bytes<Kernel>);
    if constexpr (16 % sizeof(EntryOf<Kernel>) == 0)
      add_staged_forms<copies>(forms, "scratch_replicated", kernel, table.data());
#endif
  }
  return forms;
}

}  // namespace bench
