#pragma once

// Between rows of complex coefficients and a tile's real lattices: turned about z, weighted and scaled on the way in,
// and back on the way out. `read(row, slot)` and `write(row, slot, value)` reach the tile's rows.

#include <perch/kernels/fmm/tile.hpp>
#include <perch/kernels/fmm/translator.hpp>

namespace perch::detail {

template <class T>
struct ConversionSettings {
  const SlotWeight<T>* weights;
  int slots;
  int groups;
  bool real;
  bool scales;  ///< The frames have a factor_out.
};

/// For GPUs: a slot to a thread, in `Groups` groups at once.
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
  using ConversionSettings<T>::real;
  using ConversionSettings<T>::scales;

  template <int Groups, class Read>
  PERCH_INLINE void load(const Member& team, const Tile& tile, const Read& read) const {
    share_slots<Groups>(team, [&](int slot, int first_group) {
      const SlotWeight<T> at = weights[slot];
      const T sign = at.m < 0 ? -1 : 1;
      const int from = real && at.m < 0 ? slot - 2 * at.m : slot;
      Complex<T> values[Groups * lanes];
      PERCH_UNROLL
      for (int row = 0; row < Groups * lanes; ++row) values[row] = read(first_group * lanes + row, from);
      PERCH_UNROLL
      for (int g = 0; g < Groups; ++g) {
        const Frame<Lanes> frame = tile.frame(first_group + g);
        Complex<Lanes> turn{frame(frame.cos_phi, abs<int>(at.m)) * at.weight,
                            frame(frame.sin_phi, abs<int>(at.m)) * (real ? at.weight : sign * at.weight)};
        if (Core::scales_input) turn = {turn.re * frame(frame.factor_in, at.n), turn.im * frame(frame.factor_in, at.n)};
        const Complex<Lanes> value = Of::zip(values + g * lanes) * turn;
        Lanes* to = tile.lattice((first_group + g) << tile.part_bits) + slot;
        if (real) {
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
    share_slots<Groups>(team, [&](int slot, int first_group) {
      const SlotWeight<T> at = weights[slots + slot];
      const T weight = real ? at.weight / 2 : at.weight;
      const T mirror_sign = Core::mirror_alternates && (at.m & 1) != 0 ? -1 : 1;
      PERCH_UNROLL
      for (int g = 0; g < Groups; ++g) {
        const Frame<Lanes> frame = tile.frame(first_group + g);
        const Lanes* from = tile.lattice((first_group + g) << tile.part_bits) + slot;
        Complex<Lanes> value{from[0], from[real ? -2 * at.m : tile.lattice_stride]};
        if (real) value = {value.re + value.im * mirror_sign, value.re - value.im * mirror_sign};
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

 private:
  /// Calls `task(slot, first group)` for each slot and each `Groups` groups. Neighbouring threads get neighbouring
  /// slots, so that global accesses coalesce.
  template <int Groups, class Task>
  PERCH_INLINE void share_slots(const Member& team, const Task& task) const {
    const SmallDivisor divisor(slots);
    share_tasks(team, slots * (groups / Groups), [&](int i) {
      const int bundle = divisor.into(i);
      task(i - bundle * slots, bundle * Groups);
    });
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
      for (int row = 0; row < lanes; ++row) values[row] = read(row, slot);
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
      for (int row = 0; row < lanes; ++row) write(row, slot, Complex<T>{value.re[row], value.im[row]});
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
    const auto loop = [&](auto is_real) {
      for (int n = 0, order = tile.order; n <= order; ++n) {
        for (int m = 0, up = slot_of(n, 0), down = up; m <= n; ++m, ++up, --down) {
          use(is_real, n, m, up, down, factors[up].weight, factors[down].weight);
        }
      }
    };
    this->real ? loop(std::true_type()) : loop(std::false_type());
  }
};

template <class Space, class T, class Core>
using Conversion = std::conditional_t<is_host<Space>, PairConversion<Space, T, Core>, SlotConversion<Space, T, Core>>;

}  // namespace perch::detail
