#include <thread>

#include "gpu/constant_kernel.hpp"

namespace perch::test {
namespace {

constexpr int items = 4096;

void sum_here(const Space& space, const Table<int>& table, const SlowSum& kernel) {
  parallel_for("sum", detail::Range<Space>(space, 0, kernel.out.size()), table, placement::Constant{}, kernel);
}

SlowSum fresh_kernel() {
  SlowSum kernel{Kokkos::View<int*>("out", items)};
  Kokkos::fence();
  return kernel;
}

TEST(Constant, TwoTranslationUnitsKeepTheirTables) {
  const Table<int> ones("ones", std::vector<int>(100, 1));
  const Table<int> twos("twos", std::vector<int>(100, 2));
  const SlowSum a = fresh_kernel();
  const SlowSum b = fresh_kernel();
  for (int round = 0; round < 10; ++round) {
    sum_here(Space(), ones, a);
    sum_in_other_unit(Space(), twos, b);
    sum_in_other_unit(Space(), ones, a);
    sum_here(Space(), twos, b);
  }
  EXPECT_THAT(to_host(a.out), testing::Each(2000));
  EXPECT_THAT(to_host(b.out), testing::Each(4000));
}

// The large tables do not fit together, so each launch evicts one that another stream is reading.
TEST(Constant, StreamsAndThreadsKeepTheirTables) {
  for (const int size : {1000, 5000}) {
    const std::vector<Space> spaces{Space(), detail::new_instance<Space>(), detail::new_instance<Space>()};
    std::vector<Table<int>> tables;
    std::vector<SlowSum> kernels;
    for (int s = 0; s < 3; ++s) {
      tables.emplace_back("values", std::vector<int>(size, s + 1));
      kernels.push_back(fresh_kernel());
    }
    std::vector<std::thread> threads;
    threads.reserve(3);
    for (int s = 0; s < 3; ++s) {
      threads.emplace_back([&, s] {
        for (int round = 0; round < 50; ++round) sum_here(spaces[s], tables[s], kernels[s]);
      });
    }
    for (std::thread& thread : threads) thread.join();
    Kokkos::fence();
    for (int s = 0; s < 3; ++s) EXPECT_THAT(to_host(kernels[s].out), testing::Each(50 * size * (s + 1))) << size;
  }
}

// The first two have one offset, and the third takes all of the bank.
TEST(Constant, TablesAtFixedOffsetsEvictAndAreEvicted) {
  const auto fixed = [](int value) {
    std::array<int, 100> values{};
    values.fill(value);
    return make_table("fixed", values);
  };
  const auto ones = fixed(1);
  const auto twos = fixed(2);
  const Table<int> threes("threes", std::vector<int>(PERCH_CONSTANT_BYTES / 4, 3));
  const Space other = detail::new_instance<Space>();
  const SlowSum a = fresh_kernel();
  const SlowSum b = fresh_kernel();
  const SlowSum c = fresh_kernel();
  for (int round = 0; round < 10; ++round) {
    parallel_for("sum", items, ones, placement::Constant{}, a);
    sum_here(other, threes, c);
    parallel_for("sum", items, ones, placement::Constant{}, a);
    parallel_for("sum", items, twos, placement::Constant{}, b);
    sum_here(other, threes, c);
  }
  Kokkos::fence();
  EXPECT_THAT(to_host(a.out), testing::Each(2000));
  EXPECT_THAT(to_host(b.out), testing::Each(2000));
  EXPECT_THAT(to_host(c.out), testing::Each(20 * 3 * (PERCH_CONSTANT_BYTES / 4)));
}

#ifdef KOKKOS_ENABLE_CUDA
TEST(Constant, IsRefusedOnAnyGpuButTheDefault) {
  const Table<int> table("ones", std::vector<int>(100, 1));
  const auto reason_on = [&](int device) {
    detail::LaunchPlan plan;
    plan.device = device;
    plan.tables[0] = {&detail::Internals::of(table), nullptr, 0, nullptr};
    return placement::Constant::reserve<detail::TableUse<Space, Table<int>, 1, false>>(plan, plan.tables[0]);
  };
  EXPECT_EQ(reason_on(Space().cuda_device()), "");
  EXPECT_THAT(reason_on(Space().cuda_device() + 1), HasSubstr("default instance"));
}
#endif

}  // namespace
}  // namespace perch::test
