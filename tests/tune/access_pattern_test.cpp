#include <gmock/gmock.h>

#include <perch/core/access_pattern.hpp>

namespace perch::detail {
namespace {

/// One read of a warp, in which lane i takes entry `stride * i`; the lanes from `lanes` on are idle.
AccessPattern strided(std::int64_t entry_bytes, int stride, int lanes = 32) {
  AccessPattern pattern{"table", 1024, entry_bytes};
  pattern.lookups_per_item = 1;
  std::vector<std::int64_t> entries(32, -1);
  for (int lane = 0; lane < lanes; ++lane) entries[lane] = stride * lane;
  summarise_warp_reads(pattern, entries);
  return pattern;
}

TEST(AccessPattern, CountsEntriesLinesAndBankTurns) {
  using testing::ElementsAre;
  const auto figures = [](const AccessPattern& pattern) {
    return std::vector{pattern.entries_per_warp, pattern.lines_per_warp, pattern.bank_turns};
  };
  EXPECT_THAT(figures(strided(4, 0)), ElementsAre(1, 1, 1));
  EXPECT_THAT(figures(strided(4, 1)), ElementsAre(32, 1, 1));
  EXPECT_THAT(figures(strided(4, 32)), ElementsAre(32, 32, 32));
  EXPECT_THAT(figures(strided(4, 32, 5)), ElementsAre(5, 5, 5));
  EXPECT_THAT(figures(strided(1, 1)), ElementsAre(32, 1, 1));
  EXPECT_THAT(figures(strided(8, 1)), ElementsAre(32, 2, 2));
}

PlacementInfo read_by(ReadPath path) { return {"placement", {}, {}, path}; }

TEST(AccessPattern, RulesOutOnlyWhatCannotWin) {
  EXPECT_THAT(why_pruned(read_by(ReadPath::constant_cache), {strided(4, 1)}), testing::HasSubstr("32 serialised"));
  EXPECT_THAT(why_pruned(read_by(ReadPath::local_memory), {strided(4, 0)}), testing::HasSubstr("4096 bytes"));
  EXPECT_EQ(why_pruned(read_by(ReadPath::constant_cache), {strided(4, 0)}), "");
  EXPECT_EQ(why_pruned(read_by(ReadPath::scratch), {strided(4, 32)}), "");

  AccessPattern pinned = strided(4, 1);
  pinned.pinned = true;
  EXPECT_EQ(why_pruned(read_by(ReadPath::constant_cache), {pinned, strided(4, 0)}), "");
  EXPECT_EQ(why_pruned(read_by(ReadPath::local_memory), {AccessPattern{"on a CPU", 1024, 4}}), "");
}

}  // namespace
}  // namespace perch::detail
