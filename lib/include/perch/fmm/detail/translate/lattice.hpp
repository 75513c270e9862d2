#pragma once

// The kernel that the O(P^3) algorithms share. A lattice is one real number for each (n, m).
//
// Multiplying coefficient (n, m) by e^(i m phi) rotates the shift into the x-z plane, where every translation is a real
// matrix. The real and the imaginary parts are then two independent lattices. Under real symmetry one is even in m and
// the other odd, so their sum is translated as a single lattice and split afterwards.

#include <cstdint>

#include <perch/backend/streaming.hpp>
#include <perch/fmm/batch.hpp>
#include <perch/fmm/detail/translate/conversion.hpp>

namespace perch::fmm::detail {

/// Loads a tile, lets `Core` translate its lattices, and stores it.
template <class Space, class T, class Core>
struct LatticeKernel {
  using Of = LanesOf<Space, T>;
  using Lanes = typename Of::Type;
  using Tile = LatticeTile<Lanes>;
  using Member = typename Kokkos::TeamPolicy<Space>::member_type;
  static constexpr int lanes = Of::width;
  static constexpr int in_flight = is_host<Space> ? 1 : 4;  // Groups that a thread loads before it uses any.

  Job<T> job;
  Core core;
  const SlotWeight<T>* weights;
  Tiling<Space> tiling;
  int order;
  int lattice_stride;
  int frame_stride;
  bool real;
  bool rescales;

  PERCH_INLINE void operator()(const Member& team) const {
    auto* memory = reinterpret_cast<Lanes*>(team_memory(team, tiling.bytes, tile_level<Space>));
    const int part_bits = real ? 0 : 1;
    const int lattice_bits = tiling.bits() + part_bits;
    const Tile tile{
        memory,   memory + (lattice_stride << lattice_bits), order, lattice_stride, frame_stride, lattice_bits,
        part_bits};
    const int tile_slots = tiling.groups() * lanes * job.slots;
    const Conversion<Space, T, Core> rows{{weights, job.slots, tiling.groups(), real, Core::scales_input || rescales}};
    BackgroundCopies copies;
    tiling.for_each_tile(team, lanes, job.count, [&](std::int64_t first) {
      // A full tile of consecutive rows needs no index lists or bounds checks.
      const bool plain = job.is_plain() && first + tiling.groups() * lanes <= job.count && tiling.groups() >= in_flight;
      const int slots = job.slots;
      const Complex<T>* in = job.in + (plain ? first * slots : 0);
      team_for(team, frame_stride == 0 ? 1 : tiling.groups(),
               [&](int group) { set_frame(tile.frame(group), first + group); });
      if (plain) {
        rows.template load<in_flight>(team, tile, [=](int row, int slot, int row_offset) -> decltype(auto) {
          const Complex<T>* from = in + (row * slots + slot) + row_offset * slots;
          if constexpr (is_host<Space>) {
            return *from;
          } else {
            return Complex<T>(Core::needs_cache ? load_once<1>(from)[0] : *from);
          }
        });
      } else {
        rows.template load<1>(team, tile, [&](int row, int slot, int row_offset) -> const Complex<T>& {
          return job.in[job.source(min(first + row + row_offset, job.count - 1)) * slots + slot];
        });
      }
      if (is_host<Space> && plain) copies.fetch(in + tile_slots, tile_slots * sizeof(*in));
      core(team, tile, copies);
      if (is_host<Space>) copies.finish();
      if (plain) {
        // For a large output, a CPU stages the tile and writes it with non-temporal stores of whole cache lines.
        const bool streams =
            is_host<Space> && job.count * slots * std::int64_t{sizeof(*in)} >= CpuParameters::streaming_bytes;
        Complex<T>* out = job.out + first * slots;
        Complex<T>* staged = streams ? reinterpret_cast<Complex<T>*>(tile.frames + frame_stride) : out;
        rows.template store<in_flight>(team, tile, [=](int row, int slot, int row_offset, const Complex<T>& value) {
          Complex<T>* to = staged + (row * slots + slot) + row_offset * slots;
          if (Core::needs_cache) {
            store_once(to, Pack<Complex<T>, 1>{value}, false);
          } else {
            *to = value;
          }
        });
        if (streams) copies.send(out, staged, tile_slots * sizeof(*in));
      } else {
        rows.template store<1>(team, tile, [&](int row, int slot, int row_offset, const Complex<T>& value) {
          if (first + row + row_offset < job.count) job.put(first + row + row_offset, slot, value);
        });
      }
    });
    if (is_host<Space>) copies.finish();
    finish_streaming();
  }

