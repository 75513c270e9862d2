#pragma once

// Converts between rows of complex coefficients and a tile's real lattices. Loading multiplies by e^(i m phi), the
// slot's weight and the degree's scale; storing undoes that. `read(row, slot, row_offset)` and `write(row, slot,
// row_offset, value)` access the tile's row `row + row_offset`, where `row_offset` is uniform across the team.

#include <perch/fmm/detail/backend/vector_moves.hpp>
#include <perch/fmm/detail/translate/tile.hpp>
#include <perch/fmm/translator.hpp>

namespace perch::fmm::detail {

/// Calls `work(std::bool_constant<flag>())`, which takes the test out of its loops.
template <class Work>
PERCH_INLINE void with_flag(bool flag, const Work& work) {
  flag ? work(std::true_type()) : work(std::false_type());
}

template <class T>
struct ConversionSettings {
  const SlotWeight<T>* weights;
  int slots;
  int groups;
  bool real;
  bool scales;  ///< The frames have a factor_out.
};

/// For GPUs. A thread converts one slot in `Groups` evenly spaced groups. Lane l of group g is row l * groups + g, so
/// accesses are coalesced even across the end of a row, and a thread's addresses have a fixed stride.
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
    const int spacing = groups / Groups;
    with_flag(this->real, [&](auto is_real) {
      constexpr bool real = decltype(is_real)::value;
      for_each_slot(team, spacing, [&](int slot, int group) {
        const SlotWeight<T> at = weights[slot];
        const T sign = at.m < 0 ? -1 : 1;
        const int from = real && at.m < 0 ? slot - 2 * at.m : slot;
        Complex<T> values[Groups][lanes];
        PERCH_UNROLL
        for (int i = 0; i < Groups * lanes; ++i) values[i % Groups][i / Groups] = read(group, from, i * spacing);
        Frame<Lanes> frame = tile.frame(group);
        Lanes* to = tile.lattice(group << tile.part_bits) + slot;
        PERCH_UNROLL
        for (int g = 0; g < Groups; ++g) {
          Complex<Lanes> phase = phase_of(frame, at.m, at.weight, real ? at.weight : sign * at.weight);
          if (Core::scales_input) phase = scaled(phase, frame(frame.factor_in, at.n));
          const Complex<Lanes> value = Of::zip(values[g]) * phase;
          if (real) {
            *to = value.re + value.im * sign;
          } else {
            to[0] = value.re;
            to[tile.lattice_stride] = value.im;
          }
          frame.data += spacing * tile.frame_stride;
          to += (spacing << tile.part_bits) * tile.lattice_stride;
        }
      });
    });
  }

  template <int Groups, class Write>
  PERCH_INLINE void store(const Member& team, const Tile& tile, const Write& write) const {
    const int spacing = groups / Groups;
    with_flag(this->real, [&](auto is_real) {
      with_flag(Core::scales_input || this->scales, [&](auto does_scale) {
        constexpr bool real = decltype(is_real)::value;
        constexpr bool scales = decltype(does_scale)::value;
        for_each_slot(team, spacing, [&](int slot, int group) {
          const SlotWeight<T> at = weights[slots + slot];
          const T weight = real ? at.weight / 2 : at.weight;
          const T mirror_sign = Core::mirror_alternates && (at.m & 1) != 0 ? -1 : 1;
          Frame<Lanes> frame = tile.frame(group);
          const Lanes* from = tile.lattice(group << tile.part_bits) + slot;
          PERCH_UNROLL
          for (int g = 0; g < Groups; ++g) {
            Complex<Lanes> value{from[0], from[real ? -2 * at.m : tile.lattice_stride]};
            if (real) value = {value.re + value.im * mirror_sign, value.re - value.im * mirror_sign};
            value = value * phase_of(frame, at.m, weight, at.m < 0 ? weight : -weight);
            if (scales) value = scaled(value, frame(frame.factor_out, at.n));
            PERCH_UNROLL
            for (int lane = 0; lane < lanes; ++lane) {
              write(group, slot, (lane * Groups + g) * spacing, Complex<T>{value.re[lane], value.im[lane]});
            }
            frame.data += spacing * tile.frame_stride;
            from += (spacing << tile.part_bits) * tile.lattice_stride;
          }
        });
      });
    });
  }

 private:
  /// Calls `task(slot, group)` for each slot of the first `count` groups.
  template <class Task>
  PERCH_INLINE void for_each_slot(const Member& team, int count, const Task& task) const {
    const SmallDivisor divisor(slots);
    team_for(team, slots * count, [&](int i) {
      const int group = divisor.into(i);
      task(i - group * slots, group);
    });
  }

  // These two load the frame's values as packs: through a reference, nvcc loads each lane separately.
  PERCH_INLINE static Complex<Lanes> phase_of(const Frame<Lanes>& frame, int m, T cosine_weight, T sine_weight) {
    const Lanes cosine = load_pack<1>(&frame(frame.cos_phi, abs(m)))[0];
    const Lanes sine = load_pack<1>(&frame(frame.sin_phi, abs(m)))[0];
    return {cosine * cosine_weight, sine * sine_weight};
  }

  PERCH_INLINE static Complex<Lanes> scaled(const Complex<Lanes>& value, const Lanes& in_frame) {
    const Lanes factor = load_pack<1>(&in_frame)[0];
    return {value.re * factor, value.im * factor};
  }
};

/// For CPUs, which are bound by instructions. Converts m and -m together, since their phase factors are conjugate, and
/// under real symmetry so are their coefficients.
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
      return gather_complex<Of>([&](int row) -> decltype(auto) { return read(0, slot, row); });
    };
    for_each_pair(tile, this->weights, [&](auto is_real, int n, int m, int up, int down, T up_weight, T down_weight) {
      Complex<Lanes> phase{frame(frame.cos_phi, m), frame(frame.sin_phi, m)};
      if (Core::scales_input) phase = {phase.re * frame(frame.factor_in, n), phase.im * frame(frame.factor_in, n)};
      const Complex<Lanes> upper = gather(up) * phase;
      if (is_real) {
        re[down] = (upper.re - upper.im) * down_weight;
        re[up] = (upper.re + upper.im) * up_weight;
      } else {
        const Complex<Lanes> lower = gather(down) * Complex<Lanes>{phase.re, Lanes{} - phase.im};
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
      scatter_complex<T>(value, [&](int row, const Complex<T>& number) { write(0, slot, row, number); });
    };
    for_each_pair(tile, this->weights + this->slots,
                  [&](auto is_real, int n, int m, int up, int down, T up_weight, T down_weight) {
                    Complex<Lanes> phase{frame(frame.cos_phi, m), frame(frame.sin_phi, m)};
                    if (scaled) phase = {phase.re * frame(frame.factor_out, n), phase.im * frame(frame.factor_out, n)};
                    const Complex<Lanes> back{phase.re, Lanes{} - phase.im};
                    if (is_real) {
                      const Lanes plus = re[up] * (up_weight / 2);
                      const Lanes minus = re[down] * (down_weight / 2);
                      const Complex<Lanes> upper = Complex<Lanes>{plus + minus, plus - minus} * back;
                      scatter(up, upper);
                      if (m > 0) scatter(down, {upper.re, Lanes{} - upper.im});
                    } else {
                      scatter(up, Complex<Lanes>{re[up] * up_weight, im[up] * up_weight} * back);
                      if (m > 0) scatter(down, Complex<Lanes>{re[down] * down_weight, im[down] * down_weight} * phase);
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
