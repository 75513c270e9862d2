#include "workloads/harness.hpp"

#include <algorithm>
#include <stdexcept>

#include <perch/core/error.hpp>

#include "arrays/generate.hpp"
#include "device_support.hpp"
#include "run/chunk.hpp"
#include "run/variants.hpp"
#include "support.hpp"
#include "workloads/workloads.hpp"

namespace perch::test {

Case make_case(const std::string& workload, const Settings& settings) {
  Case deck_case;
  for (const Workload* each : all_workloads()) {
    if (each->name() == workload) deck_case.workload = each;
  }
  if (deck_case.workload == nullptr) throw std::logic_error("no workload " + workload);
  deck_case.name = deck_case.group = workload;
  Location where = deck_case.where = {"deck.yaml", 1};
  const std::vector<Key> keys = deck_case.workload->keys();
  for (const auto& setting : settings) {
    if (std::none_of(keys.begin(), keys.end(),
                     [&](const Key& key) { return key.name == setting.first.substr(0, setting.first.find('[')); })) {
      throw std::logic_error("no key " + setting.first);
    }
    ++where.line;
    deck_case.settings[setting.first] = {setting.second, where};
  }
  return deck_case;
}

ArrayPtr random_array(DType dtype, const Shape& shape, std::optional<double> low, std::optional<double> high) {
  GeneratorSpec spec;
  spec.dtype = dtype;
  spec.shape = shape;
  spec.seed = random_bits(element_count(shape), shape.size());
  spec.low = low;
  spec.high = high;
  return generate(spec);
}

ArrayPtr random_bytes_as(DType dtype, const Shape& shape, std::uint64_t seed) {
  std::vector<std::byte> bytes(element_count(shape) * size_of(dtype));
  const std::uint64_t mask = dtype == DType::boolean ? 1 : 0xFF;
  for (std::size_t i = 0; i < bytes.size(); ++i) bytes[i] = static_cast<std::byte>(random_bits(seed, i) & mask);
  return array_from_bytes(dtype, shape, std::move(bytes), "x.npy");
}

HostChunk::HostChunk(const std::string& workload, const Settings& settings, std::optional<Span> units) {
  const Case deck_case = make_case(workload, settings);
  problem_ = deck_case.workload->prepare(deck_case);
  const WorkLayout& layout = problem_->layout();
  chunk_.units = units.value_or(Span{0, layout.units});
  const Slice slice = problem_->slice(chunk_.units);
  for (std::size_t i = 0; i < layout.inputs.size(); ++i) {
    auto& bytes = inputs_.emplace_back(slice.inputs.at(i).count * size_of(layout.inputs[i]->dtype()));
    layout.inputs[i]->read(slice.inputs[i], bytes.data());
    chunk_.inputs.push_back(bytes.data());
  }
  problem_->check_inputs(chunk_);
}

Mismatch HostChunk::judge_bytes(void* output, std::size_t bytes) const {
  const std::int64_t needed = problem_->slice(chunk_.units).output.count * size_of(problem_->layout().output_dtype);
  if (static_cast<std::int64_t>(bytes) != needed) throw std::logic_error("the output has " + std::to_string(needed));
  Chunk chunk = chunk_;
  chunk.output = output;
  problem_->check_output(chunk);
  return problem_->verify(chunk, chunk.units);
}

std::string refusal(const std::string& workload, const Settings& settings, std::optional<Span> units) {
  return message_of<InputError>([&] { const HostChunk chunk(workload, settings, units); });
}

RunContext& run_context() {
  static const Ranks ranks;
  static RunContext context{device(), ranks, device().describe()};
  return context;
}

Case with_all_variants(Case deck_case, const Candidate& fixed) {
  for (const VariantAxis& axis : deck_case.workload->axes()) {
    const std::string value = fixed[axis.name].name();
    deck_case.axes[axis.name] = value.empty() ? AxisRequest{AxisRequest::Mode::all, axis.value_names(), deck_case.where}
                                              : AxisRequest{AxisRequest::Mode::listed, {value}, deck_case.where};
  }
  return deck_case;
}

testing::AssertionResult variants_verify(const Case& deck_case, std::optional<Span> units) {
  const auto problem = deck_case.workload->prepare(deck_case);
  const PlannedCase planned = plan_case(deck_case, *problem, false);
  const Span span = units.value_or(Span{0, problem->layout().units});
  LoadedChunk chunk(*problem, span, run_context());
  int verified = 0;
  for (const PlannedVariant& each : planned.variants) {
    const VariantResult& variant = each.description;
    if (variant.status != Status::ok) continue;
    const Launch launch = planned.adapter->bind(variant.options, Purpose::compute, chunk.queue(), chunk.device());
    chunk.reset_output();
    try {
      launch();
    } catch (const UnsupportedLaunch&) {
      if (variant.options["team"].empty()) throw;
      continue;  // Too many registers for so large a team.
    }
    chunk.fetch_output({span});
    problem->check_output(chunk.host());
    const Mismatch mismatch = problem->verify(chunk.host(), span);
    if (!mismatch.passed) {
      return testing::AssertionFailure() << variant.name << " is off by " << mismatch.error << ": " << mismatch.detail;
    }
    ++verified;
  }
  return verified > 0 ? testing::AssertionSuccess() : testing::AssertionFailure() << "no variant ran";
}

}  // namespace perch::test
