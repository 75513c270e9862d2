#include "workloads/args/adapter.hpp"

#include <optional>

#include <perch/kernels/args/iterate.hpp>

#include "workloads/adapter_support.hpp"

namespace perch::app {
namespace {

enum class Unroll { at_run_time, by_template };
enum class Submission { stream, graph };

std::vector<float> padded_lists(const std::vector<std::vector<float>>& lists) {
  std::vector<float> values;
  for (std::vector<float> list : lists) {
    list.resize(3);
    values.insert(values.end(), list.begin(), list.end());
  }
  return values;
}

class ArgsAdapter : public Adapter {
  auto call(const IterateOptions& options, const Space& space, const Chunk& device) const {
    const DeviceSpan<float*> x(static_cast<float*>(device.output), device.units.count);
    return [this, space, x, options](auto& where) { iterate(space, x, constants_, where, options); };
  }

 public:
  explicit ArgsAdapter(const ArgsConfig& config)
      : constants_("constants", padded_lists(config.constants)), launches_(config.launches), steps_(config.steps) {}

  VariantSupport support(const Candidate& variant) const override {
    SupportBuilder builder(variant);
    try {
      if (const std::optional<Passing> plain = passing_of(variant)) {
        call(options_of(variant, 0), Space(), dry_chunk)(*plain);  // With no launches, it only checks.
        builder.same("placement",
                     PlacementInfo{plain == Passing::pointers ? placement::Global::name : placement::ByValue::name},
                     "only a struct can be placed");
      } else {
        builder.take_placement(dry_run(call(options_of(variant, 1), Space(), dry_chunk)));
      }
    } catch (const Error& error) {
      const std::string message = error.what();
      builder.skip(message.substr(message.find(": ") + 2));
    }
    return builder.result();
  }

  Launch bind(const Candidate& variant, Purpose purpose, Queue& queue, const Chunk& device) override {
    // A no-lookup twin would have no arguments either, which is what the empty-launch ceiling measures.
    if (purpose == Purpose::twin) return {};
    IterateOptions options = options_of(variant, purpose == Purpose::inspect ? 1 : launches_);
    options.graph &= purpose == Purpose::compute;
    const auto run = call(options, space_of(queue), device);
    if (const std::optional<Passing> plain = passing_of(variant)) return [run, passing = *plain] { run(passing); };
    return [run, choice = choice_of(variant)] { run(choice); };
  }

  AccessPattern watch(const Candidate& variant, Queue& queue, const Chunk& device) override {
    AccessPattern pattern = watched(call(options_of(variant, 1), space_of(queue), device));
    pattern.lookups *= launches_;
    return pattern;
  }

 private:
  IterateOptions options_of(const Candidate& variant, std::int64_t launches) const {
    return {launches, steps_, variant["unroll"].as<Unroll>() == Unroll::by_template,
            variant["launch"].as<Submission>() == Submission::graph};
  }

  /// Returns nullopt for `passing: struct`.
  static std::optional<Passing> passing_of(const Candidate& variant) {
    const ParameterValue& passing = variant["passing"];
    return passing.holds<int>() ? std::optional(passing.as<Passing>()) : std::nullopt;
  }

  Table<float> constants_;
  std::int64_t launches_;
  int steps_;
};

}  // namespace

std::vector<VariantAxis> args_axes() {
  return {
      placement_axis(),
      {"passing",
       "How the constants reach the kernel",
       {"struct", {"pointers", Passing::pointers}, {"scalars", Passing::scalars}}},
      {"unroll",
       "Whether `steps` is an argument or a template parameter",
       {{"runtime", Unroll::at_run_time}, {"template", Unroll::by_template}}},
      {"launch", "Plain launches, or a replayed graph", {{"stream", Submission::stream}, {"graph", Submission::graph}}},
      team_axis()};
}

std::unique_ptr<Adapter> args_adapter(const ArgsConfig& config) { return std::make_unique<ArgsAdapter>(config); }

}  // namespace perch::app
