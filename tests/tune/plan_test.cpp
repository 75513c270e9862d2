#include <perch/launch/plan.hpp>

#include <gmock/gmock.h>

#include <perch/core/error.hpp>

namespace perch::detail {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr PlacementInfo in_place{"global"};
constexpr PlacementInfo copied{"scratch", {}, {}, ReadPath::scratch};
constexpr PlacementInfo same_as_global{"texture"};

constexpr TableRule unmoved{&in_place, [](LaunchPlan& /*plan*/, TableSlot& /*slot*/) { return std::string(); }};
constexpr TableRule in_scratch{
    &copied, [](LaunchPlan& plan, TableSlot& slot) { return plan.reserve_scratch(slot, slot.table->bytes()); }};

/// Three tables of floats, in teams that have 1,000 bytes of scratch and lose one of them to each thread.
class Planning : public testing::Test, public AnyLaunch {
 protected:
  Planning() : AnyLaunch(name, {32, 256, true, false, 4096}, 0, 3, {records, records + 1, records + 2}) {
    for (int i = 0; i < 3; ++i) {
      records[i].label = "table " + std::to_string(i);
      records[i].columns = 5 + 50 * i;
      records[i].value_bytes = 4;
    }
  }

  TeamLimits limits(const TeamShape& shape) const override {
    const int threads = shape.team_size > 0 ? shape.team_size : 64;
    return {threads, 1000 - threads, kernel_scratch};
  }

  static inline const std::string name = "step";
  static inline TableRecord records[3];
  std::int64_t kernel_scratch = 0;
  const TableRule none[3] = {unmoved, unmoved, unmoved};
  const TableRule two[3] = {in_scratch, unmoved, in_scratch};
  const TableRule all[3] = {in_scratch, in_scratch, in_scratch};
};

TEST_F(Planning, GivesEachTableItsOwnAlignedOffset) {
  const LaunchPlan plan = plan_launch(*this, {&copied, two}, {128, 2});
  EXPECT_EQ(plan.unsupported, "");
  EXPECT_EQ(plan.tables[0].offset, 0);
  EXPECT_EQ(plan.tables[2].offset, 32);
  EXPECT_EQ(plan.scratch_bytes, 32 + 432);
  EXPECT_EQ(plan.team.team_size, 128);
  EXPECT_EQ(plan.count_like(plan.tables[0]), 2);
}

TEST_F(Planning, NamesTheTableThatPassesTheLimit) {
  kernel_scratch = 300;
  EXPECT_EQ(plan_launch(*this, {&copied, all}, {}).unsupported,
            "table \"table 2\" needs 988 bytes of team scratch; the limit is 936");
  EXPECT_THROW(plan_and_run(*this, {&copied, all}, {}), UnsupportedLaunch);
}

TEST_F(Planning, ListsOnlyTheShapesThatFitAndEachKernelOnce) {
  kernel_scratch = 100;  // Teams of 256 then lack scratch, and those of 512 pass the launch's bounds.
  const PlacedKernel kernels[] = {
      {&in_place, none}, {&copied, all, nullptr, true, true}, {&same_as_global, none}, {&copied, two, "never"}};
  std::vector<std::string> listed;
  for (const CheckedCandidate& candidate : list_candidates(*this, {kernels, 4}))
    listed.push_back(to_string(candidate) + ": " + candidate.support.reason);
  EXPECT_THAT(listed, ElementsAre("global: ", "scratch: ", "scratch team_size=128 items_per_thread=2: ",
                                  HasSubstr("texture: it is global"), "scratch: never"));
}

}  // namespace
}  // namespace perch::detail
