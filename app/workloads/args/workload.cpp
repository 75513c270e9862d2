#include "workloads/workloads.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "arrays/generate.hpp"
#include "workloads/args/adapter.hpp"
#include "workloads/args/reference.hpp"
#include "workloads/operand.hpp"
#include "workloads/search.hpp"

namespace perch::app {
namespace {

using ConstantLists = std::vector<std::vector<float>>;

constexpr std::int64_t list_bytes = 3 * sizeof(float);
constexpr std::int64_t max_argument_bytes = 32 << 10;
constexpr std::int64_t max_launches = 1 << 22;
constexpr std::int64_t max_steps = 1024;
constexpr std::int64_t max_updates = 1 << 26;
constexpr std::int64_t cheap_updates = 16'000'000;

/// With these constants x rises for millions of updates, so a missing one is detected. The further constants are
/// multiples of 2^-24, so their sum is exact in any order and the result can be checked to the last bit.
ConstantLists generated_constants(std::int64_t lists, std::uint64_t seed) {
  ConstantLists constants(lists, std::vector<float>(3));
  std::uint64_t counter = 0;
  for (auto& list : constants) {
    for (float& value : list) value = static_cast<float>(1 + random_bits(seed, counter++) % 256) * 0x1p-24F;
  }
  constants[0][0] = 1 - 0x1p-20F;
  constants[0][2] = 0x1p-4F;
  return constants;
}

ConstantLists given_constants(const Case& deck_case, const NumberLists& lists) {
  const auto error = [&](const std::string& cause) { return deck_case.error("constants", cause); };
  constexpr std::size_t max_lists = max_argument_bytes / list_bytes;
  if (lists.size() < 2 || lists.size() > max_lists) {
    throw error(fmt::format("needs 2 to {} lists, not {}", max_lists, lists.size()));
  }
  ConstantLists constants;
  for (const auto& list : lists) {
    const std::size_t c = constants.size();
    const std::size_t least = c == 0 ? 3 : c == 1 ? 2 : 1;
    if (list.size() < least || list.size() > 3) {
      throw error(fmt::format("c{} has length {}; c0 needs 3 numbers, c1 2 or 3, the others 1 to 3", c, list.size()));
    }
    for (std::size_t i = 0; i < list.size(); ++i) {
      if (std::abs(list[i]) <= std::numeric_limits<float>::max()) continue;
      throw error(fmt::format("c{}[{}] is {}, which is not a finite float", c, i, list[i]));
    }
    constants.emplace_back(list.begin(), list.end());
  }
  if (constants[0][2] == 0) throw error("c0[2] is a divisor, and is 0 as a float");
  return constants;
}

ArgsConfig args_config(const Case& deck_case) {
  refuse_both(deck_case, "argument_bytes", "constants");
  refuse_forgotten(deck_case, "constants", {"argument_bytes", "input"});
  ArgsConfig config;
  const auto* lists = deck_case.find<NumberLists>("constants");
  config.constants = lists != nullptr
                         ? given_constants(deck_case, *lists)
                         : generated_constants(deck_case.value_or<std::int64_t>("argument_bytes", 120) / list_bytes,
                                               seed_for_key(deck_case.seed, "constants"));
  config.launches = deck_case.value_or<std::int64_t>("launches", 65536);
  config.steps = static_cast<int>(deck_case.value_or<std::int64_t>("steps", 1));
  if (config.launches * config.steps > max_updates) {
    throw deck_case.error("steps", fmt::format("{} launches of {} steps pass the limit of {} steps in all",
                                               config.launches, config.steps, max_updates));
  }
  return config;
}

bool is_bounded(ArgsReference::Interval range) { return std::isfinite(range.low) && std::isfinite(range.high); }

/// How far `value` lies outside the range, relative to the nearer end. NaN for NaN.
double distance_outside(ArgsReference::Interval range, float value) {
  const double nearest = std::clamp(value, range.low, range.high);
  return std::abs(value - nearest) / std::max<double>(std::abs(nearest), std::numeric_limits<float>::min());
}

class ArgsProblem : public Problem {
 public:
  explicit ArgsProblem(const Case& deck_case)
      : config_(args_config(deck_case)),
        input_(given_or_random(deck_case, "input", DType::float32, {16384}, {"argument_bytes"}).as(DType::float32)),
        reference_(config_.constants, updates()) {
    if (!is_bounded(reference_.offset())) throw deck_case.error("constants", "c1[1]/c0[2] + s overflows a float");
    layout_.units = input_.size();
    layout_.inputs = {input_.array()};
    layout_.output_dtype = DType::float32;
    layout_.output_shape = input_.shape();
    layout_.in_place = true;
    layout_.table_bytes = static_cast<std::int64_t>(config_.constants.size()) * list_bytes;
    layout_.item_name = "launch";
    set_launches(config_.launches);
  }

