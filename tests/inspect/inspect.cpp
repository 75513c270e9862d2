#include "run/run_case.hpp"

#include <gmock/gmock.h>

#include <cstdlib>
#include <optional>

#include "inspect/findings.hpp"
#include "inspect/listing.hpp"
#include "run/fakes.hpp"
#include "support.hpp"

namespace perch::app {
namespace {

using engine::Access;
using engine::CaseInspection;

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

/// Says that the nth launch is the kernel "kn", and that the third has local memory.
struct NamingQueue : test::FakeQueue {
  int launches = 0;
  bool has_names = true;
  std::vector<engine::KernelInfo> kernels_of(const Launch& launch) override {
    launch();
    ++launches;
    return {{has_names ? "k" + std::to_string(launches) : "", 20, launches == 3 ? 256 : 0, 0, 128, 1.0}};
  }
};

struct NamingDevice : test::FakeDevice {
  NamingQueue naming;
  Queue& queue(int) override { return naming; }
};

class Inspect : public testing::Test {
 protected:
  void SetUp() override {
    device.host = false;
    for (const char* name : {"PERCH_CUOBJDUMP", "PATH"}) {
      const char* value = std::getenv(name);
      saved.emplace_back(name, value != nullptr ? std::optional<std::string>(value) : std::nullopt);
    }
  }

  void TearDown() override {
    for (const auto& [name, value] : saved) value ? setenv(name, value->c_str(), 1) : unsetenv(name);
  }

  void install_cuobjdump(const std::string& name, const std::string& script) {
    const auto program = folder.write(name, "#!/bin/sh\n" + script);
    std::filesystem::permissions(program, std::filesystem::perms::owner_all);
    setenv("PERCH_CUOBJDUMP", program.c_str(), 1);
  }

  /// A script that notes its arguments and lists k1 and k2, which are alike, and k3.
  std::string working_script() const {
    const std::vector<std::string> wide{"LDG.E.128 R4, [R2.64]", "EXIT"};
    return "echo \"$@\" >> '" + (folder / "calls").string() + "'\nprintf '%s' '" + test::sass_listing("k1", wide) +
           test::sass_listing("k2", wide) + test::sass_listing("k3", {"LDG.E.U8 R4, [R2.64]", "LDC R1, c[0x3][R4]"}) +
           "'";
  }

  CaseInspection inspect(bool with_listing = false, std::int64_t units = 1000) {
    test::Toy<std::int32_t> toy;
    toy.units = units;
    RunContext context{device, ranks, device.describe()};
    return inspect_case(plan_case(test::toy_case(), test::ToyProblem<std::int32_t>(toy), false), context, with_listing);
  }

  test::TempDir folder;
  NamingDevice device;
  Ranks ranks;
  std::vector<std::pair<const char*, std::optional<std::string>>> saved;
};

TEST_F(Inspect, ReadsAllKernelsInOneCallWithoutAShell) {
  install_cuobjdump("a $b; c", working_script());
  const CaseInspection inspection = inspect();
  EXPECT_EQ(test::read_file(folder / "calls"),
            "-sass -fun k1,k2,k3 " + std::filesystem::read_symlink("/proc/self/exe").string() + "\n");
  EXPECT_EQ(inspection.missing, "");
  ASSERT_EQ(inspection.variants.size(), 5U);
  EXPECT_EQ(indexed_count_of(inspection.variants[2].kernels.at(0).code.accesses, Access::constant_load), 1);
  EXPECT_EQ(inspection.variants[2].kernels.at(0).code.listing, "");
  EXPECT_EQ(inspection.variants[3].same_as, "global");
  EXPECT_EQ(inspection.variants[4].status, Status::skipped);
  EXPECT_THAT(inspection.findings,
              ElementsAre("global and scratch are the same machine code.",
                          HasSubstr("In constant, the table was copied to local memory (256 bytes"),
                          HasSubstr("computed index"), HasSubstr("narrow, 8 bits")));
}

TEST_F(Inspect, FindsCuobjdumpOnThePathAndKeepsListings) {
  install_cuobjdump("cuobjdump", working_script());
  unsetenv("PERCH_CUOBJDUMP");
  setenv("PATH", folder.path().c_str(), 1);
  EXPECT_THAT(inspect(true).variants[0].kernels.at(0).code.listing, HasSubstr("LDG.E.128"));
}

TEST_F(Inspect, KeepsTheResourcesWhenCuobjdumpIsAbsentOrFails) {
  setenv("PERCH_CUOBJDUMP", (folder / "none").c_str(), 1);
  const CaseInspection inspection = inspect();
  EXPECT_THAT(inspection.missing, HasSubstr("none failed (No such file"));
  EXPECT_EQ(inspection.variants[0].kernels.at(0).info.registers, 20);
  EXPECT_THAT(inspection.findings, ElementsAre(HasSubstr("local memory")));

  install_cuobjdump("broken", "echo 'no nvdisasm' >&2; exit 4");
  EXPECT_THAT(inspect().missing, HasSubstr("exit code 4: no nvdisasm"));
  install_cuobjdump("silent", "");
  EXPECT_THAT(inspect().missing, HasSubstr("no SASS in this executable"));
}

TEST_F(Inspect, LoadsOnlyASliceOfAHugeProblem) {
  install_cuobjdump("silent", "");
  inspect(false, std::int64_t{1} << 40);
  EXPECT_LE(device.allocated, 32 << 20);
}

TEST_F(Inspect, SaysWhatACpuCannotShow) {
  device.host = true;
  const CaseInspection inspection = inspect();
  EXPECT_THAT(inspection.missing, HasSubstr("only for GPU kernels"));
  EXPECT_EQ(inspection.variants.size(), 5U);
  EXPECT_EQ(device.naming.launches, 0);
}

TEST(Findings, TellSpillsFromACopiedTable) {
  CaseInspection inspection;
  inspection.table_bytes = 1 << 20;
  inspection.variants = {
      {"global", {{"placement", "global"}}, Status::ok, "", "", {{{"a", 255, 16, 0, 128, 0.125}, {}}}},
      {"private",
       {{"placement", PlacementInfo{"private", {}, {}, ReadPath::local_memory}}},
       Status::ok,
       "",
       "",
       {{{"b", 32, 32, 0, 128, 1}, {}}}}};
  const auto findings = findings_of(inspection);
  EXPECT_THAT(findings, Contains(HasSubstr("In global, spilled registers")));
  EXPECT_THAT(findings, Contains(HasSubstr("In global, occupancy is under 25%")));
  EXPECT_THAT(findings, Contains(HasSubstr("In private, the table was copied")));
}

TEST_F(Inspect, KernelsWithoutNamesAreNotCalledTheSame) {
  install_cuobjdump("cuobjdump", working_script());
  device.naming.has_names = false;
  const CaseInspection inspection = inspect();
  EXPECT_THAT(inspection.missing, HasSubstr("CUDA 12.3"));
  EXPECT_THAT(inspection.findings, ElementsAre(HasSubstr("local memory")));
}

}  // namespace
}  // namespace perch::app
