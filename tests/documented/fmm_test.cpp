// docs/translations.md and docs/solver.md. tests/library and tests/workloads run the translations and the solver.

#include <cmath>

#include <perch/fmm/direct.hpp>
#include <perch/fmm/fmm.hpp>
#include <perch/fmm/solver.hpp>
#include <perch/fmm/tensor.hpp>

#ifdef PERCH_HAS_KOKKOS_KERNELS
#include <perch/fmm/gemm.hpp>
#endif

#include "documented/common.hpp"

namespace documented {

namespace fmm = perch::fmm;

extern const Kokkos::View<double*> numbers;
extern const Kokkos::View<std::int32_t*> list;
extern const fmm::Vectors<double> points;
extern const fmm::Expansions<double> complex_rows;
extern const fmm::RealExpansions<double> real_rows;
extern const fmm::Offsets<> offsets;
extern const fmm::Batch<double> any_batch;
extern const fmm::Translator<double> translator;
extern const fmm::Recurrence<double> recurrence;
extern const fmm::Cells<double> any_cells;
extern const fmm::Boxes<double> any_boxes;
extern const fmm::Lists<> any_lists;
extern const fmm::Field<double> any_field;
extern const fmm::ListPlan<> list_plan;
extern const fmm::TensorPlan<> tensor_plan;
extern fmm::Solver<double> solver;

RETURNS(void, fmm::m2m(space, any_batch, fmm::Symmetry::real));
RETURNS(void, fmm::m2l(space, any_batch, fmm::Symmetry::real));
RETURNS(void, fmm::l2l(space, any_batch, fmm::Symmetry::none));
RETURNS(fmm::Translator<float>, fmm::Translator<float>(space, fmm::Operator::m2m, 4, fmm::Symmetry::real));
static_assert(fmm::Operator::m2l != fmm::Operator::l2l);
RETURNS(void, fmm::translate(space, translator, any_batch));
RETURNS(void, fmm::translate_direct(space, translator, any_batch, any_tuner));
RETURNS(void, fmm::check_batch(space, translator, any_batch));
RETURNS(void, fmm::check_result(space, translator, any_batch));

RETURNS(void, fmm::TensorPlan<>(space, translator, any_batch).translate(space, any_batch));
RETURNS(fmm::TensorPlan<>, fmm::TensorPlan<>(space, translator, any_batch, &tensor_plan));
#ifdef PERCH_HAS_KOKKOS_KERNELS
extern const fmm::GemmPlan<double> gemm_plan;
RETURNS(void, fmm::GemmPlan<double>(space, translator, any_batch).translate(space, any_batch));
RETURNS(fmm::GemmPlan<double>, fmm::GemmPlan<double>(space, translator, any_batch, &gemm_plan));
#endif

RETURNS(fmm::ListPlan<>, fmm::ListPlan<>(space, {list, list}, offsets, real_rows.extent(0)));
RETURNS(void, list_plan.translate(space, translator, real_rows, real_rows));

RETURNS(fmm::Recurrence<float>, fmm::Recurrence<float>(4));
RETURNS(void, fmm::p2m(space, recurrence, any_cells, numbers, real_rows));
RETURNS(void, fmm::p2m(space, recurrence, any_cells, numbers, complex_rows, any_tuner));
RETURNS(void, fmm::p2l(space, recurrence, any_cells, numbers, any_lists, any_boxes, real_rows));
RETURNS(void, fmm::p2l(space, recurrence, any_cells, numbers, any_lists, any_boxes, complex_rows, any_choice));
RETURNS(void, fmm::m2p(space, recurrence, any_boxes, real_rows, any_lists, any_cells, any_field));
RETURNS(void, fmm::m2p(space, recurrence, any_boxes, complex_rows, any_lists, any_cells, any_field, any_choice));
RETURNS(void, fmm::m2p(space, recurrence, any_cells, real_rows, any_field));
RETURNS(void, fmm::m2p(space, recurrence, any_cells, complex_rows, any_field, perch::placement::Scratch{}));
RETURNS(void, fmm::l2p(space, recurrence, any_cells, real_rows, any_field));
RETURNS(void, fmm::l2p(space, recurrence, any_cells, complex_rows, any_field, any_tuner));
RETURNS(void, fmm::m2p(space, any_cells, complex_rows, numbers));
RETURNS(void, fmm::l2p(space, any_cells, complex_rows, numbers));

RETURNS(fmm::Solver<double>, fmm::Solver<double, Space>(space, points, {1e-4}));
RETURNS(fmm::Solver<float>, fmm::Solver<float>(space, Kokkos::View<float**>(), Kokkos::View<float**>(), {1e-4}));
RETURNS(void, solver.evaluate(space, numbers, numbers));
RETURNS(void, solver.evaluate(space, numbers, numbers, points));
RETURNS(void, solver.evaluate(fmm::unchecked, space, numbers, numbers));
RETURNS(void, solver.evaluate(fmm::unchecked, space, numbers, numbers, points));
RETURNS(void, solver.move(space, points));
RETURNS(void, solver.move(space, points, points));
RETURNS(fmm::Solver<double>, fmm::Solver<double>(space, points, {1e-4, {4.1, 4.1, 6.3}, 0.01}));
RETURNS(fmm::Solver<double>, fmm::Solver<double>(space, points, fmm::SourceRange{0, 1}, {1e-4, 4.1}));
RETURNS(fmm::PeriodicBox, fmm::PeriodicBox(fmm::SolverOptions().box));
RETURNS(double, fmm::SolverOptions().softening + 0);
RETURNS(void, solver.move(space, points, 4.1));
RETURNS(void, solver.move(space, points, {4.1, 4.1, 6.3}));
RETURNS(void, solver.move(space, points, points, {4.1, 4.1, 6.3}));
RETURNS(void, solver.move(space, points, fmm::SourceRange{0, 1}));
RETURNS(void, solver.evaluate(space, fmm::Dipoles{points}, numbers));
RETURNS(void, solver.evaluate(fmm::unchecked, space, fmm::ChargesAndDipoles{numbers, points}, numbers, points));
RETURNS(int, solver.order());
RETURNS(double, solver.measured_error());
RETURNS(bool, solver.limited_by_rounding());
RETURNS(bool, solver.works_in_double());
RETURNS(std::int64_t, fmm::SolverOptions().max_direct_points + 0);
RETURNS(bool, !fmm::SolverOptions().refit);
RETURNS(std::int64_t, solver.sources());
RETURNS(std::int64_t, solver.targets());

template <class View>
View filled(View view, const std::vector<typename View::value_type>& values) {
  const auto host = Kokkos::create_mirror_view(view);
  std::copy(values.begin(), values.end(), host.data());
  Kokkos::deep_copy(view, host);
  return view;
}

TEST(Fmm, AUnitChargeHasTheMomentsOfTheConvention) {
  const fmm::Vectors<double> centre("centre", 1);
  const fmm::Cells<double> cells{centre, filled(Kokkos::View<std::int64_t*>("offsets", 2), {0, 1}),
                                 filled(fmm::Vectors<double>("position", 1), {1, 2, 3})};
  const fmm::Expansions<double> out("out", 1, fmm::coefficient_count(2));
  fmm::p2m(Space(), cells, filled(Kokkos::View<double*>("charge", 1), {1}), out);

  const auto moments = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), out);
  EXPECT_NEAR(moments(0, 2).real(), 3, 1e-12);
  EXPECT_NEAR(moments(0, 3).real(), -std::sqrt(0.5), 1e-12);
  EXPECT_NEAR(moments(0, 6).real(), 6.5, 1e-12);
  EXPECT_NEAR(moments(0, 7).imag(), 2 * std::sqrt(13.5), 1e-12);
}