  const WorkLayout& layout() const override { return layout_; }

  Parameters parameters() const override {
    return {{"argument_bytes", layout_.table_bytes},
            {"launches", config_.launches},
            {"steps", std::int64_t{config_.steps}},
            {"count", layout_.units}};
  }

  Slice slice(Span units) const override { return {{units}, units}; }

  void check_inputs(const Chunk& host) const override {
    const auto* input = static_cast<const float*>(host.inputs[0]);
    if (const auto bad = first_not_finite(input, host.units.count)) {
      throw input_.error_at(host.units.first + *bad, fmt::format("{}", input[*bad]), "it must be a finite float");
    }
  }

  void check_output(const Chunk& host) const override {
    const auto bad = first_not_finite(static_cast<const float*>(host.output), host.units.count);
    if (!bad) return;
    const float x = static_cast<const float*>(host.inputs[0])[*bad];
    if (is_bounded(reference_.result(x, true)) && is_bounded(reference_.result(x, false))) return;
    throw input_.error_at(host.units.first + *bad, fmt::format("{}", x),
                          fmt::format("it overflows a float within {} steps of c0[0] = {}: lower `launches` or "
                                      "change `constants`",
                                      updates(), config_.constants[0][0]));
  }

  Mismatch verify(const Chunk& host, Span sample) const override {
    for (std::int64_t unit = sample.first; unit < sample.end(); ++unit) {
      const float x = static_cast<const float*>(host.inputs[0])[unit - host.units.first];
      const float found = static_cast<const float*>(host.output)[unit - host.units.first];
      const auto expected = reference_.result(x, true);
      const double error = distance_outside(expected, found);
      if (error == 0 || distance_outside(reference_.result(x, false), found) == 0) continue;
      return {error, false,
              fmt::format("{} at {} became {}, not {}{}", x, position_in(input_.shape(), unit), found, expected.low,
                          expected.low == expected.high ? "" : fmt::format(" to {}", expected.high))};
    }
    return {};
  }

  Arithmetic arithmetic(const Candidate& /*variant*/) const override {
    return {2.0 * static_cast<double>(updates()) * static_cast<double>(layout_.units), false};
  }

  std::unique_ptr<Adapter> adapter() const override { return args_adapter(config_); }

  std::unique_ptr<Problem> with_launches(std::int64_t launches) const override {
    auto fewer = std::make_unique<ArgsProblem>(*this);
    fewer->set_launches(launches);
    return fewer;
  }

 private:
  std::int64_t updates() const { return config_.launches * config_.steps; }

  void set_launches(std::int64_t launches) {
    layout_.items = layout_.launches = config_.launches = launches;
    layout_.reference_units = std::max<std::int64_t>(1, cheap_updates / updates());
    reference_ = ArgsReference(config_.constants, updates());
  }

  ArgsConfig config_;
  Operand input_;
  ArgsReference reference_;
  WorkLayout layout_;
};

class ArgsWorkload : public Workload {
 public:
  std::string name() const override { return "args"; }
  std::string summary() const override { return "Launches a short kernel many times with run-time constants"; }

  std::vector<Key> keys() const override {
    return {{"input", KeyKind::array, "The floats x that every launch updates (default: 16,384 random)"},
            {"constants", KeyKind::lists,
             "Lists c0, c1, .. of 1 to 3 numbers; a step is x = x*c0[0] + c1[1]/c0[2] + the sum of all further lists"},
            integer_key("argument_bytes", "Generates the constants instead, 12 bytes a list (default: 120)",
                        2 * list_bytes, max_argument_bytes),
            integer_key("launches", "Launches in one pass (default: 65,536)", 1, max_launches),
            integer_key("steps", "Steps in one launch (default: 1)", 1, max_steps)};
  }

  std::vector<VariantAxis> axes() const override { return args_axes(); }

  std::unique_ptr<Problem> prepare(const Case& deck_case) const override {
    return std::make_unique<ArgsProblem>(deck_case);
  }
};

}  // namespace

const Workload& args_workload() {
  static const ArgsWorkload workload;
  return workload;
}

}  // namespace perch::app
