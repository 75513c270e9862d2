#include "workloads/accumulate/adapter.hpp"

#include <optional>

#include <perch/kernels/accumulate/accumulate.hpp>

#ifdef PERCH_HAS_KOKKOS_KERNELS
#include <KokkosBlas1_axpby.hpp>
#endif

#include "workloads/adapter_support.hpp"

namespace perch::app {
namespace {

enum class Style { temporary, in_place, axpy };
const ParameterValue temporary_style{"temporary", Style::temporary};

#ifdef PERCH_HAS_KOKKOS_KERNELS
constexpr const char* axpy_unsupported = "";

template <class T>
void axpy([[maybe_unused]] const Space& space, const DeviceSpan<const T*>& addend, const DeviceSpan<T*>& array) {
#if KOKKOS_VERSION >= 40100
  KokkosBlas::axpy(space, T{1}, addend, array);
#else
  KokkosBlas::axpy(T{1}, addend, array);
#endif
}
#else
constexpr const char* axpy_unsupported = "Perch was built without Kokkos Kernels";

template <class T>
void axpy(const Space& /*space*/, const DeviceSpan<const T*>& /*addend*/, const DeviceSpan<T*>& /*array*/) {
  throw Error(axpy_unsupported);
}
#endif

template <class T>
class AccumulateAdapter : public Adapter {
  auto add_row(const Candidate& variant, const Space& space, const Chunk& device) const {
    const DeviceSpan<T*> array(static_cast<T*>(device.output), device.units.count * row_->size());
    return [this, space, array, options = options_of(variant)](auto& where) {
      accumulate(space, array, *row_, where, options);
    };
  }

 public:
  explicit AccumulateAdapter(const AccumulateConfig& config) {
    if (config.row_addend) row_.emplace("addend", read_all<T>(*config.row_addend));
  }

  VariantSupport support(const Candidate& variant) const override {
    SupportBuilder builder(variant);
    if (variant["style"].as<Style>() == Style::axpy) {
      if (row_) builder.skip("KokkosBlas::axpy needs an addend with the array's shape");
      builder.skip(axpy_unsupported);
      builder.same("width", 16, "KokkosBlas::axpy picks its own width");
    } else if (on_cpu) {
      builder.same("style", temporary_style, "a CPU runs one loop for both styles");
      builder.same("width", 16, cpu_width_reason);
    } else if (options_of(variant).width < static_cast<int>(sizeof(T))) {
      builder.same("width", int{sizeof(T)}, "a thread moves at least one element");
    }
    if (row_ && row_->size() > 0) {
      builder.take_placement(dry_run(add_row(variant, Space(), dry_chunk)));
    } else {
      builder.same_placement("an addend of the array's shape is streamed, not placed");
    }
    return builder.result();
  }

  Launch bind(const Candidate& variant, Purpose purpose, Queue& queue, const Chunk& device) override {
    const Space& space = space_of(queue);
    if (row_) return placed(variant, purpose, add_row(variant, space, device));
    const DeviceSpan<T*> array(static_cast<T*>(device.output), device.units.count);
    const DeviceSpan<const T*> addend(static_cast<const T*>(device.inputs[1]), device.units.count);
    if (variant["style"].as<Style>() == Style::axpy) return [=] { axpy(space, addend, array); };
    return [=, options = options_of(variant)] { accumulate(space, array, addend, options); };
  }

  AccessPattern watch(const Candidate& variant, Queue& queue, const Chunk& device) override {
    return watched(add_row(variant, space_of(queue), device));
  }

 private:
  static AccumulateOptions options_of(const Candidate& variant) {
    return {variant["style"].as<Style>() == Style::in_place ? AccumulateStyle::in_place : AccumulateStyle::temporary,
            variant["width"].as<int>()};
  }

  std::optional<Table<T>> row_;
};

}  // namespace

std::vector<VariantAxis> accumulate_axes() {
  return {placement_axis(),
          {"style",
           "Through a temporary, with +=, or by KokkosBlas::axpy",
           {temporary_style, {"in_place", Style::in_place}, {"axpy", Style::axpy}}},
          width_axis({16, 8, 4}),
          team_axis()};
}

std::unique_ptr<Adapter> accumulate_adapter(const AccumulateConfig& config) {
  if (config.in_double) return std::make_unique<AccumulateAdapter<double>>(config);
  return std::make_unique<AccumulateAdapter<float>>(config);
}

}  // namespace perch::app
