#include <perch/engine/contention.hpp>

#include <gtest/gtest.h>

#include "support.hpp"

namespace perch::engine {
namespace {

TEST(Contention, OnlyWaitingSinceTheStartCounts) {
  const test::TempDir threads;
  for (const char* thread : {"1", "2"}) std::filesystem::create_directory(threads / thread);
  threads.write("1/schedstat", "7 900000000000 3\n");
  const ContentionWatch watch(threads.path());
  threads.write("1/schedstat", "500000000000 900001000000 4\n");
  EXPECT_EQ(watch.lost_share(), 0);
  threads.write("2/schedstat", "7 900000000000 3\n");
  EXPECT_EQ(watch.lost_share(), 1);
}

TEST(Contention, NothingIsNoticedWithoutTheKernelsFiles) {
  const test::TempDir folder;
  EXPECT_EQ(ContentionWatch(folder / "missing").lost_share(), 0);
}

}  // namespace
}  // namespace perch::engine
