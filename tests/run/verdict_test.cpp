#include "noise.hpp"
#include "run/fixture.hpp"

namespace perch::app {
namespace {

using engine::Bottleneck;
using engine::CacheState;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

/// The fake device copies 1 GB/s, so the toy's 8,256 bytes take 8.3 µs at best; an empty launch takes 1 µs.
struct Verdicts : ToyRun {
  Verdicts() { deck_case.measure.cold = true; }  // Spares the toy its batches.
};

TEST_F(Verdicts, ASlowLookupIsTheTable) {
  toy.entries_per_warp = 30;
  set_times({{"global", 0.2}, {"scratch", 0.1}, {"constant", 0.099}, {"twin", 0.01}});
  const CaseResult result = run();
  EXPECT_EQ(result.bottleneck, Bottleneck::table);
  EXPECT_EQ(result.best, "scratch");
  EXPECT_THAT(result.ties, ElementsAre("constant"));
  EXPECT_NEAR(result.twin_seconds.value_or(Timing{}).median, 1e-5, 1e-12);
  EXPECT_NEAR(variant_of(result, "scratch").copy_fraction, 0.08256, 1e-9);
  EXPECT_EQ(result.cache, CacheState::cold);
  EXPECT_EQ(
      result.verdict,
      "Use scratch: 2.0× as fast as global. A warp reads 30 different entries at once, which global memory serves "
      "one cache line at a time. What is left is still the table: without lookups the kernel is 10.0× as fast. It runs "
      "at 8.3% of the "
      "copy ceiling.");
}

TEST_F(Verdicts, LeadsWithTheGainEvenWhereTheTableIsNoLongerTheLimit) {
  set_times({{"global", 0.09}, {"scratch", 0.009}, {"constant", 0.009}, {"twin", 0.0085}});
  const CaseResult result = run();
  EXPECT_EQ(result.bottleneck, Bottleneck::memory);
  EXPECT_THAT(result.verdict, StartsWith("Use scratch: 10.0× as fast as global."));
  EXPECT_THAT(result.verdict, testing::EndsWith("What is left is memory traffic, at 92% of the copy ceiling."));
}

TEST_F(Verdicts, SaysWhenThereIsNothingToGain) {
  set_times({{"global", 0.00901}, {"scratch", 0.009}, {"constant", 0.027}, {"twin", 0.009}});
  EXPECT_THAT(run().verdict, StartsWith("Use global: nothing is measurably faster, and constant takes 3.0× as long."));
}

TEST_F(Verdicts, ASlowerTwinIsNoEvidence) {
  set_times({{"global", 0.1}, {"scratch", 0.1}, {"constant", 0.1}, {"twin", 0.2}});
  const CaseResult result = run();
  EXPECT_FALSE(result.twin_seconds);
  EXPECT_THAT(result.notes, ElementsAre(StartsWith("No twin")));
  EXPECT_THAT(result.verdict, testing::Not(HasSubstr("without lookups")));
}

TEST_F(Verdicts, AKernelFarFromTheCopyCeilingIsNotBoundByMemory) {
  toy.flops = 100;
  set_times({{"global", 0.1}, {"scratch", 0.1}, {"constant", 0.1}, {"twin", 0.1}});
  EXPECT_EQ(run().bottleneck, Bottleneck::compute);
}

TEST_F(Verdicts, OneSampleNamesNoWinner) {
  deck_case.measure.max_samples = 1;
  set_times({{"global", 1.06}, {"scratch", 1}, {"constant", 9}, {"twin", 0.5}});
  const CaseResult result = run();
  EXPECT_THAT(result.verdict, StartsWith("There is no winner"));
  EXPECT_THAT(result.ties, ElementsAre("global"));
  EXPECT_NE(result.bottleneck, Bottleneck::table);
}

TEST_F(Verdicts, ABusyMachineIsInTheResult) {
  device.queues[0].busy = 0.4;
  EXPECT_EQ(run().busy, 0.4);
  EXPECT_THAT(run().verdict, testing::EndsWith("cannot be told, as other programs kept the machine busy."));
  device.queues[0].busy = 0;
  context.machine.launch_seconds = 8e-3;
  EXPECT_EQ(run().bottleneck, Bottleneck::none);
}

TEST_F(Verdicts, ExplainsABandwidthAboveTheCeiling) {
  deck_case.measure.cold = false;
  ask("placement", {"global"});
  toy.table_bytes = 0;
  set_times({{"global", 0.006}});
  CaseResult result = run();
  EXPECT_EQ(result.cache, CacheState::streaming);
  EXPECT_FALSE(result.twin_seconds);
  EXPECT_THAT(result.verdict, HasSubstr("133% of the copy ceiling, which it can pass because reads"));
  context.machine.cache_bytes = 1 << 20;
  result = run();
  EXPECT_EQ(result.cache, CacheState::resident);
  EXPECT_THAT(result.verdict, HasSubstr("because its data fits in the cache"));
}

TEST_F(Verdicts, TheFourKnownCasesHoldUnderNoise) {
  struct Known {
    Bottleneck bottleneck;
    double seconds, twin_seconds, flops;
    std::int64_t launches, units;
    const char* words;
  };
  ask("placement", {"constant"});
  deck_case.measure.max_samples = 15;
  for (const Known& known : {Known{Bottleneck::table, 90e-6, 9e-6, 0, 1, 1000, "is still the table"},
                             Known{Bottleneck::memory, 10e-6, 10e-6, 1000, 1, 1000, "memory traffic"},
                             Known{Bottleneck::launch, 0.13, 0.13, 2e6, 65536, 16, "beside 1.00 µs for an empty one"},
                             Known{Bottleneck::compute, 1e-3, 0.95e-3, 5e6, 1, 1000, "% of the FMA ceiling"}}) {
    for (int seed = 0; seed < 10; ++seed) {
      test::Noise noise(seed, 0.15, 0.1);
      toy.seconds = [&](const Candidate& variant) {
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
  toy.omits = [](const Candidate&, std::int64_t) { return true; };
  const CaseResult result = run();
  EXPECT_EQ(result.best, "");
  EXPECT_EQ(result.bottleneck, Bottleneck::none);
  EXPECT_THAT(result.verdict, StartsWith("No variant"));
}

}  // namespace
}  // namespace perch::app
