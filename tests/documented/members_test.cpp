// docs/porting.md and docs/library.md: tables as members. docs/tuning.md: the study of a whole function.

#include <perch/members.hpp>
#include <perch/study.hpp>

#include "documented/common.hpp"

namespace documented {
namespace {

static_assert(std::is_base_of_v<perch::Error, perch::UnsupportedLaunch>);
static_assert(std::is_same_v<perch::TableView<int, 3, Kokkos::LayoutLeft>::value_type, int>);

struct Holder {
  perch::TableOf<int**, Kokkos::LayoutLeft> table;
  Ints out{"out", 2};
  KOKKOS_FUNCTION void operator()(int i) const { out(i) = table(i, 1); }
};

TEST(Documented, TablesAsMembers) {
  const int rows[] = {1, 2, 3, 4};
  Holder holder;
  holder.table =
      perch::make_table("rows", Kokkos::View<const int**, Kokkos::LayoutRight, Kokkos::HostSpace>(rows, 2, 2));
  const auto step = [&] { perch::parallel_for("holder", 2, holder); };
  perch::StudyOptions options;
  options.measure.budget = 0.01;
  EXPECT_TRUE(perch::study("step", step, perch::outputs(holder.out), options).ok());
  EXPECT_EQ(perch::default_tuner().chosen("holder").value_or(perch::TunedChoice{"", {}, 1}).scratch_tables, 0);
  perch::parallel_for("holder", 2, perch::Choice("scratch", {}, 1), holder);
  EXPECT_THAT(values_of(holder.out), ElementsAre(2, 4));

  [[maybe_unused]] int sum = 0;
  RETURNS(perch::Tuner, perch::default_tuner() = perch::Tuner(perch::TunerOptions()));
  RETURNS(void, perch::parallel_reduce("sum", 2, holder, sum));
  RETURNS(void, perch::parallel_scan("scan", 2, any_tuner, holder));
}

}  // namespace
}  // namespace documented
