#pragma once

#include <string>

#include <perch/fmm/detail/translate/factored.hpp>
#include <perch/fmm/detail/translate/rotation.hpp>

namespace perch::fmm {
namespace detail {

inline namespace PERCH_ISA {

/// The kernels hold a line of the lattice in registers. On a GPU, orders below this get a version with fewer of them.
inline constexpr int short_line = 21;

/// Calls `run(label, core)` with the algorithm for the translator's operator and order. `Batched` is false for lists.
template <bool Batched, class T, class Space, int MaxLength = (is_host<Space> ? max_order + 1 : short_line), class Run>
void with_core(const Translator<T, Space>& translator, const Run& run) {
  if constexpr (MaxLength <= max_order) {
    if (translator.order() >= MaxLength) return with_core<Batched, T, Space, max_order + 1>(translator, run);
  }
  static const std::string rotation = Batched ? "perch::fmm::rotation" : "perch::fmm::lists::rotation";
  static const std::string factored = Batched ? "perch::fmm::factored" : "perch::fmm::lists::factored";
  if (translator.op() != Operator::m2l)
    return run(factored, Factored<Space, T, MaxLength>{translator.op() == Operator::l2l});
  const auto& tables = Internals::of(translator);
  constexpr int low_occupancy_order = KernelParameters<Space>::low_occupancy_order;
  if constexpr (Batched && low_occupancy_order > 0 && std::is_same_v<T, double> && MaxLength == short_line) {
    if (translator.order() >= low_occupancy_order && translator.symmetry() == Symmetry::real)
      return run(rotation, Rotation<Space, T, MaxLength, true>{tables.matrices.data(), tables.runs.data()});
  }
  run(rotation, Rotation<Space, T, MaxLength>{tables.matrices.data(), tables.runs.data()});
}

}  // namespace PERCH_ISA
}  // namespace detail

inline namespace PERCH_ISA {

/// Translates a batch in O(P^3) for each expansion: M2M and L2L factored, M2L by rotation. It does not check the index
/// lists or the shifts; check_batch does.
template <class T, class Space>
void translate(const Space& space, const Translator<T, Space>& translator, const Batch<T, Space>& batch) {
  const detail::Job<T> job = detail::make_job(batch, translator.order());
  if (job.count == 0) return;
  detail::with_core<true>(translator, [&](const std::string& label, const auto& core) {
    detail::run_lattice(label, space, translator, job, core);
  });
}

}  // namespace PERCH_ISA
}  // namespace perch::fmm
