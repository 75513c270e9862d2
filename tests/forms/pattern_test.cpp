#include "forms/ways.hpp"

namespace perch::test {
namespace {

using testing::ElementsAre;

struct Prefix {
  using placements = Four;
  Kokkos::View<double*> out;

  template <class Table>
  KOKKOS_FUNCTION void operator()(int i, const Table& squares, double& sum, bool final) const {
    sum += 0.5 * squares(i % 3);
    if (final) out(i) = sum;
  }
};

TEST(Scan, RunsWhereNoTeamIsNeeded) {
  const Prefix kernel{Kokkos::View<double*>("out", 3000)};
  const auto expected = tabulate<double>(
      3000, [](std::int64_t i) { return 0.5 * static_cast<int>(i / 3 * 5 + (i % 3 == 2 ? 5 : i % 3)); });
  const auto ran = every_way("scan", [&](auto& where) {
    Kokkos::deep_copy(kernel.out, 0);
    perch::parallel_scan("scan", 3000, squares_table(3), where, kernel);
    EXPECT_EQ(to_host(kernel.out), expected);
  });
  EXPECT_THAT(ran, ElementsAre("global", "by_value"));
  EXPECT_THAT(
      message_of<Error>([&] { perch::parallel_scan("scan", 9, squares_table(3), placement::Scratch{}, kernel); }),
      HasSubstr("a scan has no teams"));

  double total = 0;
  perch::parallel_scan("scan", 3000, squares_table(3), placement::ByValue{}, kernel, total);
  EXPECT_EQ(total, 2500);
  EXPECT_TRUE(study_scan("scan", 3000, squares_table(3), kernel, outputs(kernel.out), briefly()).ok());
}

struct SumAndMost {
  using placements = Four;
  template <class Table>
  KOKKOS_FUNCTION void operator()(int i, const Table& squares, long& sum, double& most) const {
    sum += squares(i % 10);
    most = detail::max<double>(most, -1 - squares(i % 10));
  }
};

TEST(Reduction, HasSeveralResults) {
  long sum = 0;
  double most = 0;
  every_way("two", [&](auto& where) {
    perch::parallel_reduce("two", 5000, squares_table(10), where, SumAndMost{}, sum, Kokkos::Max<double>(most));
    EXPECT_EQ(std::exchange(sum, 0), 500 * 285);
    EXPECT_EQ(std::exchange(most, 0), -1);
  });
  StudyOptions options = briefly();
  options.baseline = [&] {
    sum = 500 * 285;
    most = -2;
  };
  std::ostringstream text;
  text << study_reduce("two", 5000, squares_table(10), SumAndMost{}, sum, Kokkos::Max<double>(most), options);
  EXPECT_THAT(text.str(), HasSubstr("result 1 is -1, not -2"));
}

struct Histogram {
  using placements = Four;
  using value_type = int[];
  int value_count = 3;

  template <class Table>
  KOKKOS_FUNCTION void operator()(int i, const Table& squares, value_type counts) const {
    ++counts[squares(i % 10) % 3];
  }
};

TEST(Reduction, OfAnArray) {
  int counts[3] = {};
  every_way("array", [&](auto& where) {
    counts[0] = counts[2] = -1;
    perch::parallel_reduce("array", 5000, squares_table(10), where, Histogram{}, counts);
    EXPECT_THAT(counts, ElementsAre(2000, 3000, 0));
  });
  const Kokkos::View<int*, Kokkos::HostSpace> view("counts", 3);
  perch::parallel_reduce("array", 10, squares_table(10), placement::Global{}, Histogram{}, view);
  EXPECT_EQ(view(1), 6);
  EXPECT_THROW(perch::parallel_reduce("array", 10, squares_table(10), placement::Global{}, Histogram{4}, view), Error);
  EXPECT_TRUE(study_reduce("array", 5000, squares_table(10), Histogram{}, counts, briefly()).ok());
}

struct Lowest {};

/// Twice the least of squares(i) + 5, or under the tag `Lowest`, that least itself.
struct Least {
  using placements = Four;

  template <class Table>
  KOKKOS_FUNCTION void operator()(int i, const Table& squares, int& least) const {
    least = detail::min(least, squares(i % 10) + 5);
  }
  template <class Table>
  KOKKOS_FUNCTION void operator()(Lowest /*tag*/, int i, const Table& squares, int& least) const {
    (*this)(i, squares, least);
  }
  KOKKOS_FUNCTION void init(int& least) const { least = 1 << 30; }
  KOKKOS_FUNCTION void join(int& least, const int& other) const { least = detail::min(least, other); }
  KOKKOS_FUNCTION void final(int& least) const { least *= 2; }
  KOKKOS_FUNCTION void final(Lowest /*tag*/, int& /*least*/) const {}
};

TEST(Reduction, UsesTheKernelsInitJoinAndFinal) {
  int least = 0;
  every_way("least", [&](auto& where) {
    perch::parallel_reduce("least", 5000, squares_table(10), where, Least{}, least);
    EXPECT_EQ(std::exchange(least, 0), 10);
  });
  perch::parallel_reduce("least", Kokkos::RangePolicy<Lowest>(0, 5000), squares_table(10), placement::Scratch{},
                         Least{}, least);
  EXPECT_EQ(least, 5);
  EXPECT_TRUE(study_reduce("least", 5000, squares_table(10), Least{}, least, briefly()).ok());
}

struct Harmonic {
  using placements = Four;
  template <class Table>
  KOKKOS_FUNCTION void operator()(int i, const Table& squares, float& sum) const {
    sum += 1 / (1.5F + static_cast<float>(squares(i % 10) + i % 977));
  }
};

TEST(Reduction, ThatIsNotTunedGivesTheSameBits) {
  TunerOptions options;
  options.tune_reductions = false;
  const Tuner tuner(options);
  std::vector<float> sums(20);
  for (float& sum : sums) perch::parallel_reduce("harmonic", 100003, squares_table(10), tuner, Harmonic{}, sum);
  EXPECT_THAT(sums, testing::Each(sums[0]));
  EXPECT_EQ(tuner.chosen("harmonic").value_or(TunedChoice{}).placement, "global");
}

}  // namespace
}  // namespace perch::test
