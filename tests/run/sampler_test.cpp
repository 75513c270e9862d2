#include <perch/engine/sampler.hpp>

#include "noise.hpp"
#include "run/fixture.hpp"

namespace perch::app {
namespace {

using engine::Measurement;
using engine::Stop;
using testing::ElementsAre;

std::vector<int> ties_among(const std::vector<Measurement>& measurements) {
  std::vector<Timing> times;
  times.reserve(measurements.size());
  for (const Measurement& each : measurements) times.push_back(each.stopped == Stop::dropped ? Timing{} : each.time);
  return tied_for_fastest(times);
}

struct Sampling : testing::Test {
  test::FakeQueue queue;
  engine::SamplingHooks hooks;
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
    return sample(queue, launches, settings, hooks);
  }
};

TEST_F(Sampling, SaysWhyItStopped) {
  const std::vector<Measurement> quiet = timed({2e-3});
  EXPECT_EQ(quiet[0].stopped, Stop::precision);
  EXPECT_EQ(quiet[0].time.samples, settings.min_samples);

  noise = {1, 0.5};
  const std::vector<Measurement> noisy = timed({2e-3, 20e-3});
  EXPECT_EQ(noisy[0].stopped, Stop::max_samples);
  EXPECT_EQ(noisy[1].stopped, Stop::dropped);
  EXPECT_LE(noisy[1].time.samples, 10);

  EXPECT_EQ(timed({20e-3})[0].stopped, Stop::budget);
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
  EXPECT_THAT(ties_among(times), ElementsAre(3, 4));
}

TEST_F(Sampling, IdenticalCodeTiesUnderNoiseAndDriftWhileRealGapsShow) {
  drift = 0.05;
  int right = 0;
  for (int seed = 0; seed < 20; ++seed) {
    noise = {static_cast<std::uint64_t>(seed), 0.05, 0.05};
    right += ties_among(timed({11e-3, 10e-3, 10e-3, 10e-3})) == std::vector<int>{1, 2, 3};
  }
  EXPECT_GE(right, 18);
}

TEST_F(Sampling, AYardstickDropsNoOne) {
  hooks.baseline = 0;
  noise = {1, 0.1};
  const std::vector<Measurement> times = timed({1e-3, 5e-3, 5e-3});
  EXPECT_GT(times[1].time.samples, 2 * settings.min_samples);
  EXPECT_GT(times[2].time.samples, 2 * settings.min_samples);
}

TEST(Ties, AWideIntervalTiesButIsNotRecommended) {
  const std::vector<Timing> times{{35, 30, 40, 5}, {22.5, 22, 24, 5}, {22, 21, 36, 5}};
  EXPECT_EQ(tied_for_fastest(times), (std::vector<int>{1, 2, 0}));
}

}  // namespace
}  // namespace perch::app