 private:
  PERCH_INLINE void set_frame(const Frame<Lanes>& frame, std::int64_t first) const {
    const Lanes unit_ratio = frame.template set<Of>(Of::all(1), [&](int lane) {
      const std::int64_t i = min(first + lane * tiling.groups(), job.count - 1);
      const HarmonicPoint<T> d = job.shift(i);
      return CylindricalShift<T>{d.z, Polar<T>::of(d.x, d.y), rescales ? job.unit_ratio(i) : 1};
    });
    core.set_frame(frame, unit_ratio, rescales);
  }
};

template <class T, class Space, class Core>
void run_lattice(const std::string& label, const Space& space, const Translator<T, Space>& translator,
                 const Job<T>& job, const Core& core) {
  using Kernel = LatticeKernel<Space, T, Core>;
  using Lanes = typename Kernel::Lanes;
  const bool real = translator.symmetry() == Symmetry::real;
  const int parts = real ? 1 : 2;
  const int frame_size = Frame<Lanes>::size(Core::frame_arrays(job.rescales()), translator.order());
  const bool one_frame =
      !is_host<Space> && job.shared_shift && job.in_unit.rows == nullptr && job.out_unit.rows == nullptr;
  const int frame_stride = one_frame ? 0 : frame_size;
  const int common_bytes = one_frame ? frame_size * sizeof(Lanes) : 0;
  const int staging = is_host<Space> ? 2 * job.slots : 0;
  const std::int64_t groups = divide_up(job.count, Kernel::lanes);
  constexpr int largest_team = 256;
  const auto largest_tile =
      static_cast<int>(DeviceTraits<Space>::scratch_bytes(largest_team)) - scratch_alignment<Space>;
  const auto tiling_for = [&](int stride) {
    const int group_bytes = (parts * stride + frame_stride + staging) * sizeof(Lanes);
    const int budget = max(Kernel::in_flight * group_bytes, Core::tile_budget(translator.order()));
    return Tiling<Space>(space, groups, group_bytes, min(budget, largest_tile - common_bytes), real ? 6 : 5);
  };
  // A half-warp reads 16 lattices at once, which an odd stride puts on different banks. With only 8 lattices it reads
  // two adjacent lines of each, so the stride is the next number that is 2 modulo 4.
  int stride = job.slots | 1;
  if (!is_host<Space> && tiling_for(stride).groups() * parts < 16) stride = (job.slots + 1) / 4 * 4 + 2;
  Tiling<Space> tiling = tiling_for(stride);
  tiling.bytes += common_bytes;

  // A multiple of the number of lattices, so that each has equally many threads.
  const auto team_size =
      static_cast<int>(round_up(Core::team_size(translator.order(), tiling.bytes), tiling.groups() * parts));
  using Policy = Kokkos::TeamPolicy<Space, Kokkos::LaunchBounds<largest_team, Core::teams_per_multiprocessor>>;
  Kokkos::parallel_for(label, tiling.template policy<Policy>(space, groups, team_size),
                       Kernel{job, core, Internals::of(translator).weights.data(), tiling, translator.order(), stride,
                              frame_stride, real, job.rescales()});
}

}  // namespace perch::fmm::detail
