// The shipped kernels as library functions. tests/workloads covers their results in depth.

#include <perch/kernels/accumulate/accumulate.hpp>
#include <perch/kernels/lut/lookup.hpp>

#include "library/fragment_sums.hpp"

namespace perch::test {
namespace {

template <class View>
auto from(const View& view, std::size_t first) {
  return Kokkos::subview(view, std::make_pair(first, view.size()));
}

TEST(Lookup, TakesViewsAtAnyAlignmentAndChecksBounds) {
  const Table<double> table("table", std::vector<double>{0.5, 1.5, 2.5});
  const auto indices = to_device(tabulate<std::int16_t>(200, [](std::int64_t i) { return i == 0 ? 3 : i % 6 - 3; }));
  const Kokkos::View<double*> out("out", 200);
  lookup(Space(), table, from(indices, 1), from(out, 1), placement::Global{});
  EXPECT_EQ(to_host(out), tabulate<double>(200, [](std::int64_t i) { return i == 0 ? 0 : 0.5 + (i % 3); }));
  EXPECT_THAT(message_of<Error>([&] { lookup(Space(), table, indices, out, placement::Global{}); }),
              HasSubstr("index 3 at position 0"));
  EXPECT_THROW(lookup(Space(), table, indices, from(out, 1), placement::Global{}), Error);
}

TEST(Lookup, RefusesAPlanarImageAsAccumulateDoes) {
  const Table<float> curves("curves", Kokkos::View<float**, Kokkos::HostSpace>("curves", 3, 4));
  const Kokkos::View<std::uint8_t**, Kokkos::LayoutRight> planes("planes", 3, 10);
  const Kokkos::View<float**, Kokkos::LayoutRight> out("out", 3, 10);
  EXPECT_THAT(message_of<Error>([&] { lookup(Space(), curves, planes, out, placement::Global{}); }),
              HasSubstr("last extent"));
  const Table<float> row("row", std::vector<float>(3));
  EXPECT_THAT(message_of<Error>([&] { accumulate(Space(), out, row, placement::Global{}); }), HasSubstr("last extent"));
}

TEST(Lookup, RefusesViewsOfAnotherShapeAsAccumulateDoes) {
  const Table<float> table("table", std::vector<float>{5});
  const Kokkos::View<std::uint8_t**, Kokkos::LayoutRight> indices("indices", 2, 3);
  const Kokkos::View<float**, Kokkos::LayoutRight> wide("wide", 2, 3), tall("tall", 3, 2);
  EXPECT_THAT(message_of<Error>([&] { lookup(Space(), table, indices, tall, placement::Global{}); }),
              HasSubstr("differ in shape: 2 x 3 and 3 x 2"));
  EXPECT_THAT(message_of<Error>([&] { accumulate(Space(), tall, wide); }),
              HasSubstr("differ in shape: 3 x 2 and 2 x 3"));
  lookup(Space(), table, indices, wide, placement::Global{});
  accumulate(Space(), wide, to_device(std::vector<float>(6, 1)));
  EXPECT_THAT(to_host(wide), testing::Each(6));
}

TEST(Accumulate, TakesAnyAlignmentAndLeavesItsNeighbours) {
  const Table<float> row("row", std::vector<float>{1, 2, 3});
  for (const std::size_t first : {0, 1, 2, 3}) {
    const Kokkos::View<float*> all("all", first + 3003 + 5);
    const auto array = Kokkos::subview(all, std::make_pair(first, first + 3003));
    accumulate(Space(), array, row, placement::Global{});
    accumulate(Space(), array, to_device(std::vector<float>(3003, 10)));
    EXPECT_EQ(to_host(all), tabulate<float>(all.size(), [&](std::size_t i) {
                return i < first || i >= first + 3003 ? 0 : 11 + (i - first) % 3;
              }));
  }
}

TEST(SumFragments, TakesAnyAlignment) { expect_sums_at_any_alignment(StreamRead::global, 16); }

}  // namespace
}  // namespace perch::test
