#pragma once

// The frame that the O(P^3) algorithms share.
//
// Multiplying coefficient (n, m) by e^(i m phi) turns the shift into the x-z plane, where every translation is a real
// matrix. The real and the imaginary parts are then two independent lattices of real numbers. Under `symmetry: real`
// one is even in m and the other odd, so their sum is translated as a single lattice and split afterwards.

#include <cstdint>

#include <perch/kernels/fmm/batch.hpp>
#include <perch/kernels/fmm/tiling.hpp>
#include <perch/kernels/fmm/translator.hpp>

namespace perch::detail {

/// What is known of one group's shifts: a few numbers, then arrays over degree or order.
template <class Lanes>
struct Frame {
  enum Array : int { cos_phi, sin_phi, factor_out, factor_in, cos_theta, sin_theta };
  Lanes* data;
  int length;

  static constexpr int size(int arrays, int order) { return (2 + arrays * (order + 1)) | 1; }

  PERCH_INLINE Lanes& z() const { return data[0]; }
  PERCH_INLINE Lanes& across() const { return data[1]; }  ///< The distance from the z axis.
  PERCH_INLINE Lanes& operator()(Array array, int i) const { return data[2 + array * length + i]; }

  /// Fills two arrays with the powers of a complex number.
  PERCH_INLINE void fill_turns(Array cosines, const Lanes& one, const Complex<Lanes>& turn) const {
    Complex<Lanes> power{one, Lanes{}};
    for (int m = 0; m < length; ++m, power = power * turn) {
      (*this)(cosines, m) = power.re;
      (*this)(static_cast<Array>(cosines + 1), m) = power.im;
    }
  }

  PERCH_INLINE void fill_powers(Array array, Lanes power, const Lanes& base) const {
    for (int n = 0; n < length; ++n, power = power * base) (*this)(array, n) = power;
  }
};

/// A point of the plane as a length and a direction. The origin points along the first axis.
template <class T>
struct Polar {
  T length;
  T cosine;
  T sine;

  PERCH_INLINE static Polar of(T x, T y) {
    // Scaled by a power of two where the squares would leave the type's range.
    constexpr T far = 1 << 30;
    const T largest = max(abs(x), abs(y));
    if (largest == 0) return {0, 1, 0};
    const T scale = largest < 1 / far ? far * far * far : largest > far ? 1 / (far * far * far) : 1;
    x *= scale;
    y *= scale;
    const T square = x * x + y * y;
    if (square == 0) return {0, 1, 0};
    const T length = sqrt(square);
    const T inverse = 1 / length;
    return {scale == 1 ? length : length / scale, x * inverse, y * inverse};
  }
};

/// What a GPU team's 48 KiB of scratch leave for a tile.
inline constexpr int largest_tile = 46720;

/// A tile in scratch.
template <class Lanes>
struct LatticeTile {
  Lanes* lattices;
  Lanes* frames;
  int order;
  int lattice_stride;
  int frame_stride;
  int lattice_bits;  ///< The tile has 2^lattice_bits lattices,
  int part_bits;     ///< and a group 2^part_bits of them.

  PERCH_INLINE Lanes* lattice(int index) const { return lattices + index * lattice_stride; }
  PERCH_INLINE Frame<Lanes> frame(int group) const { return {frames + group * frame_stride, order + 1}; }

  /// Calls `work(lattice, frame, each_job)` for each of a thread's lattices, where `each_job(task)` calls `task(job)`
  /// for its share of the jobs. Neighbouring threads get the same jobs on different lattices, so that they run in step
  /// and on different banks. Jobs come longest first, and every other round deals them in reverse to even the warps
  /// out.
  template <class Member, class Work>
  PERCH_INLINE void share_lattices(const Member& team, int jobs, const Work& work) const {
    constexpr bool alone = is_host<typename Member::execution_space>;
    const int seats = alone ? 1 : team.team_size() >> lattice_bits;
    const int own = alone ? 0 : team.team_rank() & ((1 << lattice_bits) - 1);
    for (int index = own; index < (alone ? 1 << lattice_bits : own + 1); ++index) {
      work(lattice(index), frame(index >> part_bits), [&](const auto& task) {
        int seat = alone ? 0 : team.team_rank() >> lattice_bits;
        PERCH_NO_UNROLL
        for (int round = 0; round + seat < jobs; round += seats, seat = seats - 1 - seat) task(round + seat);
      });
    }
    if (!alone) team.team_barrier();
  }

