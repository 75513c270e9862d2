#pragma once

#include <perch/kernels/byte_stream/sum_fragments.hpp>

#include "library/support.hpp"

namespace perch::test {

/// Sums streams that start on either side of the boundaries of a word, a GPU's pack and a CPU's pack.
inline void expect_sums_at_any_alignment(StreamRead read, int width) {
  const auto bytes = tabulate<std::uint8_t>(5000, [](std::int64_t i) { return i * i >> 3; });
  const auto on_device = to_device(bytes);
  const Table<int> weights("weights", tabulate<int>(256, [](std::int64_t i) { return i - 100; }));
  for (const int first : {0, 1, 3, 4, 7, 15, 16, 65, 127, 128}) {
    std::vector<std::int64_t> expected(5);
    for (int i = first; i < 5000; ++i) expected[(i - first) / 1001] += bytes[i] - 100;
    const Kokkos::View<std::int64_t*> sums("sums", 5);
    const ByteStream<> stream(Kokkos::subview(on_device, std::make_pair(first, 5000)), read, width);
    sum_fragments(Space(), stream, weights, 1001, sums, placement::Scratch{});
    EXPECT_EQ(to_host(sums), expected) << "from byte " << first << ", width " << width;
  }
}

}  // namespace perch::test
