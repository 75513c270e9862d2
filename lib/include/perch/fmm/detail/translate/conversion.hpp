#pragma once

// Between rows of complex coefficients and a tile's real lattices: turned about z, weighted and scaled on the way in,
// and back on the way out. `read(row, slot, row_offset)` and `write(row, slot, row_offset, value)` reach the tile's row
// `row + row_offset`, where `row_offset` is the same in every thread.

#include <perch/fmm/detail/translate/tile.hpp>
#include <perch/fmm/translator.hpp>

namespace perch::fmm::detail {

template <class T>
struct ConversionSettings {
  const SlotWeight<T>* weights;
  int slots;
  int groups;
  bool real;
  bool scales;  ///< The frames have a factor_out.
};

/// For GPUs: a slot to a thread, in `Groups` groups at once. Lane l of group g is row l * groups + g, and a thread's
/// groups are evenly spread. Neighbouring threads then reach neighbouring addresses even across the end of a row, and
/// a thread's own addresses are one fixed distance apart.
template <class Space, class T, class Core>
struct SlotConversion : ConversionSettings<T> {
  using Of = LanesOf<Space, T>;
  using Lanes = typename Of::Type;
  using Tile = LatticeTile<Lanes>;
  using Member = typename Kokkos::TeamPolicy<Space>::member_type;
  static constexpr int lanes = Of::width;
  using ConversionSettings<T>::weights;
  using ConversionSettings<T>::slots;
  using ConversionSettings<T>::groups;

  template <int Groups, class Read>
  PERCH_INLINE void load(const Member& team, const Tile& tile, const Read& read) const {
    const int apart = groups / Groups;
    with_flag(this->real, [&](auto is_real) {
      constexpr bool real = decltype(is_real)::value;
      share_slots(team, apart, [&](int slot, int group) {
        const SlotWeight<T> at = weights[slot];
        const T sign = at.m < 0 ? -1 : 1;
        const int from = real && at.m < 0 ? slot - 2 * at.m : slot;
        Complex<T> values[Groups][lanes];
        PERCH_UNROLL
        for (int i = 0; i < Groups * lanes; ++i) values[i % Groups][i / Groups] = read(group, from, i * apart);
        Frame<Lanes> frame = tile.frame(group);
        Lanes* to = tile.lattice(group << tile.part_bits) + slot;
        PERCH_UNROLL
        for (int g = 0; g < Groups; ++g) {
          Complex<Lanes> turn = turn_of(frame, at.m, at.weight, real ? at.weight : sign * at.weight);
          if (Core::scales_input) turn = scaled(turn, frame(frame.factor_in, at.n));
          const Complex<Lanes> value = Of::zip(values[g]) * turn;
          if (real) {
            *to = value.re + value.im * sign;
          } else {
            to[0] = value.re;
            to[tile.lattice_stride] = value.im;
          }
          frame.data += apart * tile.frame_stride;
          to += (apart << tile.part_bits) * tile.lattice_stride;
        }
      });
    });
  }

  template <int Groups, class Write>
  PERCH_INLINE void store(const Member& team, const Tile& tile, const Write& write) const {
    const int apart = groups / Groups;
    with_flag(this->real, [&](auto is_real) {
      with_flag(Core::scales_input || this->scales, [&](auto does_scale) {
        constexpr bool real = decltype(is_real)::value;
        constexpr bool scales = decltype(does_scale)::value;
        share_slots(team, apart, [&](int slot, int group) {
          const SlotWeight<T> at = weights[slots + slot];
          const T weight = real ? at.weight / 2 : at.weight;
          const T mirror_sign = Core::mirror_alternates && (at.m & 1) != 0 ? -1 : 1;
          Frame<Lanes> frame = tile.frame(group);
          const Lanes* from = tile.lattice(group << tile.part_bits) + slot;
          PERCH_UNROLL
          for (int g = 0; g < Groups; ++g) {
            Complex<Lanes> value{from[0], from[real ? -2 * at.m : tile.lattice_stride]};
            if (real) value = {value.re + value.im * mirror_sign, value.re - value.im * mirror_sign};
            value = value * turn_of(frame, at.m, weight, at.m < 0 ? weight : -weight);
            if (scales) value = scaled(value, frame(frame.factor_out, at.n));
            PERCH_UNROLL
            for (int lane = 0; lane < lanes; ++lane) {
              write(group, slot, (lane * Groups + g) * apart, Complex<T>{value.re[lane], value.im[lane]});
            }
            frame.data += apart * tile.frame_stride;
            from += (apart << tile.part_bits) * tile.lattice_stride;
          }
        });
      });
    });
  }

 private:
  /// Calls `task(slot, group)` for each slot of the first `count` groups.
  template <class Task>
  PERCH_INLINE void share_slots(const Member& team, int count, const Task& task) const {
    const SmallDivisor divisor(slots);
    share_tasks(team, slots * count, [&](int i) {
      const int group = divisor.into(i);
      task(i - group * slots, group);
    });
  }