  /// The same, calling `task(lattice, frame, job)`. It keeps less in registers between jobs.
  template <class Member, class Task>
  PERCH_INLINE void share(const Member& team, int jobs, const Task& task) const {
    constexpr bool alone = is_host<typename Member::execution_space>;
    const int threads = alone ? 1 : team.team_size();
    int seat = alone ? 0 : team.team_rank();
    PERCH_NO_UNROLL
    for (int round = 0; round + seat < jobs << lattice_bits; round += threads, seat = threads - 1 - seat) {
      const int index = (round + seat) & ((1 << lattice_bits) - 1);
      task(lattice(index), frame(index >> part_bits), (round + seat) >> lattice_bits);
    }
    if (!alone) team.team_barrier();
  }
};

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
    tiling.for_each_tile(team, lanes, job.count, [&](std::int64_t first) {
      // The usual tile is whole and contiguous, and its addresses are cheap.
      const bool plain = job.is_plain() && first + tiling.groups() * lanes <= job.count && tiling.groups() >= in_flight;
      const int slots = job.slots;
      const Complex<T>* in = job.in + (plain ? first * slots : 0);
      share_tasks(team, frame_stride == 0 ? 1 : tiling.groups(),
                  [&](int group) { set_frame(tile.frame(group), first + group * lanes); });
      if (plain) {
        load<in_flight>(team, tile, [=](int row, int slot) {
          const Complex<T>* from = in + (row * slots + slot);
          return Core::needs_cache ? load_once<1>(from)[0] : *from;
        });
      } else {
        load<1>(team, tile,
                [&](int row, int slot) { return job.in[job.source(min(first + row, job.count - 1)) * slots + slot]; });
      }
      // A CPU fetches its next tile while it computes this one, and sends this one out in whole cache lines.
      core(team, tile, plain ? Lookahead{in + tile_slots, tile_slots * static_cast<int>(sizeof(*in))} : Lookahead{});
      if (plain) {
        Complex<T>* out = job.out + first * slots;
        Complex<T>* staged = is_host<Space> ? reinterpret_cast<Complex<T>*>(tile.frames + frame_stride) : out;
        store<in_flight>(team, tile, [=](int row, int slot, const Complex<T>& value) {
          Complex<T>* to = staged + (row * slots + slot);
          if (Core::needs_cache) {
            store_once(to, Pack<Complex<T>, 1>{value}, false);
          } else {
            *to = value;
          }
        });
        if (is_host<Space>) send(out, staged, tile_slots);
      } else {
        store<1>(team, tile, [&](int row, int slot, const Complex<T>& value) {
          if (first + row < job.count) job.put(first + row, slot, value);
        });
      }
    });
    finish_streaming();
  }

 private:
  PERCH_INLINE void send(Complex<T>* out, const Complex<T>* staged, int count) const {
    if (job.count * job.slots * std::int64_t{sizeof(*out)} >= streaming_bytes) {
      stream_bytes(out, staged, count * sizeof(*out));
    } else {
      memcpy(out, staged, count * sizeof(*out));
    }
  }

  PERCH_INLINE void set_frame(const Frame<Lanes>& frame, std::int64_t first) const {
    Lanes z{};
    Lanes across{};
    Lanes ratio = Of::all(1);
    Complex<Lanes> turn{};
    PERCH_EACH
    for (int lane = 0; lane < lanes; ++lane) {
      const std::int64_t i = min(first + lane, job.count - 1);
      const HarmonicPoint<T> d = job.shift(i);
      const auto w = Polar<T>::of(d.x, d.y);
      z[lane] = d.z;
      across[lane] = w.length;
      turn.re[lane] = w.cosine;
      turn.im[lane] = w.sine;
      if (rescales) ratio[lane] = job.unit_ratio(i);
    }
    frame.z() = z;
    frame.across() = across;
    frame.fill_turns(frame.cos_phi, Of::all(1), turn);
    core.set_frame(frame, ratio, rescales);
  }

  /// Calls `task(slot, first group)` for each slot and each `Groups` groups. Neighbouring threads get neighbouring
  /// slots, so that global accesses coalesce.
  template <int Groups, class Task>
  PERCH_INLINE void share_slots(const Member& team, const Task& task) const {
    const int slots = job.slots;
    const SmallDivisor divisor(slots);
    share_tasks(team, slots * (tiling.groups() / Groups), [&](int i) {
      const int bundle = is_host<Space> ? 0 : divisor.into(i);
      task(i - bundle * slots, bundle * Groups);
    });
  }

  template <int Groups, class Read>
  PERCH_INLINE void load(const Member& team, const Tile& tile, const Read& read) const {
    const bool is_real = real;
    share_slots<Groups>(team, [&](int slot, int first_group) {
      const SlotWeight<T> at = weights[slot];
      const T sign = at.m < 0 ? -1 : 1;
      const int from = is_real && at.m < 0 ? slot - 2 * at.m : slot;
      Complex<T> values[Groups * lanes];
      PERCH_UNROLL
      for (int row = 0; row < Groups * lanes; ++row) values[row] = read(first_group * lanes + row, from);
      PERCH_UNROLL
      for (int g = 0; g < Groups; ++g) {
        const Frame<Lanes> frame = tile.frame(first_group + g);
        Complex<Lanes> turn{frame(frame.cos_phi, abs<int>(at.m)) * at.weight,
                            frame(frame.sin_phi, abs<int>(at.m)) * (is_real ? at.weight : sign * at.weight)};
        if (Core::scales_input) turn = {turn.re * frame(frame.factor_in, at.n), turn.im * frame(frame.factor_in, at.n)};
        const Complex<Lanes> value = Of::zip(values + g * lanes) * turn;
        Lanes* to = tile.lattice((first_group + g) << tile.part_bits) + slot;
        if (is_real) {
          *to = value.re + value.im * sign;
        } else {
          to[0] = value.re;
          to[tile.lattice_stride] = value.im;
        }
      }
    });
  }

  template <int Groups, class Write>
  PERCH_INLINE void store(const Member& team, const Tile& tile, const Write& write) const {
    const bool is_real = real;
    const bool scales = Core::scales_input || rescales;
    share_slots<Groups>(team, [&](int slot, int first_group) {
      const SlotWeight<T> at = weights[job.slots + slot];
      const T weight = is_real ? at.weight / 2 : at.weight;
      const T mirror_sign = Core::mirror_alternates && (at.m & 1) != 0 ? -1 : 1;
      PERCH_UNROLL
      for (int g = 0; g < Groups; ++g) {
        const Frame<Lanes> frame = tile.frame(first_group + g);
        const Lanes* from = tile.lattice((first_group + g) << tile.part_bits) + slot;
        Complex<Lanes> value{from[0], from[is_real ? -2 * at.m : tile.lattice_stride]};
        if (is_real) value = {value.re + value.im * mirror_sign, value.re - value.im * mirror_sign};
        value = value * Complex<Lanes>{frame(frame.cos_phi, abs<int>(at.m)) * weight,
                                       frame(frame.sin_phi, abs<int>(at.m)) * (at.m < 0 ? weight : -weight)};
        if (scales) value = {value.re * frame(frame.factor_out, at.n), value.im * frame(frame.factor_out, at.n)};
        PERCH_UNROLL
        for (int lane = 0; lane < lanes; ++lane) {
          write((first_group + g) * lanes + lane, slot, Complex<T>{value.re[lane], value.im[lane]});
        }
      }
    });
  }
};

