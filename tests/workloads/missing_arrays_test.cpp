#include "workloads/harness.hpp"

namespace perch::test {
namespace {

/// The key that a case with an output is refused for, or nothing.
std::string missing_key(const std::string& workload, const Settings& settings, bool has_seed = false) {
  Case deck_case = make_case(workload, settings);
  deck_case.output = "out.npy";
  deck_case.has_seed = has_seed;
  try {
    deck_case.workload->prepare(deck_case);
  } catch (const InputError& error) {
    const std::string message = error.what();
    const std::size_t start = message.find(' ') + 1;
    return message.substr(start, message.find(": this key is missing") - start);
  }
  return {};
}

TEST(MissingArrays, AnOutputIsNotMadeFromRandomNumbersUnasked) {
  const ArrayPtr three = doubles({3}, {0, 1, 2});
  const ArrayPtr expansion = array_of(DType::complex128, {1}, std::vector<double>{1, 0});
  const std::vector<std::tuple<const char*, Settings, const char*>> cases{
      {"lut", {{"indices", three}}, "table"},
      {"lut", {{"table", three}}, "indices"},
      {"accumulate", {{"array", three}}, "addend"},
      {"accumulate", {{"addend", three}}, "array"},
      {"byte_stream", {{"count", "a"}}, "input"},
      {"args", {{"input", three}}, "constants"},
      {"args", {{"constants", NumberLists{{1, 1, 1}, {1, 1}}}}, "input"},
      {"potential", {{"positions", three}, {"precision", "double"}}, "charges"},
      {"potential", {{"charges", three}, {"targets", three}}, "positions"},
      {"contraction", {{"shifts", three}}, "coefficients"},
      {"contraction", {{"coefficients", expansion}, {"order", 0}}, "shifts"}};
  for (const auto& [workload, settings, key] : cases) {
    EXPECT_EQ(missing_key(workload, settings), key);
    EXPECT_EQ(missing_key(workload, settings, true), "") << key;
  }
}

TEST(MissingArrays, AGeneratorOrItsKeysAskForThem) {
  const std::vector<std::pair<const char*, Settings>> cases{
      {"lut", {{"table", random_array(DType::uint8, {4})}}},
      {"accumulate", {{"array", random_array(DType::float32, {4})}}},
      {"args", {{"argument_bytes", 24}}},
      {"potential", {{"count", 5}}},
      {"potential", {{"positions", random_array(DType::float64, {2, 3})}}},
      {"contraction", {{"order", 2}}},
      {"contraction", {{"order", 2}, {"shifts", doubles({3}, {0, 1, 2})}}}};
  for (const auto& [workload, settings] : cases) EXPECT_EQ(missing_key(workload, settings), "") << workload;
}

}  // namespace
}  // namespace perch::test
