#pragma once

#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "deck/deck.hpp"
#include "support.hpp"

namespace perch::test {

/// A workload with keys and nothing to compute.
class KeysOnly : public app::Workload {
 public:
  KeysOnly(std::string name, std::vector<app::Key> keys) : name_(std::move(name)), keys_(std::move(keys)) {}

  std::string name() const override { return name_; }
  std::string summary() const override { return "A toy"; }
  std::vector<app::Key> keys() const override { return keys_; }
  std::vector<app::VariantAxis> axes() const override {
    return {{"placement", "Where", {"global", "random_access", "scratch"}, {{"shared", "scratch"}}},
            {"width", "Bytes", {"4", "16"}}};
  }
  std::unique_ptr<app::Problem> prepare(const app::Case& /*deck_case*/) const override { return nullptr; }

 private:
  std::string name_;
  std::vector<app::Key> keys_;
};

inline const app::Workloads& toy_workloads() {
  using app::KeyKind;
  static const KeysOnly look("look", {{"table", KeyKind::array, "The table"},
                                      {"indices", KeyKind::array, "The indices"},
                                      {"input", KeyKind::bytes, "Any file"},
                                      {"letters", KeyKind::text, "Some letters"}});
  static const KeysOnly sum("sum", {{"order", KeyKind::integer, "The order", {}, {}, 0, 20},
                                    {"count", KeyKind::integer, "How many"},
                                    {"precision", KeyKind::choice, "The type", {"float", "double"}},
                                    {"constants", KeyKind::lists, "Short lists"}});
  static const app::Workloads workloads{&look, &sum};
  return workloads;
}

class DeckTest : public testing::Test {
 protected:
  using Strings = std::vector<std::string>;

  std::vector<app::Case> load(const std::string& text, const Strings& overrides = {}) const {
    return app::load_deck(dir.write("deck.yaml", text), overrides, toy_workloads());
  }

  app::Case load_one(const std::string& text, const Strings& overrides = {}) const {
    const auto cases = load(text, overrides);
    EXPECT_EQ(cases.size(), 1U);
    return cases.at(0);
  }

  Strings names(const std::string& text, const Strings& overrides = {}) const {
    Strings found;
    for (const auto& deck_case : load(text, overrides)) found.push_back(deck_case.name);
    return found;
  }

  /// The message, with paths relative to the deck's folder.
  std::string error(const std::string& text, const Strings& overrides = {}) const {
    std::string message = message_of<app::InputError>([&] { load(text, overrides); });
    const std::string folder = dir.path().string() + "/";
    for (auto at = message.find(folder); at != std::string::npos; at = message.find(folder)) {
      message.erase(at, folder.size());
    }
    return message;
  }

  static const app::Array& array(const app::Case& deck_case, const std::string& key) {
    return *std::get<app::ArrayPtr>(deck_case.settings.at(key).value);
  }

  static std::int64_t integer(const app::Case& deck_case, const std::string& key) {
    return deck_case.value_or<std::int64_t>(key, -1);
  }

  TempDir dir;
};

}  // namespace perch::test
