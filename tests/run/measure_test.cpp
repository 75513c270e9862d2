#include "run/measure.hpp"

#include "noise.hpp"
#include "run/fixture.hpp"

namespace perch::app {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

struct Sampling : testing::Test {
  test::FakeQueue queue;
  Ranks ranks;
  MeasureSettings settings;
  test::Noise noise{1, 0};
  double drift = 0;  ///< The share by which every second makes the machine slower.

  std::vector<Measurement> timed(const std::vector<double>& seconds) {
    queue.clock = 0;
    std::vector<Launch> launches;
    launches.reserve(seconds.size());
    for (const double pass : seconds) {
      launches.emplace_back([this, pass] { queue.clock += noise(pass) * (1 + drift * queue.clock); });
    }
    return measure(queue, ranks, launches, settings, [](double) {});
  }
};

TEST_F(Sampling, SaysWhyItStopped) {
  const std::vector<Measurement> quiet = timed({2e-3});
  EXPECT_EQ(quiet[0].stopped, "precision");
  EXPECT_EQ(quiet[0].time.samples, settings.min_samples);

  noise = {1, 0.5};
  const std::vector<Measurement> noisy = timed({2e-3, 20e-3});
  EXPECT_EQ(noisy[0].stopped, "max_samples");
  EXPECT_EQ(noisy[1].stopped, "dropped");
  EXPECT_LE(noisy[1].time.samples, 10);

  EXPECT_EQ(timed({20e-3})[0].stopped, "budget");
  EXPECT_NEAR(queue.clock, settings.budget, 0.1);
}

TEST_F(Sampling, BatchesShortPassesUnlessCold) {
  EXPECT_NEAR(timed({5e-6})[0].time.median, 5e-6, 1e-12);
  EXPECT_GT(queue.clock, settings.min_samples * 1e-3);
  EXPECT_EQ(queue.flushes, 0);
  settings.cold = true;
  timed({5e-6});
  EXPECT_NEAR(queue.clock, queue.flushes * 5e-6, 1e-12);
}

TEST_F(Sampling, SlowPassesKeepNearTheBudget) {
  const std::vector<Measurement> times = timed({0.3, 0.3, 0.3, 0.1, 0.1, 1});
  EXPECT_LE(queue.clock, settings.budget + 1.3);
  EXPECT_EQ(times[5].time.samples, 1);
  EXPECT_THAT(tied_for_fastest(times), ElementsAre(3, 4));
}

TEST_F(Sampling, IdenticalCodeTiesUnderNoiseAndDriftWhileRealGapsShow) {
  drift = 0.05;
  int right = 0;
  for (int seed = 0; seed < 20; ++seed) {
    noise = {static_cast<std::uint64_t>(seed), 0.05, 0.05};
    right += tied_for_fastest(timed({11e-3, 10e-3, 10e-3, 10e-3})) == std::vector<std::size_t>{1, 2, 3};
  }
  EXPECT_GE(right, 18);
}

TEST(Ties, AWideIntervalTiesButIsNotRecommended) {
  const std::vector<Measurement> times{{{35, 30, 40, 5}, ""}, {{23, 22, 24, 5}, ""}, {{22, 21, 36, 5}, ""}};
  EXPECT_EQ(tied_for_fastest(times), (std::vector<std::size_t>{1, 2, 0}));
}

/// The fake device copies 1 GB/s, so the toy's 8,256 bytes take 8.3 µs at best; an empty launch takes 1 µs.
struct Verdicts : ToyRun {
  Verdicts() { deck_case.measure.cold = true; }  // Spares the toy its batches.
};

TEST_F(Verdicts, ASlowLookupIsTheTable) {
  set_times({{"global", 0.2}, {"scratch", 0.1}, {"constant", 0.099}, {"twin", 0.01}});
  const CaseResult result = run();
  EXPECT_EQ(result.bottleneck, "table");
  EXPECT_EQ(result.best, "scratch");
  EXPECT_THAT(result.ties, ElementsAre("constant"));
  EXPECT_NEAR(result.twin_seconds.value_or(Timing{}).median, 1e-5, 1e-12);
  EXPECT_NEAR(variant_of(result, "scratch").copy_fraction, 0.08256, 1e-9);
  EXPECT_EQ(result.cache, "cold");
  EXPECT_EQ(result.verdict,
            "The table is the bottleneck: without lookups the kernel is 10.0× as fast. Use scratch: 100 µs a pass, "
            "2.0× as fast as global, tied with constant. It runs at 8% of the copy ceiling.");
}

TEST_F(Verdicts, SaysFirstWhenTheTableIsNotTheBottleneck) {
  set_times({{"global", 0.009}, {"scratch", 0.009}, {"constant", 0.009}, {"twin", 0.0085}});
  const CaseResult result = run();
  EXPECT_EQ(result.bottleneck, "memory");
  EXPECT_EQ(result.verdict,
            "The table is not the bottleneck: without lookups the kernel is only 6% faster. Use global: 9 µs a pass, "
            "the simplest of 3 that are tied. Memory is the limit: it runs at 92% of the copy ceiling.");
}

TEST_F(Verdicts, ExplainsABandwidthAboveTheCeiling) {
  deck_case.measure.cold = false;
  ask("placement", {"global"});
  toy.table_bytes = 0;
  set_times({{"global", 0.006}});
  CaseResult result = run();
  EXPECT_EQ(result.cache, "streaming");
  EXPECT_FALSE(result.twin_seconds);
  EXPECT_THAT(result.verdict, HasSubstr("133% of the copy ceiling, which it can pass because reads"));
  context.machine.cache_bytes = 1 << 20;
  result = run();
  EXPECT_EQ(result.cache, "resident");
  EXPECT_THAT(result.verdict, HasSubstr("because its data fits in the cache"));
}

TEST_F(Verdicts, TheFourKnownCasesHoldUnderNoise) {
  struct Known {
    const char* bottleneck;
    double seconds, twin_seconds, flops;
    std::int64_t launches, units;
    const char* words;
  };
  ask("placement", {"constant"});
  deck_case.measure.max_samples = 15;
  for (const Known& known : {Known{"table", 90e-6, 9e-6, 0, 1, 1000, "The table is the bottleneck"},
                             Known{"memory", 16e-6, 16e-6, 1000, 1, 1000, "Memory is the limit"},
                             Known{"launch", 0.13, 0.13, 2e6, 65536, 16, "beside 1 µs for an empty launch"},
                             Known{"compute", 1e-3, 0.95e-3, 5e6, 1, 1000, "% of the FMA ceiling"}}) {
    for (int seed = 0; seed < 10; ++seed) {
      test::Noise noise(seed, 0.15, 0.1);
      toy.seconds = [&](const Options& variant) {
        return noise(placement_of(variant) == "twin" ? known.twin_seconds : known.seconds);
      };
      toy.flops = known.flops;
      toy.launches = known.launches;
      toy.units = known.units;
      const CaseResult result = run();
      EXPECT_EQ(result.bottleneck, known.bottleneck) << result.verdict;
      EXPECT_THAT(result.verdict, HasSubstr(known.words));
    }
  }
}

TEST_F(Verdicts, NothingIsRecommendedIfAllFail) {
  toy.omits = [](const Options&, std::int64_t) { return true; };
  const CaseResult result = run();
  EXPECT_EQ(result.best, "");
  EXPECT_EQ(result.bottleneck, "");
  EXPECT_THAT(result.verdict, StartsWith("No variant"));
}

}  // namespace
}  // namespace perch::app
