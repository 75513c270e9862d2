#pragma once

#include <string>

#include <perch/fmm/detail/translate/factored.hpp>
#include <perch/fmm/detail/translate/rotation.hpp>

namespace perch::fmm {
namespace detail {

/// The kernels keep a line of the lattice in registers, so the usual orders get a version that needs fewer.
inline constexpr int usual_longest_line = 21;

inline namespace PERCH_ISA {

template <int Longest, class T, class Space>
void run_sized(const Space& space, const Translator<T, Space>& translator, const Job<T>& job) {
  static const std::string rotation = "perch::fmm::rotation";
  static const std::string factored = "perch::fmm::factored";
  if (translator.op() == Operator::m2l) {
    const auto& tables = Internals::of(translator);
    constexpr int low_occupancy_order = KernelParameters<Space>::low_occupancy_order;
    if constexpr (low_occupancy_order > 0 && std::is_same_v<T, double> && Longest == usual_longest_line) {
      if (translator.order() >= low_occupancy_order && translator.symmetry() == Symmetry::real) {
        return run_lattice(rotation, space, translator, job,
                           Rotation<Space, T, Longest, true>{tables.matrices.data(), tables.runs.data()});
      }
    }
    run_lattice(rotation, space, translator, job,
                Rotation<Space, T, Longest>{tables.matrices.data(), tables.runs.data()});
  } else {
    run_lattice(factored, space, translator, job, Factored<Space, T, Longest>{translator.op() == Operator::l2l});
  }
}

}  // namespace PERCH_ISA
}  // namespace detail

inline namespace PERCH_ISA {

/// Translates a batch in O(P^3) for each expansion: M2M and L2L factored, M2L by rotation. It trusts the index lists
/// and the shifts; see check_batch.
template <class T, class Space>
void translate(const Space& space, const Translator<T, Space>& translator, const Batch<T, Space>& batch) {
  const detail::Job<T> job = detail::make_job(batch, translator.order());
  if (job.count == 0) return;
  if constexpr (!detail::is_host<Space>) {
    constexpr int usual = detail::usual_longest_line;
    if (translator.order() < usual) return detail::run_sized<usual>(space, translator, job);
  }
  detail::run_sized<max_order + 1>(space, translator, job);
}

}  // namespace PERCH_ISA
}  // namespace perch::fmm
