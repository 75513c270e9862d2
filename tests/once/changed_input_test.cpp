#include <gmock/gmock.h>

#include <chrono>
#include <fstream>

#include "arrays/open.hpp"
#include "run/fakes.hpp"
#include "run/run_case.hpp"
#include "support.hpp"

namespace perch::app {
namespace {

TEST(ChangedInput, IsAnErrorAndLeavesTheOldOutput) {
  const test::TempDir dir;
  test::ToyProblem<std::int32_t> problem;
  const std::filesystem::path input = dir.write("in.bin", std::string(4 * problem.shape.units, '\0'));
  std::filesystem::last_write_time(input, std::filesystem::last_write_time(input) - std::chrono::hours(1));
  problem.shape.inputs = {open_array({input, DType::int32})};
  Case deck_case = test::toy_case();
  deck_case.axes["placement"] = {AxisRequest::Mode::listed, {"global"}, {}};
  deck_case.output = dir.write("out.bin", "old");

  test::FakeDevice device;
  const Ranks alone;
  RunContext context{device, alone, device.describe(), 500};
  context.progress = [&](const std::string& /*what*/, double fraction) {
    if (fraction > 0.5) std::fstream(input, std::ios::in | std::ios::out).put(1);  // In place: the size stays.
  };
  EXPECT_THAT(test::message_of<SystemError>([&] { run_once(plan_case(deck_case, problem, true), context); }),
              testing::HasSubstr("in.bin: cannot read: it has changed since it was opened"));
  EXPECT_EQ(test::read_file(deck_case.output), "old");
}

}  // namespace
}  // namespace perch::app
