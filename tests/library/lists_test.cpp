#include "library/points.hpp"

namespace perch::fmm::test {
namespace {

Lists<> lists_of(const std::vector<std::int32_t>& starts, const std::vector<std::int32_t>& sources) {
  return {to_device(starts), to_device(sources)};
}

Offsets<> offsets_of(const std::vector<std::int8_t>& numbers) {
  Offsets<> offsets("offsets", numbers.size() / 3);
  Kokkos::deep_copy(Kokkos::View<std::int8_t*>(offsets.data(), offsets.size()), to_device(numbers));
  return offsets;
}

/// Boxes of side 3.7: three with charges, and two at whose points those are wanted.
class FarBoxes : public testing::Test {
 protected:
  static constexpr int order = 14;
  static constexpr double side = 3.7;

  FarBoxes() {
    for (const Point& centre : {Point{3, 0, 0}, Point{-2, 3, 1}, Point{0, 0, -3}}) add(centre, source_centres, sources);
    for (const Point& centre : {Point{0, 0, 0}, Point{0, -1, 0}}) add(centre, target_centres, targets);
    from = {vectors<double>(source_centres), list({0, 11, 22, 33}), vectors<double>(sources), side};
    to = {vectors<double>(target_centres), list({0, 11, 22}), vectors<double>(targets), side};
    p2m(Space(), recurrence, from, to_device(charges), multipoles);
  }

  static void add(const Point& box, std::vector<Point>& centres, std::vector<Point>& points) {
    centres.push_back(scaled(box, side));
    for (const Point& point : cloud(11, centres.back(), 0.7 * side, centres.size())) points.push_back(point);
  }

  void expect_the_direct_field() const {
    const FieldErrors errors = errors_of(potentials, gradients, direct_fields(sources, charges, targets));
    EXPECT_LT(errors.potentials, 1e-8);
    EXPECT_LT(errors.gradients, 1e-7);
  }

  std::vector<Point> source_centres, sources, target_centres, targets;
  std::vector<double> charges = random_charges(33, 1);
  Cells<double> from, to;
  Recurrence<double> recurrence{order};
  RealExpansions<double> multipoles{"multipoles", 3, coefficient_count(order)};
  RealExpansions<double> locals{"locals", 2, coefficient_count(order)};
  Lists<> lists = lists_of({0, 3, 6}, {0, 1, 2, 2, 1, 0});
  Offsets<> offsets = offsets_of({3, 0, 0, -2, 3, 1, 0, 0, -3, 0, 1, -3, -2, 4, 1, 3, 1, 0});
  Kokkos::View<double*> potentials{"potentials", 22};
  Vectors<double> gradients{"gradients", 22};
  Field<double> field{potentials, gradients};
};

TEST_F(FarBoxes, M2lThroughListsIgnoresLaterChangesToThem) {
  const ListPlan<> plan(Space(), lists, offsets, 3);
  Kokkos::deep_copy(offsets, 2);
  for (const auto& numbers : {lists.starts, lists.sources})
    Kokkos::deep_copy(Kokkos::View<std::int32_t*>(const_cast<std::int32_t*>(numbers.data()), numbers.size()), 0);
  plan.translate(Space(), Translator<double>(Space(), Operator::m2l, order, Symmetry::real), multipoles, locals);
  l2p(Space(), recurrence, to, locals, field);
  expect_the_direct_field();
}

TEST_F(FarBoxes, TheGpusM2lInRegistersAgreesWithTheGeneralKernel) {
  constexpr int low_order = 3;
  const RealExpansions<double> found("found", 2, coefficient_count(order));
  const RealExpansions<double> low("low", 3, coefficient_count(low_order));
  const RealExpansions<double> expected("expected", 2, coefficient_count(low_order));
  p2m(Space(), recurrence, from, to_device(charges), low);
  detail::ListJob<double> general{
      low.data(), expected.data(), coefficient_count(low_order), {lists.starts.data(), lists.sources.data()}, 0, 2};
  general.offsets = offsets.data();
  const Translator<double> m2l(Space(), Operator::m2l, low_order, Symmetry::real);
  detail::with_core<false>(
      m2l, [&](const std::string& label, const auto& core) { detail::run_lists(label, Space(), m2l, general, core); });

  // In the longer rows of a higher order, as the solver's far bands have them.
  detail::ListJob<double> job{
      multipoles.data(), found.data(), coefficient_count(order), {lists.starts.data(), lists.sources.data()}, 0, 2};
  job.offsets = offsets.data();
  detail::run_lists_in_registers<low_order>(Space(), low_order, job);
  std::vector<double> rows(found.size());
  const std::vector<double> low_rows = to_host(expected);
  for (std::size_t i = 0; i < low_rows.size(); ++i)
    rows[i / expected.extent(1) * found.extent(1) + i % expected.extent(1)] = low_rows[i];
  EXPECT_THAT(to_host(found), testing::Pointwise(testing::DoubleNear(1e-13), rows));
}

TEST_F(FarBoxes, M2pThroughListsGivesTheField) {
  m2p(Space(), recurrence, Boxes<double>{from.centres, side}, multipoles, lists, to, field);
  expect_the_direct_field();
}

TEST_F(FarBoxes, P2lGivesTheFieldWithItsTableInScratch) {
  p2l(Space(), recurrence, from, to_device(charges), lists, Boxes<double>{to.centres, side}, locals,
      placement::Scratch{});
  l2p(Space(), recurrence, to, locals, field, placement::Scratch{});
  expect_the_direct_field();
}

TEST_F(FarBoxes, MisfitsAreNamed) {
  const auto planning = [&](const Lists<>& own, const Offsets<>& shifts) {
    return message_of<Error>([&] { const ListPlan<> plan(Space(), own, shifts, 3); });
  };
  EXPECT_THAT(planning(lists_of({0, 3, 7}, {0, 1, 2, 2, 1, 0}), offsets), HasSubstr("target 1 has starts that"));
  EXPECT_THAT(planning(lists_of({0, 3, 6}, {0, 3, 2, 2, 1, 0}), offsets),
              HasSubstr("target 0 has a source out of range"));
  EXPECT_THAT(planning(lists_of({0, 0, 1}, {0}), offsets_of({0, 0, 0})), HasSubstr("target 1 has a zero offset"));
  EXPECT_THAT(planning(lists, offsets_of({2, 0, 0})), HasSubstr("an offset for each source"));
  EXPECT_THAT(message_of<Error>([&] { l2p(Space(), Recurrence<double>(3), to, locals, field); }),
              HasSubstr("a lower order"));
  const Choice ragged("scratch", {48, 1});
  EXPECT_THAT(message_of<Error>([&] { p2m(Space(), recurrence, from, to_device(charges), multipoles, ragged); }),
              HasSubstr("a multiple of 32"));
}

}  // namespace
}  // namespace perch::fmm::test
