#include "workloads/accumulate/adapter.hpp"

#include <optional>

#include <perch/kernels/accumulate/accumulate.hpp>

#ifdef PERCH_HAS_KOKKOS_KERNELS
#include <KokkosBlas1_axpby.hpp>
#endif

#include "workloads/adapter_support.hpp"

namespace perch::app {
namespace {

#ifdef PERCH_HAS_KOKKOS_KERNELS
constexpr const char* axpy_obstacle = "";

template <class T>
void axpy([[maybe_unused]] const Space& space, const DeviceSpan<const T*>& addend, const DeviceSpan<T*>& array) {
#if KOKKOS_VERSION >= 40100
  KokkosBlas::axpy(space, T{1}, addend, array);
#else
  KokkosBlas::axpy(T{1}, addend, array);
#endif
}
#else
constexpr const char* axpy_obstacle = "Perch was built without Kokkos Kernels";

template <class T>
void axpy(const Space& /*space*/, const DeviceSpan<const T*>& /*addend*/, const DeviceSpan<T*>& /*array*/) {
  throw Error(axpy_obstacle);
}
#endif

template <class T>
class AccumulateAdapter : public Adapter {
  auto add_row(const Options& variant, const Space& space, const Chunk& device) const {
    const DeviceSpan<T*> array(static_cast<T*>(device.output), device.units.count * row_->size());
    return [this, space, array, options = options_of(variant)](auto& where) {
      accumulate(space, array, *row_, where, options);
    };
  }

 public:
  explicit AccumulateAdapter(const AccumulateConfig& config) {
    if (config.row_addend) row_.emplace("addend", read_all<T>(*config.row_addend));
  }

  std::string preferred(const std::string& axis, const std::string& /*placement*/) const override {
    return axis == "style" ? "temporary" : "16";
  }

  VariantSupport support(const Options& variant) const override {
    SupportBuilder builder(variant);
    if (option(variant, "style") == "axpy") {
      if (row_) builder.skip("KokkosBlas::axpy needs an addend with the array's shape");
      builder.skip(axpy_obstacle);
      builder.same("width", "16", "KokkosBlas::axpy picks its own width");
    } else if (on_cpu) {
      builder.same("style", "temporary", "a CPU runs one loop for both styles");
      builder.same("width", "16", cpu_width_reason);
    } else if (options_of(variant).width < static_cast<int>(sizeof(T))) {
      builder.same("width", std::to_string(sizeof(T)), "a thread moves at least one element");
    }
    if (row_ && row_->size() > 0) {
      builder.placement(dry_run(add_row(variant, Space(), dry_chunk)));
    } else {
      builder.same("placement", "global", "an addend of the array's shape is streamed, not placed");
    }
    return builder.result();
  }

  Launch bind(const Options& variant, Purpose purpose, Queue& queue, const Chunk& device) override {
    const Space& space = space_of(queue);
    if (row_) return placed(variant, purpose, add_row(variant, space, device));
    const DeviceSpan<T*> array(static_cast<T*>(device.output), device.units.count);
    const DeviceSpan<const T*> addend(static_cast<const T*>(device.inputs[1]), device.units.count);
    if (option(variant, "style") == "axpy") return [=] { axpy(space, addend, array); };
    return [=, options = options_of(variant)] { accumulate(space, array, addend, options); };
  }

  AccessPattern watch(const Options& variant, Queue& queue, const Chunk& device) override {
    return watched(add_row(variant, space_of(queue), device));
  }

 private:
  static AccumulateOptions options_of(const Options& variant) {
    return {option(variant, "style") == "in_place" ? AccumulateStyle::in_place : AccumulateStyle::temporary,
            std::stoi(option(variant, "width"))};
  }

  std::optional<Table<T>> row_;
};

}  // namespace

std::unique_ptr<Adapter> accumulate_adapter(const AccumulateConfig& config) {
  if (config.in_double) return std::make_unique<AccumulateAdapter<double>>(config);
  return std::make_unique<AccumulateAdapter<float>>(config);
}

}  // namespace perch::app