TEST(Fmm, StructsKeepTheirFields) {
  const fmm::Expansions<double> in("in", 1, 1);
  const fmm::Expansions<double> out("out", 1, 1);
  const fmm::Vectors<double> vectors("vectors", 1);
  const Kokkos::View<double*> scalars("scalars", 1);
  const Kokkos::View<std::int64_t*> indices("indices", 2);

  fmm::Batch<double> batch{in, vectors, out};
  EXPECT_EQ(batch.in.data(), in.data());
  EXPECT_EQ(batch.shifts.data(), vectors.data());
  EXPECT_EQ(batch.out.data(), out.data());
  EXPECT_FALSE(batch.accumulate);
  batch.sources = indices;
  batch.targets = indices;
  batch.in_unit = 2.0;
  batch.out_unit = scalars;

  fmm::Cells<double> cells{vectors, indices, {}, 2.0};
  EXPECT_EQ(cells.centres.data(), vectors.data());
  EXPECT_EQ(cells.offsets.data(), indices.data());
  cells.positions = vectors;
  cells.unit = scalars;

  fmm::Boxes<double> boxes{vectors, 2.0};
  EXPECT_EQ(boxes.centres.data(), vectors.data());
  boxes.unit = scalars;

  fmm::Field<double> field{scalars};
  EXPECT_EQ(field.potentials.data(), scalars.data());
  field.gradients = vectors;

  const fmm::Lists<> lists{Kokkos::View<std::int32_t*>("starts", 2), Kokkos::View<std::int32_t*>("sources", 5)};
  EXPECT_EQ(lists.starts.size(), 2U);
  EXPECT_EQ(lists.sources.size(), 5U);
}

TEST(Fmm, ATensorPlanSaysWhyItDoesNotApply) {
  EXPECT_FALSE(fmm::TensorPlan<>::obstacle(11, fmm::Symmetry::real).empty());
}

}  // namespace documented
