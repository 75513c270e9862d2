// The main function of the test programs that run kernels.

#include <gtest/gtest.h>

#include <cstdlib>

#include "device/start.hpp"
#include "device_support.hpp"

namespace {

std::unique_ptr<perch::app::Device> started;

class DeviceEnvironment : public testing::Environment {
  void SetUp() override { started = perch::app::start_device(); }
  void TearDown() override { started.reset(); }
};

}  // namespace

perch::app::Device& perch::test::device() { return *started; }

int main(int argc, char** argv) {
  setenv("PERCH_CACHE", "off", 1);
  unsetenv("PERCH_PLACEMENT");
  testing::InitGoogleTest(&argc, argv);
  testing::AddGlobalTestEnvironment(new DeviceEnvironment);
  return RUN_ALL_TESTS();
}
