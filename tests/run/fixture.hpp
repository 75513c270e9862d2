#pragma once

#include <gmock/gmock.h>

#include "environment.hpp"
#include "run/fakes.hpp"
#include "run/run_case.hpp"
#include "support.hpp"

namespace perch::app {

/// The toy workload on a fake device, with a tuning cache of its own.
struct ToyRun : testing::Test {
  test::TempDir folder;
  test::ScopedVariable cache{"PERCH_CACHE", (folder / "tuning.txt").string()};
  test::ScopedVariable unforced{"PERCH_PLACEMENT", ""};
  test::FakeDevice device;
  Ranks ranks;
  RunContext context{device, ranks, device.describe()};
  Case deck_case = test::toy_case();
  test::Toy<std::int32_t> toy;

  ToyRun() { device.measure_ceilings(context.machine); }

  void ask(const std::string& axis, std::vector<std::string> values) {
    deck_case.axes[axis] = {AxisRequest::Mode::listed, std::move(values), {"toy.yaml", 7, 3}};
  }
  void ask(const std::string& axis, AxisRequest::Mode mode) { deck_case.axes[axis] = {mode, {}, {"toy.yaml", 7, 3}}; }

  /// Passes take these milliseconds, by placement.
  void set_times(const std::map<std::string, double>& milliseconds) {
    toy.seconds = [milliseconds](const Candidate& variant) { return 1e-3 * milliseconds.at(placement_of(variant)); };
  }

  CaseResult run() { return run_case(plan_case(deck_case, test::ToyProblem(toy), false), context); }

  static std::string placement_of(const Candidate& variant) { return variant["placement"].name(); }

  static VariantResult variant_of(const CaseResult& result, const std::string& name) {
    for (const VariantResult& variant : result.variants) {
      if (variant.name == name) return variant;
    }
    throw std::out_of_range("no variant " + name);
  }
};

}  // namespace perch::app
