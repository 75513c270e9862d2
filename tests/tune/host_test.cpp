// The CPU's name keeps one machine's tuned choices from another's.

#include <gtest/gtest.h>

#include <sstream>

#include <perch/engine/host.hpp>

namespace perch::engine {
namespace {

std::string name_in(const std::string& cpuinfo) {
  std::istringstream text(cpuinfo);
  return cpu_name(text);
}

TEST(CpuName, ComesFromTheFirstCoreOnEachArchitecture) {
  EXPECT_EQ(name_in("processor\t: 0\ncpu family\t: 25\nmodel name\t: AMD EPYC\n\nmodel name\t: other\n"), "AMD EPYC");
  EXPECT_EQ(name_in("processor\t: 0\nCPU implementer\t: 0x41\nCPU architecture: 8\nCPU part\t: 0xd4f\n"),
            "Arm implementer 0x41 part 0xd4f");
  EXPECT_EQ(name_in("processor\t: 0\ncpu\t\t: POWER9\n"), "POWER9");
  EXPECT_EQ(name_in(""), "unknown CPU");
}

}  // namespace
}  // namespace perch::engine
