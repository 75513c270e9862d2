#pragma once

// M2M and L2L in O(P^3). In the solid-harmonic form they are convolutions with a product of three exponentials, and so
// three one-dimensional Taylor shifts along the lines of the (n, m) lattice.

#include <perch/fmm/detail/translate/lattice.hpp>
#include <perch/fmm/detail/translate/taylor_shift.hpp>

namespace perch::fmm::detail {

inline namespace PERCH_ISA {

/// The core of a LatticeKernel for orders below `MaxLength`.
template <class Space, class T, int MaxLength>
struct Factored {
  using Of = LanesOf<Space, T>;
  using Lanes = typename Of::Type;
  static constexpr int outputs_at_once = sizeof(T) == 4 ? 2 : 3;
  /// From there on, the rounding error of a single shift approaches 2e-5 in float or 1e-12 in double.
  static constexpr int min_halved_order = sizeof(T) == 4 ? 18 : 27;
  static constexpr bool scales_input = false;
  static constexpr bool mirror_alternates = true;  ///< The weights of m and -m differ by (-1)^m.
  static constexpr int teams_per_multiprocessor = MaxLength <= 21 ? 4 : 2;
  static constexpr bool needs_cache = false;
  static constexpr int frame_arrays(bool rescales) { return rescales ? 3 : 2; }

  static constexpr int tile_budget(int order) { return KernelParameters<Space>::factored_tile_bytes(order, sizeof(T)); }
  static constexpr int team_size(int order, int tile_bytes) {
    return KernelParameters<Space>::factored_team_size(order, sizeof(T), tile_bytes);
  }

  bool downward;  ///< L2L: the transpose of M2M, which walks each line from its far end.

  PERCH_INLINE void set_frame(const Frame<Lanes>& frame, const Lanes& unit_ratio, bool rescales) const {
    if (!rescales) return;
    const Lanes base = downward ? unit_ratio : Of::from([&](int lane) { return 1 / unit_ratio[lane]; });
    frame.fill_powers(frame.factor_out, downward ? base : Of::all(1), base);
  }

  template <class Member>
  PERCH_INLINE void operator()([[maybe_unused]] const Member& team, const LatticeTile<Lanes>& tile,
                               [[maybe_unused]] BackgroundCopies& copies) const {
    const int order = tile.order;
    const int lines = max(0, 2 * order - 1);  // The lines with two entries or more, longest first.
    // The shifts along z and across it add up to as much as sqrt(2) times the whole, so terms of degree n can grow by
    // sqrt(2)^n before they cancel. Two half shifts reduce that to 1.21^n.
    const int parts = MaxLength > min_halved_order && order >= min_halved_order ? 2 : 1;
    const auto length_of = [&](int slope, const Frame<Lanes>& frame) {
      const T part = parts == 2 ? T{0.5} : T{1};
      return slope == 0 ? frame.z() * part : frame.across() * ((slope > 0) == downward ? part / 2 : -part / 2);
    };
    const auto line_at = [&](int slope, int line) {
      const int n = (line + 1) >> 1;
      const int m = slope != 0 ? slope * (n - line) : (line & 1) != 0 ? n : -n;
      return LatticeLine{downward ? slot_of(order, m + slope * (order - n)) : slot_of(n, m),
                         downward ? -2 * order - slope : 2 * n + 2 + slope, order + 1 - n};
    };
    if constexpr (is_host<Space>) {
      copies.spread_over(3 * parts * order << tile.lattice_bits);
      TaylorCoefficients<Space, T> taylor[3];
      for (int slope = -1; slope <= 1; ++slope) taylor[slope + 1].set(length_of(slope, tile.frame(0)), order);
      // One lattice at a time: at high orders the L1 cache holds the real or the imaginary one, but not both.
      for (int lattice = 0; lattice < 1 << tile.lattice_bits; ++lattice) {
        for (int pass = 0; pass < 3 * parts; ++pass) {
          const int slope = pass % 3 - 1;
          // Lines 2 n - 1 and 2 n are equally long. Line 0 is its own twin.
          for (int line = 0; line < lines; line += 2) {
            copies.step();
            const LatticeLine own = line_at(slope, line);
            taylor[slope + 1].shift(tile.lattice(lattice), own, line_at(slope, max(0, line - 1)).start - own.start);
          }
        }
      }
    } else {
      PERCH_NO_UNROLL
      for (int pass = 0; pass < 3 * parts; ++pass) {
        const int slope = pass % 3 - 1;
        tile.for_each_lattice(team, lines, [&](Lanes* lattice, const Frame<Lanes>& frame, const auto& each_line) {
          const Lanes s = length_of(slope, frame);
          each_line([&](int line) {
            const LatticeLine own = line_at(slope, line);
            Lanes edge[round_up(MaxLength, outputs_at_once)];
            taylor_shift<T, 0>(lattice + own.start, own.step, own.length, s, edge,
                               std::make_integer_sequence<int, outputs_at_once>());
          });
        });
      }
    }
  }
};

}  // namespace PERCH_ISA
}  // namespace perch::fmm::detail
