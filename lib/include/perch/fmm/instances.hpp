#pragma once

// Compiles the FMM's kernels once in a program, for float and double on the default execution space. Units that include
// this header leave them out. Expand each of these that the program needs in one unit, at global scope:
//
//   PERCH_FMM_TRANSLATE(template);  translate
//   PERCH_FMM_DIRECT(template);     translate_direct with a const Choice
//   PERCH_FMM_LISTS(template);      ListPlan::translate
//   PERCH_FMM_SOLVER(template);     Solver, which needs the lists too

#include <perch/fmm/direct.hpp>
#include <perch/fmm/solver.hpp>

#define PERCH_FMM_FUNCTION(keyword, name, Work, ...)                                                         \
  keyword void perch::fmm::name(const Kokkos::DefaultExecutionSpace&, const perch::fmm::Translator<float>&,  \
                                const perch::fmm::Work<float> __VA_ARGS__);                                  \
  keyword void perch::fmm::name(const Kokkos::DefaultExecutionSpace&, const perch::fmm::Translator<double>&, \
                                const perch::fmm::Work<double> __VA_ARGS__)

#define PERCH_FMM_TRANSLATE(keyword) PERCH_FMM_FUNCTION(keyword, translate, Batch, &)
#define PERCH_FMM_DIRECT(keyword) PERCH_FMM_FUNCTION(keyword, translate_direct, Batch, &, const perch::Choice&)
#define PERCH_FMM_LISTS(keyword) PERCH_FMM_FUNCTION(keyword, detail::translate_lists, detail::ListJob, &)
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a keyword.
#define PERCH_FMM_SOLVER(keyword)                                                     \
  keyword class perch::fmm::detail::SolverImpl<Kokkos::DefaultExecutionSpace, float>; \
  keyword class perch::fmm::detail::SolverImpl<Kokkos::DefaultExecutionSpace, double>
// NOLINTEND(bugprone-macro-parentheses)

PERCH_FMM_TRANSLATE(extern template);
PERCH_FMM_DIRECT(extern template);
PERCH_FMM_LISTS(extern template);
PERCH_FMM_SOLVER(extern template);
