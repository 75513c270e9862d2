#pragma once

// M2L through lists by rotation, in double on a GPU's tensor cores. A team owns one target and takes eight sources at a
// time, as the rows of each matrix product. Its warps divide the degrees n for the rotations, and the orders m for the
// translation along z. matrices.hpp has the layout of the fragments.

#include <perch/fmm/detail/backend/sub_warp.hpp>
#include <perch/fmm/detail/backend/tensor_cores.hpp>
#include <perch/fmm/detail/lists/list_job.hpp>
#include <perch/fmm/detail/translate/harmonics.hpp>
#include <perch/fmm/detail/translate/matrices.hpp>

namespace perch::fmm::detail {

/// For orders below 8 * `Blocks`.
template <class Space, class T, int Blocks>
struct TensorListKernel {
  using Member = typename Kokkos::TeamPolicy<Space>::member_type;
  using Number = Complex<double>;
  static constexpr int rows = 8;

  struct alignas(16) Shift {
    Number phi;
    Number theta;
    double inverse_distance;
    double factor_out;  ///< The target's unit over the distance, or 0 past the end of the list.
    int source;
  };

  ListJob<T> job;
  const double* fragments;
  int order;

  PERCH_INLINE int slots() const { return (order + 1) * (order + 1); }
  PERCH_INLINE int tile_size() const { return rows * half_slot_of(order + 1, 0); }
  PERCH_INLINE int bytes() const {
    return tensor_lanes * sizeof(Shift) + tile_size() * sizeof(Number) + slots() * sizeof(double);
  }

  PERCH_INLINE void operator()(const Member& team) const {
    const std::int64_t target = job.first_target + team.league_rank();
    const std::int64_t begin = job.lists.begin(target);
    const auto count = static_cast<int>(job.lists.end(target) - begin);
    if (count == 0) return;
    auto* const shifts = reinterpret_cast<Shift*>(team_memory(team, bytes()));
    auto* const tile = reinterpret_cast<Number*>(shifts + tensor_lanes);
    auto* const sums = reinterpret_cast<double*>(tile + tile_size());
    const int warps = team.team_size() / tensor_lanes;
    const int warp = team.team_rank() / tensor_lanes;
    const Lane lane{tile, fragments, team.team_rank() % tensor_lanes};
    team_for(team, slots(), [&](int slot) { sums[slot] = 0; });

    for (int first = 0; first < count; first += rows) {
      if (first % tensor_lanes == 0) {
        team_for(team, tensor_lanes, [&](int i) {
          shifts[i] = shift_of(job.entry(target, begin + min(first + i, count - 1)), first + i < count);
        });
      }
      const Shift shift = shifts[first % tensor_lanes + lane.row()];
      const Phases phi(shift.phi, lane.column());
      const Phases theta(shift.theta, lane.column());
      const T* const in = job.in + std::int64_t{shift.source} * job.row_size;
      each_degree(warp, warps, 1, shift.inverse_distance, [&](auto z, int n, double factor) {
        z.each(lane, [&](Number& value, int m) {
          value = {m <= n ? in[slot_of(n, m)] * factor : 0, m <= n && m > 0 ? in[slot_of(n, -m)] * factor : 0};
        });
        z.rotate_about_z(phi, 1);
        z.rotate_about_y(lane, n, theta, -1);
        z.each(lane, [&](const Number& value, int m) {
          if (m <= n) lane.at(n, m) = value;
        });
      });
      team.team_barrier();
      for (int m = warp; m <= order; m += warps) translate_along_z<Blocks>(lane, m);
      team.team_barrier();
      each_degree(warp, warps, shift.factor_out, shift.factor_out, [&](auto z, int n, double factor) {
        z.each(lane, [&](Number& value, int m) {
          value = m <= n ? lane.at(n, m) : Number{};
          value = {value.re * factor, value.im * factor};
        });
        z.rotate_about_y(lane, n, theta, 1);
        z.rotate_about_z(phi, -1);
        z.add_rows(lane, n, sums + slot_of(n, 0));
      });
    }
    team.team_barrier();
    team_for(team, slots(), [&](int slot) { job.out[target * job.row_size + slot] += static_cast<T>(sums[slot]); });
  }

