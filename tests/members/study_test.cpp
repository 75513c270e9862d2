// The study of a whole function.

#include <Kokkos_ScatterView.hpp>

#include "members/support.hpp"

namespace perch::test {
namespace {

StudyOptions with_baseline(std::function<void()> baseline) {
  StudyOptions options;
  options.measure = {0.5, 0.01, 2, 3};
  options.baseline = std::move(baseline);
  return options;
}

template <class Weights>
struct Deposit {
  Weights weights;
  Kokkos::Experimental::ScatterView<double*> charge;
  KOKKOS_FUNCTION void operator()(int i) const { charge.access()(i % 100) += weights(i % 16); }
};

/// The baseline's weights are 1 to 16.
Study study_deposit(double last_weight) {
  Kokkos::View<double*> charge("charge", 100);
  Kokkos::Experimental::ScatterView<double*> scatter(charge);
  std::vector<double> weights = tabulate<double>(16, [](std::int64_t i) { return i + 1; });
  const Deposit<Kokkos::View<double*>> original{to_device(weights), scatter};
  weights.back() = last_weight;
  const Deposit<Table<double>> ported{{"weights", weights}, scatter};
  const auto step = [&](const auto& launch) {
    Kokkos::deep_copy(charge, 0);
    scatter.reset_except(charge);
    launch();
    Kokkos::Experimental::contribute(charge, scatter);
  };
  Study found = study(
      "deposit", [&] { step([&] { perch::parallel_for("deposit", 8000, ported); }); }, outputs(charge),
      with_baseline([&] { step([&] { Kokkos::parallel_for("original", 8000, original); }); }));
  EXPECT_THAT(to_host(charge), testing::Each(0));
  return found;
}

TEST(StudyOfAFunction, SeesItsResetsAndScatterViews) {
  const Study right = study_deposit(16);
  EXPECT_TRUE(right.ok()) << right;
  EXPECT_TRUE(right.seconds("baseline") && right.seconds("global"));
  EXPECT_EQ(right.seconds("scratch").has_value(), can_stage);
  EXPECT_EQ(default_tuner().chosen("deposit").value_or(TunedChoice{}).placement, right.best().name());
  const Study wrong = study_deposit(16.01);
  EXPECT_FALSE(wrong.ok());
  EXPECT_THROW(wrong.best(), Error);
}

/// Adds its table to `out`, and 1 more if the table is in scratch and `biased`. A scratch accessor has another pointer
/// than the table's own, on a CPU too.
struct AddTable {
  using placements = Placements<placement::Global, placement::Scratch>;
  Kokkos::View<int*> out;
  const void* own_values;
  bool biased = false;

  template <class Values>
  KOKKOS_FUNCTION void operator()(int i, const Values& table) const {
    out(i) += table(i % 7) + (biased && table.reader.data != own_values ? 1 : 0);
  }
};

struct TwoLabels {
  Table<int> table = multiples(3, 7);
  AddTable first{Kokkos::View<int*>("out", 1000), detail::Internals::of(table).device_data};
  AddTable second = first;
  Tuner tuner;
  int sum = 0;

  void operator()() {
    perch::parallel_for("first", 1000, table, tuner, first);
    perch::parallel_for("second", 1000, table, tuner, second);
    perch::parallel_for("second", 10, table, tuner, second);
    sum = to_host(first.out)[1];
  }
};

TEST(StudyOfAFunction, ChoosesForOneLabelAfterAnother) {
  TwoLabels step;
  const Study found = study("step", step, outputs(step.first.out, step.sum), with_baseline({}));
  EXPECT_TRUE(found.ok()) << found;
  EXPECT_THAT(found.verdict(), AllOf(HasSubstr("step: first: "), HasSubstr("\nstep: second: ")));
  EXPECT_TRUE(step.tuner.settled("first") && step.tuner.settled("second"));
  EXPECT_THAT(message_of<Error>([&] { return found.best(); }), HasSubstr("several labels"));
  EXPECT_EQ(step.sum, 0);
  step();
  EXPECT_EQ(step.sum, 9);
}

TEST(StudyOfAFunction, FailsIfOneLabelIsWrongInOneCandidate) {
  TwoLabels step;
  step.first.biased = true;
  const Study found = study("step", step, outputs(step.first.out), with_baseline({}));
  EXPECT_FALSE(found.ok());
  EXPECT_THAT(found.verdict(), HasSubstr("step: first: scratch gave a wrong result"));
  EXPECT_EQ(step.tuner.chosen("first").value_or(TunedChoice{}).placement, "global");
}

struct CountItems {
  Table<int> one = multiples(1, 2);
  KOKKOS_FUNCTION void operator()(int /*i*/, int& count) const { count += one(1); }
};

TEST(StudyOfAFunction, ALongReductionExcusesNoErrorInAnArray) {
  const Kokkos::View<float*> out("out", 10);
  const auto step = [&, kernel = CountItems()](float value) {
    int count = 0;
    perch::parallel_reduce("count", 1 << 20, kernel, count);
    Kokkos::deep_copy(out, value);
  };
  EXPECT_FALSE(study(
                   "step", [&] { step(1.0002F); }, outputs(out), with_baseline([&] { step(1); }))
                   .ok());
}

TEST(StudyOfAFunction, DoesNotPassWithNothingToCompare) {
  TwoLabels step;
  const Kokkos::View<int*> unwritten("unwritten", 3);
  EXPECT_FALSE(study("step", step, outputs(unwritten), with_baseline({})).ok());
  EXPECT_FALSE(study("step", step, outputs(), with_baseline({})).ok());

  double number = 0;
  const auto untuned = [&] { number = 2; };
  EXPECT_THAT(message_of<Error>([&] { return study("host", untuned, outputs(number)); }), HasSubstr("no tuned launch"));
  EXPECT_TRUE(study("host", untuned, outputs(number), with_baseline(untuned)).ok());
  EXPECT_FALSE(study("host", untuned, outputs(number), with_baseline([&] { number = 3; })).ok());
}

TEST(StudyOfAFunction, ThatThrowsRestoresTheOutputsAndTheTuners) {
  for (const int fatal_call : {1, 4}) {
    TwoLabels step;
    int calls = 0;
    const auto failing = [&] {
      step();
      if (++calls == fatal_call) throw std::logic_error("stop");
    };
    EXPECT_THROW(study("step", failing, outputs(step.first.out)), std::logic_error);
    EXPECT_THAT(to_host(step.first.out), testing::Each(0));
    for (int launch = 0; launch < 100; ++launch) step();
    EXPECT_TRUE(step.tuner.settled("first"));
  }
}

}  // namespace
}  // namespace perch::test
