#include "deck/schema.hpp"

#include <nlohmann/json.hpp>

#include "deck/fixture.hpp"

namespace perch::test {
namespace {

using Json = nlohmann::json;

Json toy_schema() { return Json::parse(app::deck_schema(toy_workloads())); }

TEST(DeckSchema, HoldsEveryKeyWithItsHelpAndChoices) {
  const Json schema = toy_schema();
  const Json& keys = schema.at("definitions").at("case").at("properties");
  for (const app::Workload* workload : toy_workloads()) {
    for (const app::Key& key : workload->keys()) {
      EXPECT_EQ(keys.at(key.name).at("description"), workload->name() + ": " + key.help);
      EXPECT_TRUE(schema.at("properties").contains(key.name));
    }
  }
  EXPECT_EQ(keys.at("workload").at("anyOf").at(0).at("enum"), Json::array({"look", "sum"}));
  EXPECT_EQ(keys.at("order").at("anyOf").at(0).at("maximum"), 20);
  EXPECT_THAT(keys.at("width").at("anyOf").at(0).at("enum"), testing::Contains(16));
  EXPECT_THAT(keys.at("placement").at("anyOf").at(0).at("enum"), testing::Contains("shared"));
  EXPECT_EQ(schema.at("additionalProperties"), false);
}

TEST(DeckSchema, EveryReferenceResolves) {
  const Json schema = toy_schema();
  const Json leaves = schema.flatten();
  int references = 0;
  for (const auto& leaf : leaves.items()) {
    if (Json::json_pointer(leaf.key()).back() != "$ref") continue;
    ++references;
    EXPECT_TRUE(schema.contains(Json::json_pointer(leaf.value().get<std::string>().substr(1)))) << leaf.value();
  }
  EXPECT_GT(references, 0);
}

}  // namespace
}  // namespace perch::test
