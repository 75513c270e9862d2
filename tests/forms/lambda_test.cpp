// nvcc takes no device lambda in a test's body, which is a private member, so the lambdas stand in functions.
#include "forms/ways.hpp"

namespace perch::test::lambdas {

using testing::IsSupersetOf;

void a_lambda_reads_the_placements_that_are_pointers() {
  const Table<int> squares = squares_table(300);
  const Kokkos::View<int*> out("out", 1000);
  const auto kernel = KOKKOS_LAMBDA(int i, TableView<int> table) { out(i) += table[i % table.extent(0)]; };
  const auto ran = every_way("lambda", [&](auto& where) {
    Kokkos::deep_copy(out, 1);
    parallel_for("lambda", 1000, squares, where, kernel);
    EXPECT_EQ(to_host(out), tabulate<int>(1000, [](std::int64_t i) { return 1 + (i % 300) * (i % 300); }));
  });
  EXPECT_THAT(ran, IsSupersetOf({"global", "scratch", "by_value", "constant", "private"}));
  EXPECT_THAT(support(1000, squares, Choice("registers"), kernel).reason, HasSubstr("TableView"));

  const Study right = study("lambda", 1000, squares, kernel, outputs(out), briefly());
  EXPECT_TRUE(right.ok()) << right;
  EXPECT_EQ(right.access().at(0).entries_read, 300);
  parallel_for("twin", 1000, Table<int>("sevens", std::vector{7, 8}), placement::NoLookup{}, kernel);
  EXPECT_EQ(to_host(out)[1], 2 + 7);
}
TEST(Lambda, ReadsThePlacementsThatArePointers) { a_lambda_reads_the_placements_that_are_pointers(); }

void an_overrun_in_a_lambda_is_named() {
  const auto cube = make_table("cube", Kokkos::View<float** [5]>("cube", 2, 3));
  const Kokkos::View<float*> out("out", 9);
  Watch watch;
  parallel_for(
      "lambda", 9, cube, watch,
      KOKKOS_LAMBDA(int i, const TableView<const float, 3>& table) { out(i) = table(0, i / 2, 4); });
  EXPECT_EQ(watch.overrun(), "work item 6 reads index (0, 3, 4) of table \"cube\", which has 2 x 3 x 5 entries");
}
TEST(Lambda, HasItsOverrunNamed) { an_overrun_in_a_lambda_is_named(); }

struct Fill {};
struct Add {};

/// A class that keeps its table and its tuner, and launches itself.
struct Model {
  using placements = Four;
  TableOf<double** [4]> spline;
  Tuner tuner;
  Kokkos::View<double*> out;
  double factor = 2;

  void init(int size) const { Kokkos::deep_copy(out, size); }  // Not a reduction's.

  template <class Spline>
  KOKKOS_FUNCTION void operator()(Fill /*tag*/, int i, const Spline& table) const {
    out(i) = table(i % 2, i % 3, i % 4);
  }

  template <class Spline>
  KOKKOS_FUNCTION void operator()(Add /*tag*/, int i, const Spline& table, double& sum) const {
    sum += out(i) + table(1, 0, 0);
  }

  double step() const {
    double sum = 0;
    parallel_for("fill", Kokkos::RangePolicy<Fill>(0, 12), spline, tuner, *this);
    parallel_for(
        "scale", 12, spline, tuner,
        KOKKOS_CLASS_LAMBDA(int i, TableView<double, 3> table) { out(i) *= factor + table(0, 0, 0); });
    perch::parallel_reduce("add", Kokkos::RangePolicy<Add, Kokkos::IndexType<int>>(0, 12), spline, tuner, *this, sum);
    return sum;
  }
};

TEST(TaggedClass, LaunchesItselfWithItsOwnTableAndTuner) {
  Model model;
  model.out = Kokkos::View<double*>("out", 12);
  EXPECT_THAT(message_of<Error>([&] { model.step(); }), HasSubstr("nothing has been assigned"));

  const Kokkos::View<double** [4], Kokkos::LayoutLeft, Kokkos::HostSpace> values("values", 2, 3);
  for (int i = 0; i < 24; ++i)
    values(i % 2, i / 2 % 3, i / 6) = 100 * (i % 2) + 10 * (std::div(i, 2).quot % 3) + std::div(i, 6).quot;
  model.spline = make_table("spline", values);
  for (int step = 0; step < 100; ++step) ASSERT_EQ(model.step(), 2 * (600 + 120 + 18) + 12 * 100);
  EXPECT_TRUE(Model(model).tuner.settled("add"));
  EXPECT_TRUE(study("fill", Kokkos::RangePolicy<Fill>(0, 12), model.spline, model, outputs(model.out), briefly()).ok());
}

#ifndef __CUDACC__
TEST(Lambda, ThatIsGenericGetsEveryPlacement) {
  const Kokkos::View<int*> out("out", 4);
  parallel_for("generic", 4, squares_table(4), placement::Registers{},
               [=](auto i, const auto& table) { out(i) = table(i); });
  EXPECT_THAT(to_host(out), testing::ElementsAre(0, 1, 4, 9));
}
#endif

}  // namespace perch::test::lambdas
