#include <perch/kernels/byte_stream/sum_fragments.hpp>
#include <perch/kernels/lut/lookup.hpp>

#include "device_support.hpp"
#include "library/support.hpp"

namespace perch::test {
namespace {

constexpr std::int64_t huge_count = (std::int64_t{1} << 32) + 5;

struct Sawtooth {
  Kokkos::View<std::uint8_t*> bytes;
  KOKKOS_FUNCTION void operator()(std::int64_t i) const { bytes(i) = i % 251; }
};

std::int64_t sawtooth_sum(std::int64_t length) {
  const std::int64_t rest = length % 251;
  return length / 251 * (250 * 251 / 2) + rest * (rest - 1) / 2;
}

struct Mark {
  Kokkos::View<std::uint8_t*> bytes;

  template <class Ones>
  KOKKOS_FUNCTION void operator()(std::int64_t i, const Ones& ones) const {
    bytes(i) += ones(0);
  }
};

struct CountMarked {
  Kokkos::View<std::uint8_t*> bytes;
  KOKKOS_FUNCTION void operator()(std::int64_t i, std::int64_t& count) const {
    count += bytes(i) == (i < 3 ? 0 : 2) ? 1 : 0;
  }
};

TEST(Huge, ARangeRunsEachItemOnce) {
  if (device().free_bytes() < 2 * huge_count) GTEST_SKIP() << "needs 8 GiB of device memory";
  const Mark mark{Kokkos::View<std::uint8_t*>("bytes", huge_count)};
  const Table<std::uint8_t> ones("ones", std::vector<std::uint8_t>{1});
  parallel_for("mark", detail::Range<Space>(3, huge_count), ones, placement::Global{}, mark);
  parallel_for("mark", detail::Range<Space>(3, huge_count), ones, placement::ByValue{}, mark);
  std::int64_t right = 0;
  Kokkos::parallel_reduce("count", detail::Range<Space>(0, huge_count), CountMarked{mark.bytes}, right);
  EXPECT_EQ(right, huge_count);
}

TEST(Huge, LookupAndTexturesReachPast32Bits) {
  if (device().free_bytes() < 3 * huge_count) GTEST_SKIP() << "needs 12 GiB of device memory";
  const Kokkos::View<std::uint8_t*> bytes("bytes", huge_count);
  const Kokkos::View<std::uint8_t*> out("out", huge_count);
  Kokkos::parallel_for("sawtooth", detail::Range<Space>(0, huge_count), Sawtooth{bytes});
  const Table<std::uint8_t> next("next", tabulate<std::uint8_t>(256, [](std::int64_t i) { return i + 1; }));
  lookup(Space(), next, bytes, out, placement::Scratch{});

  const std::int64_t fragment = 3000000001;
  const std::vector<std::int64_t> expected{sawtooth_sum(fragment) + fragment,
                                           sawtooth_sum(huge_count) - sawtooth_sum(fragment) + huge_count - fragment};
  const Table<int> identity("identity", tabulate<int>(256, [](std::int64_t i) { return i; }));
  for (const StreamRead read : {StreamRead::global, StreamRead::texture}) {
    for (const int width : {1, 4, 16}) {
      const Kokkos::View<std::int64_t*> sums("sums", 2);
      sum_fragments(Space(), ByteStream<>(out, read, width), identity, fragment, sums, placement::Scratch{});
      EXPECT_EQ(to_host(sums), expected) << width;
    }
  }
}

}  // namespace
}  // namespace perch::test
