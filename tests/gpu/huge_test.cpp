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