 private:
  struct Lane {
    Number* tile;
    const double* fragments;
    int index;

    PERCH_INLINE int row() const { return index / 4; }
    PERCH_INLINE int column() const { return index % 4; }

    /// The row index is swizzled so that four consecutive n, or every second m, fall on different banks.
    PERCH_INLINE Number& at(int n, int m) const {
      return tile[half_slot_of(n, m) * rows + ((row() + 2 * n + m / 2 * 2) & (rows - 1))];
    }
  };

  /// The phase factors e^(i m angle) for a lane's orders m = 8 * block + 2 * column + parity.
  struct Phases {
    Number of[Blocks][2];

    PERCH_INLINE Phases(const Number& phase, int column) {
      const Number second = phase * phase;
      const Number fourth = second * second;
      PERCH_UNROLL
      for (int block = 0; block < Blocks; ++block) {
        of[block][0] = block > 0 ? of[max(block - 1, 0)][0] * (fourth * fourth)
                                 : (column % 2 == 1 ? second : Number{1, 0}) * (column >= 2 ? fourth : Number{1, 0});
        of[block][1] = of[block][0] * phase;
      }
    }
  };

  /// A lane's coefficients of one degree below 8 * `Size`.
  template <int Size>
  struct Degree {
    Number of[Size][2];

    template <class Use>
    PERCH_INLINE void each(const Lane& lane, const Use& use) {
      PERCH_UNROLL
      for (int i = 0; i < 2 * Size; ++i) use(of[i / 2][i % 2], i / 2 * 8 + 2 * lane.column() + i % 2);
    }

    PERCH_INLINE void rotate_about_z(const Phases& phases, double direction) {
      PERCH_UNROLL
      for (int i = 0; i < 2 * Size; ++i) {
        const Number& by = phases.of[i / 2][i % 2];
        of[i / 2][i % 2] = of[i / 2][i % 2] * Number{by.re, direction * by.im};
      }
    }

    PERCH_INLINE void rotate_about_y(const Lane& lane, int n, const Phases& phases, double direction) {
      swap_axes(lane, n);
      rotate_about_z(phases, direction);
      swap_axes(lane, n);
    }

    PERCH_INLINE void swap_axes(const Lane& lane, int n) {
      Pack<double, 2> sums[runs_per_degree][(Size + 1) / 2] = {};
      PERCH_UNROLL
      for (int step = 0; step < Size; ++step) {
        const double in[runs_per_degree] = {of[step][0].re, of[step][1].re, of[step][1].im, of[step][0].im};
        PERCH_UNROLL
        for (int i = 0; i < (Size + 1) / 2 * 2; ++i) {
          const int block = i / 2;
          const int c = i % 2 * 2;
          const auto right = load_pack<2>(lane.fragments + swap_fragment_at(n, c, step, block, lane.index));
          warp_multiply_add(sums[c][block], in[c], right[0]);
          warp_multiply_add(sums[c + 1][block], in[c + 1], right[1]);
        }
      }
      PERCH_UNROLL
      for (int i = 0; i < Size; ++i) {
        // See ParityClass::swapped.
        const auto out = [&](int c) { return (n + c) % 2 == 1 ? sums[c ^ 2][i / 2][i % 2] : sums[c][i / 2][i % 2]; };
        of[i][0] = {out(0), out(3)};
        of[i][1] = {out(1), out(2)};
      }
    }

