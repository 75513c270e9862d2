#pragma once

#include <gmock/gmock.h>

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "arrays/memory.hpp"
#include "model/workload.hpp"
#include "run/context.hpp"

namespace perch::test {

using namespace app;
using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

using Settings = std::vector<std::pair<std::string, Value>>;

/// A case as "deck.yaml" would give it, with `workload` on line 1 and a setting on each line after it.
Case make_case(const std::string& workload, const Settings& settings);

/// The array "x.npy".
template <class T>
ArrayPtr array_of(DType dtype, const Shape& shape, const std::vector<T>& values) {
  return make_array(dtype, shape, values, "x.npy");
}

inline ArrayPtr doubles(const Shape& shape, const std::vector<double>& values) {
  return array_of(DType::float64, shape, values);
}

inline ArrayPtr integers(const Shape& shape, const std::vector<std::int64_t>& values) {
  return array_of(DType::int64, shape, values);
}

/// Generated values in [low, high), or in the generator's default range.
ArrayPtr random_array(DType dtype, const Shape& shape, std::optional<double> low = {}, std::optional<double> high = {});

/// Any bit patterns, NaNs and extremes among them.
ArrayPtr random_bytes_as(DType dtype, const Shape& shape, std::uint64_t seed = 1);

/// A problem's inputs in host memory, with an output that the test supplies in place of a kernel.
class HostChunk {
 public:
  HostChunk(const std::string& workload, const Settings& settings, std::optional<Span> units = {});

  const Problem& problem() const { return *problem_; }

  template <class T>
  const T* input(std::size_t index) const {
    return static_cast<const T*>(chunk_.inputs.at(index));
  }

  /// Runs check_output, then verify on every unit.
  template <class T>
  Mismatch judge(std::vector<T> output) const {
    return judge_bytes(output.data(), output.size() * sizeof(T));
  }

 private:
  Mismatch judge_bytes(void* output, std::size_t bytes) const;

  std::unique_ptr<Problem> problem_;
  std::vector<std::vector<std::byte>> inputs_;
  Chunk chunk_;
};

/// The message of the InputError from preparing the case or checking its data.
std::string refusal(const std::string& workload, const Settings& settings, std::optional<Span> units = {});

RunContext& run_context();

/// Asks for every value of every axis, but for the axes that `fixed` gives a value.
Case with_all_variants(Case deck_case, const Candidate& fixed = {});

/// Runs the case's distinct variants on the device, over a span or all units, and verifies every unit of each.
testing::AssertionResult variants_verify(const Case& deck_case, std::optional<Span> units = {});

inline testing::AssertionResult all_variants_verify(const std::string& workload, const Settings& settings,
                                                    const Candidate& fixed = {}, std::optional<Span> units = {}) {
  return variants_verify(with_all_variants(make_case(workload, settings), fixed), units);
}

}  // namespace perch::test
