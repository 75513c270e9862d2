// Each placement must be what its name says in the machine code, whatever the compiler made of it.
#include <gtest/gtest.h>

#include <algorithm>
#include <iostream>
#include <map>

#include <perch/engine/report/text.hpp>
#include "deck/deck.hpp"
#include "device_support.hpp"
#include "run/run_case.hpp"
#include "support.hpp"
#include "workloads/placements.hpp"
#include "workloads/workloads.hpp"

namespace perch::app {
namespace {

using engine::Access;
using engine::CaseInspection;

constexpr const char* lookup_deck = R"(
workload: lut
table: {generate: random, dtype: uint32, shape: [8]}
indices: {generate: random, dtype: uint16, shape: [65536]}
placement: all
width: 16
)";

/// For the placements that need a table with a generator.
constexpr const char* contraction_deck = R"(
workload: contraction
order: 5
count: 1024
precision: float
algorithm: direct
placement: [global, scratch_computed]
)";

CaseInspection inspected(const std::string& deck) {
  const test::TempDir folder;
  const Case deck_case = load_deck(folder.write("deck.yaml", deck), {}, all_workloads()).at(0);
  const Ranks ranks;
  RunContext context{test::device(), ranks, test::device().describe()};
  return inspect_case(plan_case(deck_case, *deck_case.workload->prepare(deck_case), false), context, false);
}

/// All the kernels of one placement, in its default team shape.
struct Usage {
  engine::AccessCounts accesses;
  std::int64_t local_bytes = 0;
  std::int64_t scratch_bytes = 0;

  int operator()(Access kind) const { return count_of(accesses, kind); }
  int indexed(Access kind) const { return indexed_count_of(accesses, kind); }
  int device_loads() const { return (*this)(Access::global_load) + (*this)(Access::read_only_load); }

  /// Loads as wide as an entry of the table.
  int words(Access kind) const {
    return count_where(accesses,
                       [kind](const engine::AccessCount& entry) { return entry.kind == kind && entry.bits == 32; });
  }
};

Usage usage_of(const CaseInspection& inspection, const std::string& placement) {
  Usage usage;
  for (const auto& variant : inspection.variants) {
    if (variant.options["placement"] != placement || !variant.options["team"].empty()) continue;
    for (const auto& [kernel, code] : variant.kernels) {
      usage.accesses.insert(usage.accesses.end(), code.accesses.begin(), code.accesses.end());
      usage.local_bytes = std::max(usage.local_bytes, kernel.local_bytes);
      usage.scratch_bytes = std::max(usage.scratch_bytes, kernel.scratch_bytes);
    }
  }
  EXPECT_FALSE(usage.accesses.empty()) << placement << " has no code";
  return usage;
}

/// Where a kernel reads its table from, other than global memory and registers: more than one if a lookup strays.
std::string table_memories(const Usage& usage) {
  std::string found;
  for (const auto& [name, loads] :
       {std::pair{"scratch", usage.words(Access::scratch_load)},  // Kokkos keeps a 64-bit index there.
        {"arguments", usage.indexed(Access::argument_load)},
        {"constant", usage.indexed(Access::constant_load)},
        {"texture", usage(Access::texture)},
        {"local", usage(Access::local_load)},
        {"shuffle", usage(Access::shuffle)},
        {"generic", usage(Access::generic_load)}}) {
    if (loads > 0) found.append(found.empty() ? "" : " ").append(name);
  }
  return found;
}

class MemoryKinds : public testing::Test {
 protected:
  static const CaseInspection& lookup() {
    static const CaseInspection inspection = inspected(lookup_deck);
    return inspection;
  }

  void SetUp() override { ASSERT_EQ(lookup().missing, ""); }
  void TearDown() override {
    if (HasFailure()) std::cout << inspection_text(lookup());
  }
};

TEST_F(MemoryKinds, EachPlacementReadsItsOwnMemoryAndNoOther) {
  const std::map<std::string, std::string> expected{{"global", ""},
                                                    {"random_access", ""},
                                                    {"scratch", "scratch"},
                                                    {"scratch_replicated", "scratch"},
                                                    {"by_value", "arguments"},
                                                    {"constant", "constant"},
                                                    {"texture", "texture"},
                                                    {"private", "local"},
                                                    {"registers", ""},
                                                    {"shuffle", "shuffle"}};
  for (const auto& placement : placement_axis().value_names()) {
    if (placement == "scratch_computed" || placement == "immediate") continue;
    ASSERT_EQ(expected.count(placement), 1U) << "say what memory " << placement << " must use";
    const Usage usage = usage_of(lookup(), placement);
    EXPECT_EQ(table_memories(usage), expected.at(placement)) << placement;
    EXPECT_EQ(usage.local_bytes > 0, placement == "private") << placement;
  }
}

TEST_F(MemoryKinds, RandomAccessAloneGoesThroughTheReadOnlyCache) {
  const Usage plain = usage_of(lookup(), "global");
  const Usage cached = usage_of(lookup(), "random_access");
  EXPECT_GT(plain.words(Access::global_load), cached.words(Access::global_load));
  EXPECT_GT(cached.words(Access::read_only_load), plain.words(Access::read_only_load));
}

TEST_F(MemoryKinds, ReplicatedScratchHoldsACopyPerBank) {
  EXPECT_GE(usage_of(lookup(), "scratch_replicated").scratch_bytes, 32 * 8 * 4);
}

TEST_F(MemoryKinds, RegistersLoadLessThanGlobal) {
  EXPECT_LT(usage_of(lookup(), "registers").device_loads(), usage_of(lookup(), "global").device_loads());
}

TEST_F(MemoryKinds, ComputedScratchIsFilledWithoutLoadingTheTable) {
  const CaseInspection inspection = inspected(contraction_deck);
  SCOPED_TRACE(inspection_text(inspection));
  const Usage plain = usage_of(inspection, "global");
  const Usage computed = usage_of(inspection, "scratch_computed");
  EXPECT_GT(computed(Access::scratch_store), plain(Access::scratch_store));
  EXPECT_LT(computed.device_loads(), plain.device_loads());
  EXPECT_EQ(computed.local_bytes, 0);
  EXPECT_EQ(plain.local_bytes, 0);
}

}  // namespace
}  // namespace perch::app
