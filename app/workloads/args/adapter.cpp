#include "workloads/args/adapter.hpp"

#include <optional>

#include <perch/kernels/args/iterate.hpp>

#include "workloads/adapter_support.hpp"

namespace perch::app {
namespace {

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

  std::string preferred(const std::string& axis, const std::string& /*placement*/) const override {
    return axis == "passing" ? "struct" : axis == "unroll" ? "runtime" : "stream";
  }

  VariantSupport support(const Options& variant) const override {
    SupportBuilder builder(variant);
    try {
      if (const std::optional<Passing> plain = passing_of(variant)) {
        call(options_of(variant, 0), Space(), dry_chunk)(*plain);  // With no launches, it only checks.
        builder.same("placement", plain == Passing::pointers ? "global" : "by_value", "only a struct can be placed");
      } else {
        builder.placement(dry_run(call(options_of(variant, 1), Space(), dry_chunk)));
      }
    } catch (const Error& error) {
      const std::string message = error.what();
      builder.skip(message.substr(message.find(": ") + 2));
    }
    return builder.result();
  }

  Launch bind(const Options& variant, Purpose purpose, Queue& queue, const Chunk& device) override {
    // A twin would drop the arguments as well as the reads, and the empty launch already stands for that.
    if (purpose == Purpose::twin) return {};
    IterateOptions options = options_of(variant, purpose == Purpose::inspect ? 1 : launches_);
    options.graph &= purpose == Purpose::compute;
    const auto run = call(options, space_of(queue), device);
    if (const std::optional<Passing> plain = passing_of(variant)) return [run, passing = *plain] { run(passing); };
    return [run, choice = choice_of(variant)] { run(choice); };
  }

  AccessPattern watch(const Options& variant, Queue& queue, const Chunk& device) override {
    AccessPattern pattern = watched(call(options_of(variant, 1), space_of(queue), device));
    pattern.lookups *= launches_;
    return pattern;
  }

 private:
  IterateOptions options_of(const Options& variant, std::int64_t launches) const {
    return {launches, steps_, option(variant, "unroll") == "template", option(variant, "launch") == "graph"};
  }

  /// None for a struct.
  static std::optional<Passing> passing_of(const Options& variant) {
    const std::string passing = option(variant, "passing");
    if (passing == "struct") return {};
    return passing == "pointers" ? Passing::pointers : Passing::scalars;
  }

  Table<float> constants_;
  std::int64_t launches_;
  int steps_;
};

}  // namespace

std::unique_ptr<Adapter> args_adapter(const ArgsConfig& config) { return std::make_unique<ArgsAdapter>(config); }

}  // namespace perch::app
