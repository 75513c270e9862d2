#include "workloads/byte_stream/adapter.hpp"

#include <algorithm>

#include <perch/kernels/byte_stream/sum_fragments.hpp>

#include "workloads/adapter_support.hpp"

namespace perch::app {
namespace {

const ParameterValue global_read{"global", StreamRead::global};

template <class Weight>
class ByteStreamAdapter : public Adapter {
  auto call(const Candidate& variant, const Space& space, const Chunk& device) const {
    const std::int64_t skip = device.units.first % fragment_;
    const DeviceSpan<std::int64_t*> sums(static_cast<std::int64_t*>(device.output),
                                         fragment_count(device.units.count, fragment_, skip));
    return [this, space, sums, skip, stream = stream_of(variant, device.inputs[0], device.units.count)](auto& where) {
      sum_fragments(space, stream, weights_, fragment_, sums, where, skip);
    };
  }

 public:
  explicit ByteStreamAdapter(const ByteStreamConfig& config)
      : weights_("weights", std::vector<Weight>(config.weights.begin(), config.weights.end())),
        fragment_(config.fragment) {}

  VariantSupport support(const Candidate& variant) const override {
    SupportBuilder builder(variant);
    // A texture cannot be bound to the dry chunk, and the read path does not affect which placements are supported.
    builder.take_placement(dry_run(call(variant.with("read", global_read), Space(), dry_chunk)));
    if (stream_of(variant, nullptr, 0).read() == StreamRead::global) {
      builder.same("read", global_read, "this backend has one path to memory");
    }
    if (on_cpu) builder.same("width", 16, cpu_width_reason);
    return builder.result();
  }

  Launch bind(const Candidate& variant, Purpose purpose, Queue& queue, const Chunk& device) override {
    return placed(variant, purpose, call(variant, space_of(queue), device));
  }

  AccessPattern watch(const Candidate& variant, Queue& queue, const Chunk& device) override {
    return watched(call(variant, space_of(queue), device));
  }

 private:
  static ByteStream<> stream_of(const Candidate& variant, const void* bytes, std::int64_t count) {
    return ByteStream<>(DeviceSpan<const std::uint8_t*>(static_cast<const std::uint8_t*>(bytes), count),
                        variant["read"].as<StreamRead>(), variant["width"].as<int>());
  }

  Table<Weight> weights_;
  std::int64_t fragment_;
};

}  // namespace

std::vector<VariantAxis> byte_stream_axes() {
  return {placement_axis(),
          {"read",
           "The path by which the bytes are read",
           {global_read, {"random_access", StreamRead::random_access}, {"texture", StreamRead::texture}}},
          width_axis({16, 4, 1})};
}

std::unique_ptr<Adapter> byte_stream_adapter(const ByteStreamConfig& config) {
  // Byte weights let a CPU permute 64 at a time. A GPU gains nothing from them, since a bank holds a word anyway.
  using Narrowest = std::conditional_t<on_cpu, std::uint8_t, std::int32_t>;
  const auto fits = [](std::int64_t weight) { return weight == static_cast<Narrowest>(weight); };
  if (std::all_of(config.weights.begin(), config.weights.end(), fits)) {
    return std::make_unique<ByteStreamAdapter<Narrowest>>(config);
  }
  return std::make_unique<ByteStreamAdapter<std::int32_t>>(config);
}

}  // namespace perch::app