    /// Adds the sum of the eight rows to the degree whose m = 0 is at `middle`.
    PERCH_INLINE void add_rows(const Lane& lane, int n, double* middle) const {
      const SubWarp warp = SubWarp::of<Space>(tensor_lanes);
      // Each lane of a pair sums one of the two values, which takes one shuffle for both.
      const auto halve = [&](double low, double high, int distance) {
        const bool is_high = (lane.index & distance) != 0;
        return (is_high ? high : low) + warp.exchange(is_high ? low : high, distance);
      };
      PERCH_UNROLL
      for (int i = 0; i < Size; ++i) {
        double sum = halve(halve(of[i][0].re, of[i][1].re, 16), halve(of[i][0].im, of[i][1].im, 16), 8);
        sum += warp.exchange(sum, 4);
        const int m = 8 * i + 2 * lane.column() + lane.index / 16;
        const bool is_sine = (lane.index & 8) != 0;
        if ((lane.index & 4) == 0 && m <= n && (m > 0 || !is_sine)) middle[is_sine ? -m : m] += sum;
      }
    }
  };

  PERCH_INLINE static Shift shift_of(const ListEntry<T>& entry, bool present) {
    const auto d = Polar<T>::of(entry.shift.z, entry.shift.across.length);
    const double inverse_distance = 1 / double{d.length};
    return {{entry.shift.across.cosine, entry.shift.across.sine},
            {d.cosine, d.sine},
            inverse_distance,
            present ? inverse_distance * entry.shift.unit_ratio : 0,
            entry.source};
  }

  /// Calls `use(Degree(), n, factor * base^n)` for each of a warp's degrees.
  template <class Use>
  PERCH_INLINE void each_degree(int warp, int warps, double factor, double base, const Use& use) const {
    for (int bit = 1; bit < warps; bit *= 2, base *= base) factor *= (warp & bit) != 0 ? base : 1;
    int n = warp;
    const auto up_to = [&](auto degree, int last) {
      PERCH_NO_UNROLL
      for (; n <= min(order, last); n += warps, factor *= base) use(degree, n, factor);
    };
    up_to(Degree<1>(), 7);
    if constexpr (Blocks > 1) up_to(Degree<2>(), 15);
    if constexpr (Blocks > 2) up_to(Degree<3>(), 23);
  }

  /// A lane reads and writes the same degrees, so it can work in place.
  template <int Size>
  PERCH_INLINE void translate_along_z(const Lane& lane, int m) const {
    if constexpr (Size > 1) {
      if (order - m < 8 * (Size - 1)) return translate_along_z<Size - 1>(lane, m);
    }
    Pack<double, 2> re[Size] = {};
    Pack<double, 2> im[Size] = {};
    PERCH_UNROLL
    for (int step = 0; step < 2 * Size; ++step) {
      if (step == 2 * Size - 1 && m + 4 * step > order) break;
      const int n = m + 4 * step + lane.column();
      const Number in = n <= order ? lane.at(n, m) : Number{};
      PERCH_UNROLL
      for (int block = 0; block < Size; ++block) {
        const double right = fragments[axial_fragment_at(order, m, step, block, lane.index)];
        warp_multiply_add(re[block], in.re, right);
        warp_multiply_add(im[block], in.im, right);
      }
    }
    PERCH_UNROLL
    for (int i = 0; i < 2 * Size; ++i) {
      const int n = m + 4 * i + lane.column();
      if (n <= order) lane.at(n, m) = {re[i / 2][i % 2], im[i / 2][i % 2]};
    }
  }
};

/// For orders below 8 * `Blocks`.
template <int Blocks, class T, class Space>
void run_lists_on_tensor_cores(const Space& space, int order, const double* fragments, const ListJob<T>& job) {
  if constexpr (Blocks > 1) {
    if (order < 8 * (Blocks - 1)) return run_lists_on_tensor_cores<Blocks - 1>(space, order, fragments, job);
  }
  static const std::string label = "perch::fmm::lists::tensor";
  const TensorListKernel<Space, T, Blocks> kernel{job, fragments, order};
  const int warps = KernelParameters<Space>::tensor_list_warps(order);
  Kokkos::TeamPolicy<Space, Kokkos::LaunchBounds<128, Blocks == 3 ? 3 : 4>> policy(space, job.targets,
                                                                                   warps * tensor_lanes);
  policy.set_scratch_size(0, Kokkos::PerTeam(kernel.bytes() + scratch_alignment<Space>));
  Kokkos::parallel_for(label, policy, kernel);
}

}  // namespace perch::fmm::detail
