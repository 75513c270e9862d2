#include <sys/resource.h>

#include <ctime>

#include "deck/fixture.hpp"
#include "deck/limits.hpp"

namespace perch::test {
namespace {

using namespace app;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

std::string repeated(const std::string& text, std::size_t times) {
  std::string whole;
  for (std::size_t i = 0; i < times; ++i) whole += text;
  return whole;
}

std::string numbers_up_to(int count) {
  std::string list = "[1";
  for (int i = 2; i <= count; ++i) list += "," + std::to_string(i);
  return list + "]";
}

TEST_F(DeckTest, DecksAsEditorsSaveThem) {
  const std::string windows = "# A comment\r\nWorkLoad: SUM\r\n\r\nsweep:\r\n  ORDER:\r\n    - 5  # five\r\n";
  std::string utf16 = "\xFF\xFE";
  for (const char letter : windows) utf16 += std::string{letter, '\0'};
  for (const std::string& text : Strings{windows, "\xEF\xBB\xBF" + windows, utf16, "---\n" + windows + "...\n",
                                         windows + "---\n", R"({"workload": "sum", "sweep": {"order": ["5"]}})",
                                         "workload:\tsum\n\t\n\t# note\nsweep: {order: [\n\t5]}\n"}) {
    EXPECT_THAT(names(text), ElementsAre("sum order=5"));
  }
}

TEST_F(DeckTest, ACarriageReturnAloneEndsALine) {
  const std::string mac = "# deck\rworkload: sum\r\rsweep:\r\n  order:\r    - 5\r";
  std::string little_endian = "\xFF\xFE";
  std::string big_endian = "\xFE\xFF";
  for (const char letter : mac) {
    little_endian += std::string{letter, '\0'};
    big_endian += std::string{'\0', letter};
  }
  for (const std::string& text : {mac, little_endian, big_endian}) EXPECT_THAT(names(text), ElementsAre("sum order=5"));
  EXPECT_THAT(error(mac + "count: many\r"), StartsWith("deck.yaml:7:8: count: "));
}

TEST_F(DeckTest, AnchorsAndMergeKeys) {
  const auto cases = load(
      "x-small: &small {workload: sum, order: 1, count: 10}\nx-exact: &exact {precision: double, count: 20}\n"
      "cases:\n- {Order: 2, <<: *small}\n- <<: [*exact, *small]");
  ASSERT_EQ(cases.size(), 2U);
  EXPECT_EQ(integer(cases[0], "order"), 2);
  EXPECT_EQ(integer(cases[0], "count"), 10);
  EXPECT_EQ(integer(cases[1], "order"), 1);
  EXPECT_EQ(integer(cases[1], "count"), 20);
  EXPECT_THAT(error("base: &a {order: 1}\nworkload: sum\n<<: *a"), HasSubstr("key that starts with x-"));
}

TEST_F(DeckTest, BadYamlNamesItsLine) {
  const std::vector<std::pair<std::string, std::string>> mistakes{
      {"order: 1\nORDER: 2", "3:1: ORDER: duplicate key; it is also at deck.yaml:2:1"},
      {"sweep: {order: [1], order: [2]}", "2:21: order: duplicate key"},
      {"sweep:\n\torder: [1]", "3:1: this line is indented with a tab"},
      {"cases:\n\t- order: 1", "3:1: this line is indented with a tab"},
      {"\torder: 1", "2:1: this line is indented with a tab"},
      {"measure:\n  budget: 1\n\tcache: cold", "4:1: this line is indented with a tab"},
      {"name: \"open\norder: 1", "3:9: a quotation mark is never closed"},
      {"order: [1, 2\ncount: 3", "2:8: not valid YAML: this bracket is never closed"},
      {"order: *nothing", "2:8: not valid YAML"},
      {"order: &a [*a]", "2:12: an alias cannot be used inside its own anchor"},
      {"<<: 5", "2:5: <<: expected a map to merge"},
      {"[a]: 5", "2:1: expected a key, found a list"},
      {"---\nworkload: look", "3:1: a deck is one YAML document"}};
  for (const auto& [lines, message] : mistakes) {
    EXPECT_THAT(error("workload: sum\n" + lines + "\n"), StartsWith("deck.yaml:" + message));
  }
}

TEST_F(DeckTest, FilesThatAreNoDecks) {
  for (const char* text : {"", "# only a comment\n", "- a\n- b\n", "hello"}) {
    EXPECT_THAT(error(text), AllOf(StartsWith("deck.yaml:"), HasSubstr("expected a deck")));
  }
  EXPECT_THAT(error(","), StartsWith("deck.yaml:1:1: "));
  EXPECT_THAT(error(std::string("\x93NUMPY\1\0", 8)), HasSubstr("not a text file"));
  for (const auto& path : {dir / "missing.yaml", dir.path()}) {
    EXPECT_THAT(message_of<InputError>([&] { load_deck(path, {}, toy_workloads()); }),
                StartsWith(path.string() + ": cannot read the deck: "));
  }
}

TEST_F(DeckTest, ANewerFormatIsRefused) {
  EXPECT_THAT(names("format: 1\nworkload: sum"), ElementsAre("sum"));
  EXPECT_EQ(error("format: 2\nnovelty: 1"), "deck.yaml:1:9: format: this Perch reads decks of format 1, not 2");
}

TEST_F(DeckTest, TheLargestSweepLoads) {
  EXPECT_EQ(load("workload: sum\nsweep: {count: " + numbers_up_to(64) + ", seed: " + numbers_up_to(64) + "}").size(),
            deck_limits::cases);
}

TEST_F(DeckTest, DecksPastALimitAreRefusedCheaply) {
  std::string laughs = "x-0: &a0 [ha, ha]\n";
  std::string tower = "x-0: &a0 [1]\n";
  std::string wide;
  for (int i = 1; i < 40; ++i) {
    const std::string anchor = "x-" + std::to_string(i) + ": &a" + std::to_string(i);
    const std::string alias = "*a" + std::to_string(i - 1);
    laughs.append(anchor).append(" [").append(repeated(alias + ",", 9)).append(alias).append("]\n");
    tower.append(anchor).append(" [").append(alias).append("]\n");
  }
  for (int i = 0; i < 10'000; ++i) wide += "k" + std::to_string(i) + ": 1\n";
  const std::string many = numbers_up_to(4000);

  const std::vector<std::pair<std::string, std::string>> decks{
      {repeated("# padding\n", 30'000), "limit of 256 KiB"},
      {laughs, "aliases expand past the limit of 2 MiB"},
      {tower, "limit of 16 levels"},
      {"order: " + std::string(deck_limits::file_bytes - 100, '['), "limit of 16 levels"},
      {wide, "limit of 64 keys"},
      {"name: " + std::string(5000, 'a'), "the limit is 4096"},
      {"sweep: {count: " + many + ", seed: " + many + "}", "limit of 4096 cases"},
      {"sweep: {count: " + many + "}\ncases: [{}, {}]", "limit of 4096 cases"},
      {"sweep: {count: " + many + "}\nconstants: [" + many + "]", "sweeps expand past the limit of 2 MiB"}};
  for (const auto& [text, cause] : decks) {
    [[maybe_unused]] const std::clock_t start = std::clock();
    EXPECT_THAT(error("workload: sum\n" + text), AllOf(StartsWith("deck.yaml:"), HasSubstr(cause)));
#if defined(__OPTIMIZE__) && !defined(__SANITIZE_ADDRESS__)
    EXPECT_LT(std::clock() - start, CLOCKS_PER_SEC) << cause;
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    EXPECT_LT(usage.ru_maxrss, 200'000'000 / 1024) << cause;
#endif
  }
}

}  // namespace
}  // namespace perch::test
