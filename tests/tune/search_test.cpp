#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

#include <perch/engine/search.hpp>

#include "noise.hpp"

namespace perch::engine {
namespace {

using test::Noise;

std::vector<double> counting(int count) {
  std::vector<double> values(count);
  std::iota(values.rbegin(), values.rend(), 1.0);
  return values;
}

TEST(Statistics, IntervalsUseTheBinomialRanks) {
  for (const auto& [count, rank] : {std::pair{1, 1}, {5, 1}, {8, 1}, {9, 2}, {20, 6}, {100, 40}, {10000, 4902}}) {
    const Timing time = estimate(counting(count));
    EXPECT_EQ(time.median, (count + 1) / 2);
    EXPECT_EQ(time.low, rank);
    EXPECT_EQ(time.high, count + 1 - rank);
    EXPECT_EQ(time.samples, count);
  }
}

TEST(Statistics, IntervalsCoverTheMedianOfSkewedNoise) {
  Noise noise(1, 0.5);
  const double median = 1 + 0.5 * std::log(2.0);
  int covered = 0;
  for (int trial = 0; trial < 1000; ++trial) {
    std::vector<double> samples(20);
    for (double& sample : samples) sample = noise(1);
    const Timing time = estimate(samples);
    covered += time.low <= median && median <= time.high;
  }
  EXPECT_NEAR(covered, 959, 19);  // Ranks 6 and 15 of 20 cover 95.9%; three standard deviations.
}

TEST(Statistics, TiesAreOverlapsOrSmallGaps) {
  EXPECT_TRUE(tied({1, 0.9, 1.1, 9}, {1.15, 1.05, 1.2, 9}));
  EXPECT_TRUE(tied({1, 1, 1, 9}, {1.015, 1.015, 1.015, 9}));
  EXPECT_FALSE(tied({1.03, 1.02, 1.04, 9}, {1, 0.99, 1.01, 9}));
  EXPECT_TRUE(is_tight({1, 0.995, 1.005, 9}, 0.01));
  EXPECT_FALSE(is_tight({1, 1, 1.02, 9}, 0.01));
}

TEST(Statistics, SizeClassesArePowersOfTwo) {
  EXPECT_EQ(size_class(0), 0);
  EXPECT_EQ(size_class(1023), 512);
  EXPECT_EQ(size_class(1024), 1024);
  EXPECT_EQ(size_class(INT64_MAX), std::int64_t{1} << 62);
}

/// Eleven placements, six of them in four team shapes.
std::vector<int> full_field() {
  std::vector<int> kernels;
  for (int placement = 0; placement < 11; ++placement) kernels.insert(kernels.end(), placement < 5 ? 1 : 4, placement);
  return kernels;
}

/// Each kernel's first launch also loads its module.
Search searched(const std::vector<int>& kernels, const std::vector<double>& seconds, Noise& noise) {
  Search search(kernels);
  std::vector<bool> loaded(kernels.size());
  while (!search.settled()) {
    const int candidate = search.next();
    search.record(candidate, noise(seconds[candidate]) + (loaded[kernels[candidate]] ? 0 : 50));
    loaded[kernels[candidate]] = true;
  }
  return search;
}

TEST(Search, SettlesWithin100LaunchesNearTheBest) {
  const std::vector<int> kernels = full_field();
  int near = 0;
  for (int seed = 0; seed < 200; ++seed) {
    Noise noise(seed, 0.01, 0.02);
    std::vector<double> seconds(kernels.size());
    for (double& time : seconds) time = 1 + (seed % 2 == 0 ? 0.2 : 3) * noise.uniform();
    const Search search = searched(kernels, seconds, noise);
    const double regret = seconds[search.best()] / *std::min_element(seconds.begin(), seconds.end());
    EXPECT_LE(search.launches(), 100);
    EXPECT_LE(regret, 1.10) << "seed " << seed;
    near += regret <= 1.03;
  }
  EXPECT_GE(near, 190);
}

TEST(Search, TheSimplestOfEqualsWins) {
  const std::vector<int> kernels = full_field();
  int simplest = 0;
  for (int seed = 0; seed < 100; ++seed) {
    Noise noise(seed, 0.005, 0.02);
    simplest += searched(kernels, std::vector<double>(kernels.size(), 1), noise).best() == 0;
  }
  EXPECT_GE(simplest, 90);
}

TEST(Search, ClearLosersGoEarly) {
  Noise noise(1, 0.001);
  const Search search = searched({0, 1, 2, 3}, {20, 1.5, 1.01, 1}, noise);
  EXPECT_EQ(search.best(), 2);
  EXPECT_EQ(search.time(0).samples, 1);
  EXPECT_EQ(search.time(1).samples, 2);
  EXPECT_LT(search.time(2).high, 2) << "the warm-up is no sample";
  EXPECT_LT(search.launches(), 20);
}

TEST(Search, SurvivesLaunchesThatAreNeverReported) {
  Search search({0, 1, 2});
  for (int launch = 0; launch < 100 && !search.settled(); ++launch) {
    const int candidate = search.next();
    if (launch % 4 != 0) search.record(candidate, candidate == 1 ? 1 : 1.1);
  }
  EXPECT_TRUE(search.settled());
  EXPECT_EQ(search.best(), 1);
}

TEST(Search, ARejectedChoiceReopensTheRace) {
  Noise noise(1, 0.001);
  const std::vector<double> seconds{9, 1, 7};
  Search search = searched({0, 1, 2}, seconds, noise);
  ASSERT_TRUE(search.reject(1));
  while (!search.settled()) {
    const int candidate = search.next();
    ASSERT_NE(candidate, 1);
    search.record(candidate, seconds[candidate]);
  }
  EXPECT_EQ(search.best(), 2);
  EXPECT_TRUE(search.reject(2));
  EXPECT_FALSE(search.reject(0));
  EXPECT_EQ(search.next(), 0);
}

}  // namespace
}  // namespace perch::engine
