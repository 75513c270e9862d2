#pragma once

// The general kernel for translations through lists, and the choice between it and the two M2L kernels for CUDA. A team
// owns one target, translates a tile of its sources at a time, and sums them in scratch. So the sum needs no atomics
// and has a fixed order. lattice.hpp explains the lattices.

#include <perch/fmm/detail/lists/list_registers.hpp>
#include <perch/fmm/detail/lists/list_tensor.hpp>
#include <perch/fmm/translate.hpp>

namespace perch::fmm::detail {

template <class Space, class T, class Core>
struct ListKernel {
  using Of = LanesOf<Space, T>;
  using Lanes = typename Of::Type;
  using Tile = LatticeTile<Lanes>;
  using Member = typename Kokkos::TeamPolicy<Space>::member_type;
  static constexpr int lanes = Of::width;

  ListJob<T> job;
  Core core;
  const SlotWeight<T>* weights;
  int order;
  int lattice_stride;
  int frame_stride;
  int group_bits;
  int parts;  ///< The number of partial sums. Sum i takes groups i, i + parts, and so on.

  PERCH_INLINE int slots() const { return (order + 1) * (order + 1); }
  PERCH_INLINE int groups() const { return is_host<Space> ? 1 : 1 << group_bits; }
  PERCH_INLINE int bytes() const {
    const int numbers = groups() * (lattice_stride + frame_stride) + parts * slots();
    return numbers * static_cast<int>(sizeof(Lanes)) + groups() * lanes * static_cast<int>(sizeof(int));
  }

  PERCH_INLINE void operator()(const Member& team) const {
    const std::int64_t target = job.first_target + team.league_rank();
    const std::int64_t begin = job.lists.begin(target);
    const std::int64_t end = job.lists.end(target);
    if (begin == end) return;
    auto* const lattices = reinterpret_cast<Lanes*>(team_memory(team, bytes(), tile_level<Space>));
    Lanes* const frames = lattices + groups() * lattice_stride;
    Lanes* const sums = frames + groups() * frame_stride;
    auto* const rows = reinterpret_cast<int*>(sums + parts * slots());
    const Tile tile{lattices, frames, order, lattice_stride, frame_stride, is_host<Space> ? 0 : group_bits, 0};
    BackgroundCopies none;

    team_for(team, parts * slots(), [&](int i) { sums[i] = Lanes{}; });
    for (std::int64_t first = begin; first < end; first += groups() * lanes) {
      team_for(team, groups(), [&](int group) {
        set_frame(tile.frame(group), rows + group * lanes, target, first + group * lanes, end);
      });
      for_each_pair(team, groups(), [&](int n, int m, int group) { load(tile, rows + group * lanes, n, m, group); });
      core(team, tile, none);
      for_each_pair(team, parts, [&](int n, int m, int part) {
        for (int group = part; group < groups(); group += parts) add(tile, sums + part * slots(), n, m, group);
      });
    }
    team_for(team, slots(), [&](int slot) {
      Lanes sum = sums[slot];
      for (int part = 1; part < parts; ++part) sum = sum + sums[part * slots() + slot];
      job.out[target * job.row_size + slot] += Of::sum(sum);
    });
  }

 private:
  /// Calls `task(n, m, i)` for each m >= 0 and each i below `count`, which is 1 on a CPU.
  template <class Task>
  PERCH_INLINE void for_each_pair([[maybe_unused]] const Member& team, [[maybe_unused]] int count,
                                  const Task& task) const {
    if constexpr (is_host<Space>) {
      for (int n = 0; n <= order; ++n) {
        for (int m = 0; m <= n; ++m) task(n, m, 0);
      }
    } else {
      const int pairs = half_slot_of(order + 1, 0);
      const SmallDivisor divisor(pairs);
      team_for(team, pairs * count, [&](int index) {
        const int i = divisor.into(index);
        const Term term = half_term_at(index - i * pairs);
        task(term.n, term.m, i);
      });
    }
  }

  /// Lanes past the end of the list repeat its last entry, with phases of 0 so that they add nothing.
  PERCH_INLINE void set_frame(const Frame<Lanes>& frame, int* rows, std::int64_t target, std::int64_t first,
                              std::int64_t end) const {
    const Lanes present = Of::from([&](int lane) { return first + lane < end ? T{1} : T{0}; });
    const Lanes unit_ratio = frame.template set<Of>(present, [&](int lane) {
      const ListEntry<T> entry = job.entry(target, min(first + lane, end - 1));
      rows[lane] = entry.source;
      return entry.shift;
    });
    core.set_frame(frame, unit_ratio, true);
  }

