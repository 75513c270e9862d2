#pragma once

// The O(P^4) sums of Greengard and Rokhlin: four loops over j, k, n and m that read the table A in every term.

#include <cstdint>
#include <string>

#include <perch/fmm/batch.hpp>
#include <perch/fmm/detail/translate/tiling.hpp>
#include <perch/fmm/translator.hpp>
#include <perch/perch.hpp>

namespace perch::fmm {
namespace detail {
inline namespace PERCH_ISA {

/// Coefficients and harmonics are staged in scratch, so that the reads of A limit the speed. A thread sums outputs (j,
/// k) and (j, -k) together, since term (n, m) of one and term (n, -m) of the other have conjugate harmonics.
template <class Space, class T, Operator Op>
struct Direct {
  using SmallTables = void;
  using Of = LanesOf<Space, T>;
  using Lanes = typename Of::Type;
  using Value = Complex<Lanes>;
  using Member = typename Kokkos::TeamPolicy<Space>::member_type;
  static constexpr int lanes = Of::width;
  static constexpr int team_size = 256;

  Job<T> job;
  const HarmonicStep<T>* steps;
  Tiling<Space> tiling;
  std::int16_t order;
  bool real;
  bool plain;  ///< Job::is_plain, and no change of length unit.

  PERCH_INLINE int degree() const { return Op == Operator::m2l ? 2 * order : order; }

  /// The scratch of a group: its coefficients, then its harmonics of m >= 0. Odd, to avoid bank conflicts.
  PERCH_INLINE int group_stride() const { return (job.slots + half_slot_of(degree() + 1, 0)) | 1; }

  template <class Table>
  PERCH_INLINE void operator()(const Member& team, const Table& table) const {
    auto* memory = reinterpret_cast<Value*>(team_memory(team, tiling.bytes, tile_level<Space>));
    const int stride = group_stride();
    const int bits = tiling.bits();
    const int mask = tiling.groups() - 1;
    const SmallDivisor slots(job.slots);
    const int outputs = half_slot_of(order + 1, 0);
    tiling.for_each_tile(team, lanes, job.count, [&](std::int64_t first) {
      const int loads = job.slots << bits;
      if (job.sources == nullptr) {
        const auto rows = static_cast<int>(min<std::int64_t>(lanes << bits, job.count - first));
        team_prefetch(team, job.in + first * job.slots, rows * job.slots * sizeof(*job.in));
      }
      team_for(team, loads + ((degree() + 1) << bits), [&](int task) {
        const int columns = (degree() + 1) << bits;
        if (task < columns) {
          stage_harmonics(memory + (task & mask) * stride + job.slots, first + (task & mask) * lanes, task >> bits);
        } else {
          const int group = is_host<Space> ? 0 : slots.into(task - columns);
          const int slot = task - columns - group * job.slots;
          memory[group * stride + slot] = coefficient(first + group * lanes, slot);
        }
      });
      team_for(team, outputs << bits, [&](int task) {
        // The longest sums go first.
        const Term output = half_term_at(Op == Operator::m2m ? outputs - 1 - (task >> bits) : task >> bits);
        const Value* in = memory + (task & mask) * stride;
        const std::int64_t row = first + (task & mask) * lanes;
        if (real) {
          sum<false>(table, in, in + job.slots, output.n, output.m, row);
        } else {
          sum<true>(table, in, in + job.slots, output.n, output.m, row);
        }
      });
    });
  }

 private:
  /// value * i^power, for an even power.
  PERCH_INLINE static T times_power_of_i(int power, T value) { return (power & 2) != 0 ? -value : value; }

  template <bool Both, class Table>
  PERCH_INLINE void sum(const Table& table, const Value* in, const Value* harmonics, int j, int k,
                        std::int64_t row) const {
    const auto a = [&](int n, int m) { return table(n, abs(m)); };
    const auto over_a = [&](int n, int m) { return table(abs(m), n + 1); };
    Value plus{};
    Value minus{};
    const auto add = [&](T weight, Term harmonic, Term source) {
      const Value h = harmonics[half_slot_of(harmonic.n, abs(harmonic.m))];
      const Lanes re = h.re * weight;
      const Lanes im = h.im * (harmonic.m < 0 ? -weight : weight);
      const Value x = in[slot_of(source.n, source.m)];
      plus = {plus.re + re * x.re - im * x.im, plus.im + re * x.im + im * x.re};
      if constexpr (Both) {
        const Value y = in[slot_of(source.n, -source.m)];
        minus = {minus.re + re * y.re + im * y.im, minus.im + re * y.im - im * y.re};
      }
    };
    if constexpr (Op == Operator::m2m) {
      PERCH_NO_UNROLL
      for (int n = 0; n <= j; ++n) {
        PERCH_NO_UNROLL
        for (int m = max(-n, k - (j - n)); m <= min(n, k + (j - n)); ++m) {
          add(times_power_of_i(k - abs(m) - abs(k - m), a(n, m) * a(j - n, k - m)), {n, -m}, {j - n, k - m});
        }
      }
    } else if constexpr (Op == Operator::m2l) {
      for (int n = 0; n <= order; ++n) {
        for (int m = -n; m <= n; ++m) {
          add(times_power_of_i(abs(k - m) - k - abs(m) + 2 * n, a(n, m) * over_a(j + n, m - k)), {j + n, m - k},
              {n, m});
        }
      }
    } else {
      for (int n = j; n <= order; ++n) {
        for (int m = k - (n - j); m <= k + (n - j); ++m) {
          add(times_power_of_i(abs(m) - abs(m - k) - k + 2 * (n + j), a(n - j, m - k) * over_a(n, m)), {n - j, m - k},
              {n, m});
        }
      }
    }
    const T outer = Op == Operator::m2m ? over_a(j, k) : a(j, k);
    PERCH_EACH
    for (int lane = 0; lane < lanes; ++lane) {
      if (row + lane >= job.count) break;
      const Complex<T> upper{plus.re[lane] * outer, plus.im[lane] * outer};
      const Complex<T> lower =
          Both ? Complex<T>{minus.re[lane] * outer, minus.im[lane] * outer} : Complex<T>{upper.re, -upper.im};
      if (plain) {
        Complex<T>* middle = job.out + (row + lane) * job.slots + slot_of(j, 0);
        middle[-k] = lower;
        middle[k] = upper;
      } else {
        const T unit = unit_factor(row + lane, j);
        job.put(row + lane, slot_of(j, k), {upper.re * unit, upper.im * unit});
        if (k > 0) job.put(row + lane, slot_of(j, -k), {lower.re * unit, lower.im * unit});
      }
    }
  }

  PERCH_INLINE T unit_factor(std::int64_t i, int j) const {
    const T base = Op == Operator::m2m ? 1 / job.unit_ratio(i) : job.unit_ratio(i);
    T factor = Op == Operator::m2m ? 1 : base;
    PERCH_NO_UNROLL
    for (int power = 0; power < j; ++power) factor *= base;
    return factor;
  }

  PERCH_INLINE Value coefficient(std::int64_t row, int slot) const {
    const int m = real ? term_at(slot).m : 0;
    Complex<T> values[lanes];
    PERCH_UNROLL
    for (int lane = 0; lane < lanes; ++lane) {
      values[lane] = job.in[job.source(min(row + lane, job.count - 1)) * job.slots + (m < 0 ? slot - 2 * m : slot)];
      if (m < 0) values[lane].im = -values[lane].im;
    }
    return Of::zip(values);
  }

  /// Column m of rho^n Y_n^m(d), or for M2L of Y_n^m(d) / rho^(n+1).
  PERCH_INLINE void stage_harmonics(Value* harmonics, std::int64_t row, int m) const {
    HarmonicPoint<T> d[lanes];
    PERCH_EACH
    for (int lane = 0; lane < lanes; ++lane) {
      d[lane] = job.shift(min(row + lane, job.count - 1));
      if (Op == Operator::m2l) d[lane] = inverted(d[lane]);
    }
    const HarmonicPoint<Lanes> point{
        Of::from([&](int lane) { return d[lane].x; }), Of::from([&](int lane) { return d[lane].y; }),
        Of::from([&](int lane) { return d[lane].z; }), Of::from([&](int lane) { return d[lane].scale; })};
    harmonic_column(
        point, m, degree(), [&](int n, int column) { return steps[half_slot_of(n, column)]; },
        [&](int n, const Value& value) { harmonics[half_slot_of(n, m)] = value; });
  }
};

/// Calls `action(policy, kernel)`. The tile always leaves scratch for A, so that all placements run the same tiles.
template <Operator Op, class T, class Space, class Action>
decltype(auto) with_direct_kernel(const Space& space, const Translator<T, Space>& translator, const Job<T>& job,
                                  const Action& action) {
  using Kernel = Direct<Space, T, Op>;
  Kernel kernel{job,
                Internals::of(translator).steps.data(),
                {},
                static_cast<std::int16_t>(translator.order()),
                translator.symmetry() == Symmetry::real,
                job.is_plain() && !job.rescales()};
  const std::int64_t groups = divide_up(job.count, Kernel::lanes);
  const int group_bytes = kernel.group_stride() * static_cast<int>(sizeof(typename Kernel::Value));
  const std::int64_t room = DeviceTraits<Space>::scratch_bytes(Kernel::team_size) -
                            Internals::of(translator).a.size() * std::int64_t{sizeof(T)} - 64;
  // At low orders the staging dominates, and twice as many teams of half the size hide its latency better.
  const bool halved = group_bytes <= KernelParameters<Space>::direct_small_group_bytes;
  kernel.tiling = {space, groups, group_bytes, room, halved ? 4 : 5};
  using Policy = Kokkos::TeamPolicy<Space, Kokkos::LaunchBounds<Kernel::team_size, 4>>;
  return action(kernel.tiling.template policy<Policy>(space, groups, Kernel::team_size / (halved ? 2 : 1)), kernel);
}

template <class T, class Space, class Action>
decltype(auto) with_direct_kernel(const Space& space, const Translator<T, Space>& translator, const Job<T>& job,
                                  const Action& action) {
  if (translator.op() == Operator::m2m) return with_direct_kernel<Operator::m2m>(space, translator, job, action);
  if (translator.op() == Operator::m2l) return with_direct_kernel<Operator::m2l>(space, translator, job, action);
  return with_direct_kernel<Operator::l2l>(space, translator, job, action);
}

}  // namespace PERCH_ISA
}  // namespace detail

inline namespace PERCH_ISA {

/// As translate, but by the O(P^4) quad loop, with the table A in the placement that `where` gives.
template <class T, class Space, class Where>
void translate_direct(const Space& space, const Translator<T, Space>& translator, const Batch<T, Space>& batch,
                      Where&& where) {
  static const std::string label = "perch::fmm::direct";
  const detail::Job<T> job = detail::make_job(batch, translator.order());
  if (job.count == 0) return;
  detail::with_direct_kernel(space, translator, job, [&](const auto& policy, const auto& kernel) {
    parallel_for(label, policy, detail::Internals::of(translator).a, where, kernel);
  });
}

}  // namespace PERCH_ISA
}  // namespace perch::fmm
