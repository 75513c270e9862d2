#include <array>

#include <perch/fmm/instances.hpp>
#include <perch/fmm/lists.hpp>

#include "workloads/adapter_support.hpp"
#include "workloads/contraction/level.hpp"

PERCH_FMM_LISTS(template);

namespace perch::app {
namespace {

template <class T>
class LevelAdapter : public Adapter {
 public:
  explicit LevelAdapter(const LevelConfig& config)
      : boxes_(config.boxes),
        slots_(fmm::coefficient_count(config.order)),
        translator_(Space(), fmm::Operator::m2l, config.order, fmm::Symmetry::real) {
    const auto whole = read_all<std::array<T, 2>>(*config.multipoles);
    std::vector<T> folded(whole.size());
    for (std::size_t i = 0; i < whole.size();) {
      for (int n = 0; n <= config.order; ++n) {
        for (int m = -n; m <= n; ++m, ++i) folded[i] = m < 0 ? -whole[i][1] : whole[i][0];
      }
    }
    multipoles_ = uploaded<T>("perch::app::multipoles", folded.data(), folded.size());
  }

  ParameterValue preferred(const std::string& /*axis*/, const PlacementInfo& /*placement*/) const override {
    return rotation_algorithm;
  }

  VariantSupport support(const Candidate& variant) const override {
    SupportBuilder builder(variant);
    builder.same_placement("only algorithm direct reads A in its loops");
    if (variant["algorithm"] != rotation_algorithm) builder.skip("with `boxes` the algorithm is rotation");
    return builder.result();
  }

  Launch bind(const Candidate& /*variant*/, Purpose /*purpose*/, Queue& queue, const Chunk& device) override {
    std::vector<std::int32_t> starts{0}, sources;
    std::vector<std::int8_t> offsets;
    for (std::int64_t box = device.units.first; box < device.units.end(); ++box) {
      for (const ListEntry& entry : interaction_list(boxes_, box)) {
        sources.push_back(entry.source);
        offsets.insert(offsets.end(), entry.offset.begin(), entry.offset.end());
      }
      starts.push_back(static_cast<std::int32_t>(sources.size()));
    }
    const Space& space = space_of(queue);
    const char* label = "perch::app::lists";
    const auto on_device = uploaded<std::int8_t>(label, offsets.data(), offsets.size());
    const DeviceSpan<const T**> in(multipoles_.data(), multipoles_.size() / slots_, slots_);
    const DeviceSpan<T**> out(static_cast<T*>(device.output), device.units.count, slots_);
    const fmm::ListPlan<Space> plan(space,
                                    {uploaded<std::int32_t>(label, starts.data(), starts.size()),
                                     uploaded<std::int32_t>(label, sources.data(), sources.size())},
                                    DeviceSpan<const std::int8_t* [3]>(on_device.data(), sources.size()), in.extent(0));
    return [this, space, plan, in, out] {
      Kokkos::deep_copy(space, DeviceSpan<T*>(out.data(), out.size()), 0);
      plan.translate(space, translator_, in, out);
    };
  }

 private:
  int boxes_;
  int slots_;
  fmm::Translator<T> translator_;
  Kokkos::View<T*, Space::memory_space> multipoles_;
};

}  // namespace

std::unique_ptr<Adapter> level_adapter(const LevelConfig& config) {
  if (config.in_double) return std::make_unique<LevelAdapter<double>>(config);
  return std::make_unique<LevelAdapter<float>>(config);
}

}  // namespace perch::app
