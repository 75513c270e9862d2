// This unit alone leaves its launches to Kokkos, as all do in a build with PERCH_KOKKOS_LAUNCH.
#ifndef PERCH_KOKKOS_LAUNCH
#define PERCH_KOKKOS_LAUNCH
#endif

#include "library/support.hpp"

namespace perch::test {
namespace {

struct Reverse {
  using placements = Placements<placement::Global, placement::Scratch, placement::ByValue>;
  Kokkos::View<int*> out;

  template <class Values>
  KOKKOS_FUNCTION void operator()(int i, const Values& values) const {
    out(i) = values(values.size() - 1 - i % values.size());
  }
};

TEST(KokkosLaunch, GivesTheSameResultsWithinKokkossScratch) {
  const Table<int> table("digits", std::vector<int>{1, 2, 3});
  for (const char* name : {"global", "scratch", "by_value"}) {
    const Reverse kernel{Kokkos::View<int*>("out", 4)};
    parallel_for("reverse", 4, table, Choice(name), kernel);
    EXPECT_THAT(to_host(kernel.out), testing::ElementsAre(3, 2, 1, 3)) << name;
  }
#if KOKKOS_VERSION < 50200
  EXPECT_FALSE(support(4, Table<int>("large", std::vector<int>(16 * 1024)), Choice("scratch"), Reverse{}));
#endif
}

}  // namespace
}  // namespace perch::test
