// docs/library.md: the shipped kernels. tests/library and tests/workloads run them.

#include <perch/kernels/accumulate/accumulate.hpp>
#include <perch/kernels/args/iterate.hpp>
#include <perch/kernels/byte_stream/sum_fragments.hpp>
#include <perch/kernels/lut/colours.hpp>
#include <perch/kernels/lut/lookup.hpp>

#include "documented/common.hpp"

namespace documented {

extern const Kokkos::View<std::uint8_t*> bytes;
extern const Kokkos::View<std::uint8_t**, Kokkos::LayoutRight> pixels;
extern const Kokkos::View<float*> floats;
extern const Kokkos::View<std::int64_t*> sums;
extern const perch::Table<std::uint8_t> curve;
extern const perch::Table<std::uint8_t, perch::PerItem> own_curves;
extern const perch::Table<float> constants;
extern const perch::Table<std::int32_t> weights;
extern const perch::ColourTable<std::uint8_t> colours;

RETURNS(void, perch::lookup(space, curve, bytes, bytes, perch::placement::Shuffle{}));
RETURNS(void, perch::lookup(space, own_curves, pixels, pixels, any_tuner, perch::LookupOptions{}));
RETURNS(perch::ColourTable<std::uint8_t>, perch::ColourTable<std::uint8_t>("colours", pixels));
RETURNS(void, perch::lookup_palette(space, colours, bytes, pixels, any_choice));
RETURNS(void, perch::lookup_palette(space, colours, bytes, pixels, any_choice, perch::LookupOptions{}));
RETURNS(void, perch::lookup_channels(space, colours, pixels, pixels, any_choice));
RETURNS(void, perch::lookup_channels(space, colours, pixels, pixels, any_choice, perch::LookupOptions{}));

RETURNS(void, perch::accumulate(space, floats, constants, any_tuner));
RETURNS(void, perch::accumulate(space, floats, constants, any_tuner, perch::AccumulateOptions{}));
RETURNS(void, perch::accumulate(space, floats, floats));
RETURNS(void, perch::accumulate(space, floats, floats, perch::AccumulateOptions{}));

RETURNS(void, perch::sum_fragments(space, perch::ByteStream<>(bytes), weights, 100, sums, any_tuner));
RETURNS(void, perch::sum_fragments(space, perch::ByteStream<>(bytes, perch::StreamRead::texture, 4), weights, 100, sums,
                                   any_tuner, 7));
static_assert(perch::StreamRead::global != perch::StreamRead::random_access);

RETURNS(void, perch::iterate(space, floats, constants, any_tuner));
RETURNS(void, perch::iterate(space, floats, constants, any_choice, perch::IterateOptions{}));
RETURNS(void, perch::iterate(space, floats, constants, perch::Passing::pointers));
RETURNS(void, perch::iterate(space, floats, constants, perch::Passing::scalars, perch::IterateOptions{}));

TEST(ShippedKernels, OptionsKeepTheOrderOfTheirFields) {
  const perch::LookupOptions lookup{perch::Bounds::unchecked, 2, 4};
  EXPECT_EQ(lookup.bounds, perch::Bounds::unchecked);
  EXPECT_EQ(lookup.rounds, 2);
  EXPECT_EQ(lookup.width, 4);
  EXPECT_FALSE(lookup.signed_entries);
  EXPECT_EQ(perch::LookupOptions{}.bounds, perch::Bounds::error);
  EXPECT_NE(perch::Bounds::clip, perch::Bounds::wrap);

  const perch::AccumulateOptions accumulate{perch::AccumulateStyle::in_place, 8};
  EXPECT_NE(accumulate.style, perch::AccumulateStyle::temporary);
  EXPECT_EQ(accumulate.width, 8);

  const perch::IterateOptions iterate{5, 3, true, false};
  EXPECT_EQ(iterate.launches, 5);
  EXPECT_EQ(iterate.steps, 3);
  EXPECT_TRUE(iterate.template_steps);
  EXPECT_FALSE(iterate.graph);
}

TEST(ShippedKernels, CountFragments) {
  EXPECT_EQ(perch::fragment_count(200, 100), 2);
  EXPECT_EQ(perch::fragment_count(200, 100, 1), 3);
}

}  // namespace documented