  PERCH_INLINE void load(const Tile& tile, const int* rows, int n, int m, int group) const {
    const Frame<Lanes> frame = tile.frame(group);
    const int up = slot_of(n, m);
    const int down = slot_of(n, -m);
    const auto gather = [&](int slot) {
      return Of::from([&](int lane) { return job.in[std::int64_t{rows[lane]} * job.row_size + slot]; });
    };
    Complex<Lanes> phase{frame(frame.cos_phi, m), frame(frame.sin_phi, m)};
    if (Core::scales_input) phase = {phase.re * frame(frame.factor_in, n), phase.im * frame(frame.factor_in, n)};
    const Complex<Lanes> value = Complex<Lanes>{gather(up), m == 0 ? Lanes{} : gather(down)} * phase;
    tile.lattice(group)[down] = (value.re - value.im) * weights[down].weight;
    tile.lattice(group)[up] = (value.re + value.im) * weights[up].weight;
  }

  PERCH_INLINE void add(const Tile& tile, Lanes* sums, int n, int m, int group) const {
    const Frame<Lanes> frame = tile.frame(group);
    const int up = slot_of(n, m);
    const int down = slot_of(n, -m);
    const Lanes plus = tile.lattice(group)[up] * (weights[slots() + up].weight / 2);
    const Lanes minus = tile.lattice(group)[down] * (weights[slots() + down].weight / 2);
    const Complex<Lanes> value = Complex<Lanes>{plus + minus, plus - minus} *
                                 Complex<Lanes>{frame(frame.cos_phi, m), Lanes{} - frame(frame.sin_phi, m)};
    sums[up] = value.re * frame(frame.factor_out, n) + sums[up];
    if (m > 0) sums[down] = value.im * frame(frame.factor_out, n) + sums[down];
  }
};

template <class T, class Space, class Core>
void run_lists(const std::string& label, const Space& space, const Translator<T, Space>& translator,
               const ListJob<T>& job, const Core& core) {
  using Kernel = ListKernel<Space, T, Core>;
  const int order = translator.order();
  const int slots = coefficient_count(order);
  const int frame_stride = Frame<typename Kernel::Lanes>::size(Core::frame_arrays(true), order);
  Kernel kernel{job, core, Internals::of(translator).weights.data(), order, slots | 1, frame_stride, 0, 1};
  constexpr int largest_team = 256;
  int team_size = 1;
  if constexpr (!is_host<Space>) {
    const std::int64_t room = DeviceTraits<Space>::scratch_bytes(largest_team) - scratch_alignment<Space>;
    constexpr int max_groups = 16;
    while (kernel.groups() < max_groups && 2 * kernel.groups() * Kernel::lanes <= job.typical_entries)
      ++kernel.group_bits;
    for (;; --kernel.group_bits) {
      // run_lattice explains this stride.
      kernel.lattice_stride = kernel.groups() < max_groups ? (slots + 1) / 4 * 4 + 2 : slots | 1;
      kernel.parts = 1;
      team_size = min(Core::team_size(order, kernel.bytes()), 32 * kernel.groups());
      kernel.parts = min(kernel.groups(), max(1, team_size / half_slot_of(order + 1, 0)));
      if (kernel.bytes() <= room || kernel.group_bits == 0) break;
    }
  }
  using Schedule = Kokkos::Schedule<std::conditional_t<is_host<Space>, Kokkos::Dynamic, Kokkos::Static>>;
  using Policy =
      Kokkos::TeamPolicy<Space, Schedule, Kokkos::LaunchBounds<largest_team, Core::teams_per_multiprocessor>>;
  Kokkos::parallel_for(
      label,
      Policy(space, job.targets, team_size)
          .set_scratch_size(tile_level<Space>, Kokkos::PerTeam(kernel.bytes() + scratch_alignment<Space>)),
      kernel);
}

inline namespace PERCH_ISA {

/// Adds to each target the translations of its sources.
template <class T, class Space>
void translate_lists(const Space& space, const Translator<T, Space>& translator, const ListJob<T>& job) {
  if (job.targets == 0) return;
  if constexpr (is_cuda<Space>) {
    if (translator.op() == Operator::m2l && translator.order() <= max_register_order<T>)
      return run_lists_in_registers<max_register_order<T>>(space, translator.order(), job);
  }
  if constexpr (has_fast_tensor_cores<Space>) {
    if (const double* fragments = Internals::of(translator).fragments.data())
      return run_lists_on_tensor_cores<max_fragment_order / 8 + 1>(space, translator.order(), fragments, job);
  }
  with_core<false>(translator,
                   [&](const std::string& label, const auto& core) { run_lists(label, space, translator, job, core); });
}

}  // namespace PERCH_ISA
}  // namespace perch::fmm::detail
