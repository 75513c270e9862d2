// This program uses each header and name that the manual shows, in the way that it shows them, and nothing internal.
// A change that makes it necessary to edit these files breaks users' programs, and needs an entry in the changelog.

#include <gtest/gtest.h>

#include <Kokkos_Core.hpp>

#include <cstdlib>

int main(int argc, char** argv) {
  setenv("PERCH_CACHE", "off", 1);
  unsetenv("PERCH_PLACEMENT");
  testing::InitGoogleTest(&argc, argv);
  if (GTEST_FLAG_GET(list_tests)) return RUN_ALL_TESTS();
  const Kokkos::ScopeGuard kokkos;
  return RUN_ALL_TESTS();
}
