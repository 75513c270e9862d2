#include "workloads/args/adapter.hpp"

#include <perch/kernels/args/iterate.hpp>

#include "workloads/adapter_support.hpp"

namespace perch::app {
namespace {

std::vector<float> padded_lists(const std::vector<std::vector<float>>& lists) {
  std::vector<float> values;
  for (std::vector<float> list : lists) {
    list.resize(detail::list_length);
    values.insert(values.end(), list.begin(), list.end());
  }
  return values;
}

class ArgsAdapter : public Adapter {
 public:
  explicit ArgsAdapter(const ArgsConfig& config)
      : constants_("constants", padded_lists(config.constants)), launches_(config.launches), steps_(config.steps) {}

  std::string preferred(const std::string& axis, const std::string& /*placement*/) const override {
    return axis == "passing" ? "struct" : axis == "unroll" ? "runtime" : "stream";
  }

  Support support(const Options& variant) const override {
    SupportBuilder builder(variant);
    const IterateOptions options = options_of(variant);
    const std::string passing = option(variant, "passing");
    if (const char* refusal = detail::steps_refusal(options)) builder.skip(refusal);
    if (passing == "struct") {
      builder.placement(detail::with_steps(options, [&](auto steps) {
        return perch::support(1, constants_, choice_of(variant), detail::StructArguments<decltype(steps)::value>{});
      }));
    } else {
      builder.skip(detail::plain_refusal(constants_.size() / detail::list_length, options));
      builder.same("placement", passing == "pointers" ? "global" : "by_value", "only a struct can be placed");
    }
    return builder.result();
  }

  Launch bind(const Options& variant, Purpose purpose, Queue& queue, const Chunk& /*host*/,
              const Chunk& device) override {
    IterateOptions options = options_of(variant);
    if (purpose == Purpose::inspect) options = {1, options.steps, options.template_steps, false};
    const DeviceSpan<float*> x(static_cast<float*>(device.output), device.units.count);
    const auto run = [this, x, options, space = space_of(queue)](const auto& where) {
      iterate(space, x, constants_, where, options);
    };
    // A twin would drop the arguments as well as the reads, and the empty launch already stands for that.
    if (purpose == Purpose::twin) return {};
    const std::string passing = option(variant, "passing");
    if (passing == "struct") return [run, choice = choice_of(variant)] { run(choice); };
    return [run, plain = passing == "pointers" ? Passing::pointers : Passing::scalars] { run(plain); };
  }

 private:
  IterateOptions options_of(const Options& variant) const {
    return {launches_, steps_, option(variant, "unroll") == "template", option(variant, "launch") == "graph"};
  }

  Table<float> constants_;
  std::int64_t launches_;
  int steps_;
};

}  // namespace

std::unique_ptr<Adapter> args_adapter(const ArgsConfig& config) { return std::make_unique<ArgsAdapter>(config); }

}  // namespace perch::app
