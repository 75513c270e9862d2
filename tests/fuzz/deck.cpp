// Any bytes are either refused as bad input, or cases whose generated and inline arrays can be read.
#include "deck/deck.hpp"

#include <algorithm>

#include "input.hpp"

namespace {

using namespace perch::app;

/// Has a key of every kind. The real workloads would bring their kernels, and so Kokkos.
class EveryKind : public Workload {
 public:
  std::string name() const override { return "lut"; }
  std::string summary() const override { return "A key of every kind."; }
  std::vector<Key> keys() const override {
    return {{"rounds", KeyKind::integer, ""}, {"bounds", KeyKind::choice, "", {"error", "clip", "wrap"}},
            {"count", KeyKind::text, ""},     {"table", KeyKind::array, ""},
            {"indices", KeyKind::array, ""},  {"input", KeyKind::bytes, ""},
            {"constants", KeyKind::lists, ""}};
  }
  std::vector<VariantAxis> axes() const override {
    return {{"placement", "", {"global", "scratch", "constant"}, {{"shared", "scratch"}}},
            {"width", "", {"1", "4", "16"}}};
  }
  std::unique_ptr<Problem> prepare(const Case& /*deck_case*/) const override { return nullptr; }
};

void read_the_end(const Array& array) {
  const std::int64_t count = std::min<std::int64_t>(array.size(), 4);
  std::vector<std::byte> bytes(count * size_of(array.dtype()));
  array.read({array.size() - count, count}, bytes.data());
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  // Without these, the paths in a deck stay in its own folder.
  std::vector<std::uint8_t> deck(data, data + size);
  std::replace_if(
      deck.begin(), deck.end(), [](std::uint8_t c) { return c == '/' || c == '~' || c == '\\'; }, '_');
  static const EveryKind workload;
  try {
    for (const Case& deck_case : load_deck(perch::fuzz::input_file("deck.yaml", deck.data(), size), {}, {&workload})) {
      for (const auto& [key, setting] : deck_case.settings) {
        if (const auto* array = std::get_if<ArrayPtr>(&setting.value)) read_the_end(**array);
      }
    }
  } catch (const InputError&) {
    return 0;
  }
  return 0;
}