template <class T, class Space, class Core>
void run_lattice(const std::string& label, const Space& space, const fmm::Translator<T, Space>& translator,
                 const Job<T>& job, const Core& core) {
  using Kernel = LatticeKernel<Space, T, Core>;
  using Lanes = typename Kernel::Lanes;
  const bool real = translator.symmetry() == fmm::Symmetry::real;
  const int parts = real ? 1 : 2;
  const int frame_size = Frame<Lanes>::size(Core::frame_arrays(job.rescales()), translator.order());
  const bool one_frame =
      !is_host<Space> && job.shared_shift && job.in_unit.rows == nullptr && job.out_unit.rows == nullptr;
  const int frame_stride = one_frame ? 0 : frame_size;
  const int common_bytes = one_frame ? frame_size * sizeof(Lanes) : 0;
  const int staging = is_host<Space> ? 2 * job.slots : 0;
  const std::int64_t groups = divide_up(job.count, Kernel::lanes);
  const auto tiling_for = [&](int stride) {
    const int group_bytes = (parts * stride + frame_stride + staging) * sizeof(Lanes);
    const int budget = max(Kernel::in_flight * group_bytes, Core::tile_budget(translator.order()));
    return Tiling<Space>(space, groups, group_bytes, min(budget, largest_tile - common_bytes), real ? 6 : 5);
  };
  // A half-warp reads 16 lattices at once, which an odd stride puts on different banks. With only 8, two neighbouring
  // lines share it, and the lattices take every other bank.
  int stride = job.slots | 1;
  if (!is_host<Space> && tiling_for(stride).groups() * parts < 16) stride = (job.slots + 1) / 4 * 4 + 2;
  Tiling<Space> tiling = tiling_for(stride);
  tiling.bytes += common_bytes;

  using Policy = Kokkos::TeamPolicy<Space, Kokkos::LaunchBounds<256, Core::teams_per_multiprocessor>>;
  Kokkos::parallel_for(label, tiling.template policy<Policy>(space, groups, Core::team_size(tiling.bytes)),
                       Kernel{job, core, translator.tables().weights.data(), tiling, translator.order(), stride,
                              frame_stride, real, job.rescales()});
}

}  // namespace perch::detail
