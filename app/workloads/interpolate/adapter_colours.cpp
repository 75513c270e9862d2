#include <optional>

#include <perch/kernels/interpolate/baked.hpp>

#include "workloads/interpolate/adapter.hpp"
#include "workloads/interpolate/member_adapter.hpp"

namespace perch::app {
namespace {

/// Calls `action` with Views of a chunk's pixels and its output.
template <class Sample, class Action>
void with_pixels(const Chunk& device, std::int64_t channels, const Action& action) {
  action(DeviceSpan<const Sample**>(static_cast<const Sample*>(device.inputs[0]), device.units.count, channels),
         DeviceSpan<Sample**>(static_cast<Sample*>(device.output), device.units.count, channels));
}

template <class Sample>
class GradingAdapter : public MemberAdapter {
 public:
  GradingAdapter(const Table<ColourNode>& nodes, const GradeOptions& options, std::int64_t channels)
      : MemberAdapter([=](auto& where, const Space& space, const Chunk& device) {
          with_pixels<Sample>(device, channels, [&](const auto& pixels, const auto& out) {
            grade(space, nodes, pixels, out, where, options);
          });
        }),
        nodes_(nodes),
        options_(options),
        channels_(channels) {}

  VariantSupport support(const Candidate& variant) const override {
    VariantSupport plain = MemberAdapter::support(variant);
    if (!is_baked(variant) || plain.status == Status::skipped) return plain;
    const Candidate baked{{"placement", AllPlacements::info.front()}, {"layout", baked_layout}};
    if (variant == baked) return {Status::ok, {}, baked, false};
    return {Status::same_as, "the baked table is always in global memory", baked, false};
  }

  Launch bind(const Candidate& variant, Purpose purpose, Queue& queue, const Chunk& device) override {
    if constexpr (sizeof(Sample) == 1) {
      if (is_baked(variant)) {
        if (!baked_) {
          baked_.emplace(space_of(queue), nodes_, options_);
          queue.fence();  // Other queues will read it.
        }
        return [this, baked = *baked_, space = space_of(queue), device] {
          with_pixels<Sample>(device, channels_,
                              [&](const auto& pixels, const auto& out) { baked.apply(space, pixels, out); });
        };
      }
    }
    return MemberAdapter::bind(variant, purpose, queue, device);
  }

 private:
  bool is_baked(const Candidate& variant) const {
    return sizeof(Sample) == 1 && options_.method != ColourMethod::curves && variant["layout"] == baked_layout;
  }

  Table<ColourNode> nodes_;
  GradeOptions options_;
  std::int64_t channels_;
  std::optional<BakedColours> baked_;
};

}  // namespace

std::unique_ptr<Adapter> colour_adapter(const ColourInputs& inputs) {
  const Table<ColourNode> nodes("colours",
                                Kokkos::View<const ColourNode*, Kokkos::HostSpace>(
                                    reinterpret_cast<const ColourNode*>(inputs.nodes.data()), inputs.nodes.size() / 4));
  const std::int64_t channels = inputs.pixels.shape().back();
  if (inputs.pixels.dtype() == DType::uint8)
    return std::make_unique<GradingAdapter<std::uint8_t>>(nodes, inputs.options, channels);
  if (inputs.pixels.dtype() == DType::uint16)
    return std::make_unique<GradingAdapter<std::uint16_t>>(nodes, inputs.options, channels);
  return std::make_unique<GradingAdapter<float>>(nodes, inputs.options, channels);
}

}  // namespace perch::app