  // These two copy what they read of a frame: through a reference, nvcc loads each lane on its own.
  PERCH_INLINE static Complex<Lanes> turn_of(const Frame<Lanes>& frame, int m, T cosine_weight, T sine_weight) {
    const Lanes cosine = load_pack<1>(&frame(frame.cos_phi, abs(m)))[0];
    const Lanes sine = load_pack<1>(&frame(frame.sin_phi, abs(m)))[0];
    return {cosine * cosine_weight, sine * sine_weight};
  }

  PERCH_INLINE static Complex<Lanes> scaled(const Complex<Lanes>& value, const Lanes& in_frame) {
    const Lanes factor = load_pack<1>(&in_frame)[0];
    return {value.re * factor, value.im * factor};
  }
};

/// For CPUs, where instructions and not addresses are the cost: m and -m together, since they share their turn and,
/// under real symmetry, their coefficient.
template <class Space, class T, class Core>
struct PairConversion : ConversionSettings<T> {
  using Of = LanesOf<Space, T>;
  using Lanes = typename Of::Type;
  using Tile = LatticeTile<Lanes>;
  using Member = typename Kokkos::TeamPolicy<Space>::member_type;
  static constexpr int lanes = Of::width;

  template <int Groups, class Read>
  PERCH_INLINE void load(const Member& /*team*/, const Tile& tile, const Read& read) const {
    const Frame<Lanes> frame = tile.frame(0);
    Lanes* const re = tile.lattice(0);
    Lanes* const im = tile.lattice(this->real ? 0 : 1);
    const auto gather = [&](int slot) {
      Complex<T> values[lanes];
      PERCH_UNROLL
      for (int row = 0; row < lanes; ++row) values[row] = read(0, slot, row);
      return Of::zip(values);
    };
    for_each_pair(tile, this->weights, [&](auto is_real, int n, int m, int up, int down, T up_weight, T down_weight) {
      Complex<Lanes> turn{frame(frame.cos_phi, m), frame(frame.sin_phi, m)};
      if (Core::scales_input) turn = {turn.re * frame(frame.factor_in, n), turn.im * frame(frame.factor_in, n)};
      const Complex<Lanes> upper = gather(up) * turn;
      if (is_real) {
        re[down] = (upper.re - upper.im) * down_weight;
        re[up] = (upper.re + upper.im) * up_weight;
      } else {
        const Complex<Lanes> lower = gather(down) * Complex<Lanes>{turn.re, Lanes{} - turn.im};
        re[down] = lower.re * down_weight;
        im[down] = lower.im * down_weight;
        re[up] = upper.re * up_weight;
        im[up] = upper.im * up_weight;
      }
    });
  }

  template <int Groups, class Write>
  PERCH_INLINE void store(const Member& /*team*/, const Tile& tile, const Write& write) const {
    const Frame<Lanes> frame = tile.frame(0);
    const Lanes* const re = tile.lattice(0);
    const Lanes* const im = tile.lattice(this->real ? 0 : 1);
    const bool scaled = this->scales;
    const auto scatter = [&](int slot, const Complex<Lanes>& value) {
      PERCH_UNROLL
      for (int row = 0; row < lanes; ++row) write(0, slot, row, Complex<T>{value.re[row], value.im[row]});
    };
    for_each_pair(tile, this->weights + this->slots,
                  [&](auto is_real, int n, int m, int up, int down, T up_weight, T down_weight) {
                    Complex<Lanes> turn{frame(frame.cos_phi, m), frame(frame.sin_phi, m)};
                    if (scaled) turn = {turn.re * frame(frame.factor_out, n), turn.im * frame(frame.factor_out, n)};
                    const Complex<Lanes> back{turn.re, Lanes{} - turn.im};
                    if (is_real) {
                      const Lanes plus = re[up] * (up_weight / 2);
                      const Lanes minus = re[down] * (down_weight / 2);
                      const Complex<Lanes> upper = Complex<Lanes>{plus + minus, plus - minus} * back;
                      scatter(up, upper);
                      if (m > 0) scatter(down, {upper.re, Lanes{} - upper.im});
                    } else {
                      scatter(up, Complex<Lanes>{re[up] * up_weight, im[up] * up_weight} * back);
                      if (m > 0) scatter(down, Complex<Lanes>{re[down] * down_weight, im[down] * down_weight} * turn);
                    }
                  });
  }

 private:
  template <class Visit>
  PERCH_INLINE void for_each_pair(const Tile& tile, const SlotWeight<T>* factors, const Visit& use) const {
    with_flag(this->real, [&](auto is_real) {
      for (int n = 0, order = tile.order; n <= order; ++n) {
        for (int m = 0, up = slot_of(n, 0), down = up; m <= n; ++m, ++up, --down) {
          use(is_real, n, m, up, down, factors[up].weight, factors[down].weight);
        }
      }
    });
  }
};

template <class Space, class T, class Core>
using Conversion = std::conditional_t<is_host<Space>, PairConversion<Space, T, Core>, SlotConversion<Space, T, Core>>;

}  // namespace perch::fmm::detail
