// Ways in which a wrong kernel could pass.

#include <Kokkos_ScatterView.hpp>

#include "study/kernels.hpp"

namespace perch::test {
namespace {

/// `values` is the table and the baseline's result. The studied kernel is off by `factor` in all but the sentinels.
Study study_beside_sentinels(std::vector<float> values, int sentinel_period, float factor,
                             StudyOptions options = brief()) {
  const auto count = static_cast<int>(values.size());
  std::vector<float> studied = values;
  for (int i = 0; i < count; ++i) {
    const bool is_sentinel = sentinel_period > 0 ? i % sentinel_period == 0 : i % -sentinel_period != 1;
    if (is_sentinel) values[i] = 3e38F;
    studied[i] = is_sentinel ? 3e38F : values[i] * factor;
  }
  const Cycle<float> kernel{Kokkos::View<float*>("out", count), count};
  options.baseline = plain(kernel, values);
  return study("cycle", count, Table<float>("table", studied), kernel, outputs(kernel.out), options);
}

TEST(Sentinels, HideNoErrorHoweverManyTheyAre) {
  const auto ramp = tabulate<float>(50'000, [](std::int64_t i) { return 1 + 1e-3 * i; });
  // One sentinel, every other element, all but one in a thousand, and all but one.
  for (const int period : {50'000, 2, -1000, -50'000}) {
    EXPECT_FALSE(study_beside_sentinels(ramp, period, 1.001F).ok()) << period;
    EXPECT_TRUE(study_beside_sentinels(ramp, period, 1 + 2e-6F).ok()) << period;
  }
}

TEST(Sentinels, HideNoErrorAmongZeros) {
  const Cycle<float> kernel{Kokkos::View<float*>("out", 3), 3};
  StudyOptions options = brief();
  options.baseline = plain(kernel, {3e38F, 0, 0});
  const Table<float> wrong("wrong", std::vector<float>{3e38F, 5, 5});
  EXPECT_THAT(text_of(study("cycle", 3, wrong, kernel, outputs(kernel.out), options)), HasSubstr("out(1) is 5, not 0"));
}

TEST(Cancellation, LeavesSmallValuesTheErrorOfTheOthers) {
  const auto wave = [](double shift) {
    return tabulate<float>(1000, [=](std::int64_t i) { return (i - 500) / 500.0 + shift; });
  };
  const Cycle<float> kernel{Kokkos::View<float*>("out", 1000), 1000};
  StudyOptions options = brief();
  options.baseline = plain(kernel, wave(0));
  const auto passes = [&](double shift) {
    return study("cycle", 1000, Table<float>("wave", wave(shift)), kernel, outputs(kernel.out), options).ok();
  };
  EXPECT_TRUE(passes(2e-7));
  EXPECT_FALSE(passes(2e-5));
  options.scale = 10;
  EXPECT_TRUE(passes(2e-5));
}

struct NothingCompared : testing::Test {
  Cycle<float> kernel{Kokkos::View<float*>("out", 100), 1};
  Table<float> twos{"twos", std::vector<float>{2}};
};

TEST_F(NothingCompared, WithoutOutputsOrItems) {
  const Study found = study("cycle", 100, twos, kernel, outputs(), brief());
  EXPECT_FALSE(found.ok());
  EXPECT_THAT(found.verdict(), HasSubstr("nothing to compare: name the Views"));
  EXPECT_THROW(found.best(), Error);
  EXPECT_FALSE(study("cycle", 100, twos, kernel, outputs(Kokkos::View<float*>()), brief()).ok());
  StudyOptions options = brief();
  options.baseline = plain(kernel, {2});
  EXPECT_FALSE(study("cycle", 0, twos, kernel, outputs(kernel.out), options).ok());
}

TEST_F(NothingCompared, InAnOutputThatNoRunWrote) {
  const Kokkos::View<float*> unrelated = to_device<float>({4, 5});
  const Study found = study("cycle", 100, twos, kernel, outputs(kernel.out, unrelated), brief());
  EXPECT_FALSE(found.ok());
  EXPECT_THAT(found.verdict(), HasSubstr("nothing to compare in values: the kernel does not write it"));
  EXPECT_THAT(to_host(unrelated), testing::ElementsAre(4, 5));
}

TEST_F(NothingCompared, IsNotSoIfZerosAreWritten) {
  const Table<float> zeros("zeros", std::vector<float>{0});
  StudyOptions options = brief();
  options.baseline = plain(kernel, {0});
  EXPECT_TRUE(study("cycle", 100, zeros, kernel, outputs(kernel.out), options).ok());
  kernel.end = 99;
  EXPECT_THAT(text_of(study("cycle", 100, zeros, kernel, outputs(kernel.out), options)),
              HasSubstr("out(99) is 1, not 0"));
}

template <class Scatter>
struct Deposit {
  using placements = Few;
  Scatter charge;

  template <class Table>
  KOKKOS_FUNCTION void operator()(std::int64_t i, const Table& weights) const {
    auto access = charge.access();
    access(i % 10) += weights(0);
  }
};

/// The baseline's weight is 1.
template <class Scatter>
bool deposit_passes(double weight) {
  const Kokkos::View<double*> charge("charge", 10);
  const WithView<Deposit<Scatter>, Kokkos::View<double*>> original{{Scatter(charge)}, to_device<double>({1})};
  StudyOptions options = brief();
  options.baseline = [&] { Kokkos::parallel_for("plain", detail::Range<Space>(0, 1000), original); };
  return study("deposit", 1000, Table<double>("weights", std::vector{weight}), original.kernel, outputs(charge),
               options)
      .ok();
}

TEST(ScatterView, NeverPassesWithAWrongTable) {
  using namespace Kokkos::Experimental;
  using Atomic = ScatterView<double*, Space::array_layout, Space, ScatterSum, ScatterNonDuplicated, ScatterAtomic>;
  EXPECT_FALSE(deposit_passes<ScatterView<double*>>(2));
  EXPECT_FALSE(deposit_passes<Atomic>(2));
  EXPECT_TRUE(deposit_passes<Atomic>(1));
}

/// Writes where its table says, and counts the entries that are not the real ones.
struct ThroughOffsets {
  using placements = Few;
  Kokkos::View<int*> out;
  Kokkos::View<int> strays;

  template <class Table>
  KOKKOS_FUNCTION void operator()(std::int64_t i, const Table& offsets) const {
    const std::int64_t at = offsets(i);
    if (at != 99 - i) Kokkos::atomic_add(&strays(), 1);
    out(at) = 1;
  }
};

TEST(Twin, IsNotRunOnUnsignedEntriesWhichMayBeOffsets) {
  const ThroughOffsets kernel{Kokkos::View<int*>("out", 100), Kokkos::View<int>("strays")};
  const Table<std::uint32_t> offsets("offsets", tabulate<std::uint32_t>(100, [](std::int64_t i) { return 99 - i; }));
  const Study found = study("offsets", 100, offsets, kernel, outputs(kernel.out), brief());
  EXPECT_TRUE(found.ok()) << found;
  EXPECT_THAT(text_of(found), HasSubstr("may be offsets"));
  EXPECT_THAT(to_host(kernel.strays), testing::ElementsAre(0));
}

}  // namespace
}  // namespace perch::test
