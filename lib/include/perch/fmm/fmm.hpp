#pragma once

// Laplace expansions in three dimensions. docs/fmm.md states the convention. The O(P^4) algorithms are in direct.hpp,
// gemm.hpp and tensor.hpp.

#include <cmath>

#include <perch/fmm/checks.hpp>
#include <perch/fmm/lists.hpp>
#include <perch/fmm/particles.hpp>
#include <perch/fmm/translate.hpp>

namespace perch::fmm {
namespace detail {

inline namespace PERCH_ISA {

template <class T, class Space>
void translate_checked(const Space& space, Operator op, const Batch<T, Space>& batch, Symmetry symmetry) {
  const int order = static_cast<int>(std::lround(std::sqrt(batch.in.extent(1)))) - 1;
  const Translator<T, Space> translator(space, op, order, symmetry);
  check_batch(space, translator, batch);
  translate(space, translator, batch);
  check_result(space, translator, batch);
}

}  // namespace PERCH_ISA
}  // namespace detail

inline namespace PERCH_ISA {

/// Translates a batch, with check_batch before and check_result after. These three build their tables in every call and
/// fence; in a loop, keep a Translator and call translate.
template <class T, class Space>
void m2m(const Space& space, const Batch<T, Space>& batch, Symmetry symmetry = Symmetry::none) {
  detail::translate_checked(space, Operator::m2m, batch, symmetry);
}

template <class T, class Space>
void m2l(const Space& space, const Batch<T, Space>& batch, Symmetry symmetry = Symmetry::none) {
  detail::translate_checked(space, Operator::m2l, batch, symmetry);
}

template <class T, class Space>
void l2l(const Space& space, const Batch<T, Space>& batch, Symmetry symmetry = Symmetry::none) {
  detail::translate_checked(space, Operator::l2l, batch, symmetry);
}

}  // namespace PERCH_ISA
}  // namespace perch::fmm
