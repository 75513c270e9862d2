#include "workloads/contraction/adapter.hpp"

#ifdef PERCH_HAS_KOKKOS_KERNELS
#include <perch/kernels/fmm/gemm.hpp>
#endif
#include <perch/kernels/fmm/tensor.hpp>

#include "arrays/memory.hpp"
#include "workloads/adapter_support.hpp"
#include "workloads/contraction/adapter_instances.hpp"

namespace perch::app {
namespace {

/// OpenBLAS maps 128 MiB on its first call, and tries for ever if `ulimit -v` forbids it.
[[maybe_unused]] void require_blas_workspace() {
  constexpr std::int64_t needed = std::int64_t{160} << 20;
  if (const std::int64_t available = free_host_bytes(); available < needed) {
    throw SystemError("out of host memory for BLAS: " + std::to_string(needed) + " bytes needed, " +
                      std::to_string(available) + " free");
  }
}

template <class T>
class ContractionAdapter : public Adapter {
 public:
  explicit ContractionAdapter(const ContractionConfig& config)
      : config_(config), translator_(Space(), config.op, config.order, config.symmetry) {
    if (config.shared_shift)
      shared_shift_ = detail::upload(Space(), "perch::app::shift", read_all<T>(*config.shared_shift));
  }

  std::string preferred(const std::string& /*axis*/, const std::string& /*placement*/) const override {
    return fast_algorithm();
  }

  Support support(const Options& variant) const override {
    SupportBuilder builder(variant);
    const std::string algorithm = option(variant, "algorithm");
    if (algorithm == "direct") {
      detail::Job<T> job;
      job.slots = fmm::coefficient_count(config_.order);
      builder.placement(detail::with_direct_kernel(Space(), translator_, job,
                                                   ask_support(detail::Internals::of(translator_).a, variant)));
      return builder.result();
    }
    builder.same("placement", "global", "only algorithm direct reads A in its loops");
    if (algorithm == "gemm") {
      builder.skip(gemm_obstacle());
    } else if (algorithm == "tensor") {
      builder.skip(tensor_obstacle());
    } else if (algorithm != fast_algorithm()) {
      builder.skip(algorithm == "rotation" ? "rotation is for m2l; use factored" : "m2l does not factor; use rotation");
    }
    return builder.result();
  }

  Launch bind(const Options& variant, Purpose purpose, Queue& queue, const Chunk& /*host*/,
              const Chunk& device) override {
    const Space& space = space_of(queue);
    const fmm::Batch<T> batch = batch_of(device);
    const std::string algorithm = option(variant, "algorithm");
    if (algorithm == "direct") {
      return placed(variant, purpose, [this, space, batch](const auto& where) {
        fmm::translate_direct(space, translator_, batch, where);
      });
    }
    if (purpose == Purpose::twin) return {};
#ifdef PERCH_HAS_KOKKOS_KERNELS
    if (algorithm == "gemm") {
      if (on_cpu) require_blas_workspace();
      return [space, batch, plan = fmm::GemmPlan<T>(space, translator_, batch)] { plan.translate(space, batch); };
    }
#endif
    if constexpr (std::is_same_v<T, double> && detail::has_tensor_cores<Space>) {
      if (algorithm == "tensor") {
        return
            [space, batch, plan = fmm::TensorPlan<Space>(space, translator_, batch)] { plan.translate(space, batch); };
      }
    }
    return [this, space, batch] { fmm::translate(space, translator_, batch); };
  }

 private:
  std::string fast_algorithm() const { return config_.op == fmm::Operator::m2l ? "rotation" : "factored"; }

  std::string gemm_obstacle() const {
#ifdef PERCH_HAS_KOKKOS_KERNELS
    return shifts_obstacle("gemm");
#else
    return "Perch was built without Kokkos Kernels";
#endif
  }

  std::string tensor_obstacle() const {
    std::string reason = fmm::TensorPlan<Space>::obstacle(config_.order, config_.symmetry);
    if (!reason.empty()) return reason;
    return config_.in_double ? shifts_obstacle("tensor") : "tensor needs precision double";
  }

  std::string shifts_obstacle(const std::string& algorithm) const {
    if (config_.few_shifts) return "";
    return algorithm + " needs at most " + std::to_string(max_gemm_shifts) + " different shifts";
  }

  fmm::Batch<T> batch_of(const Chunk& device) const {
    const std::int64_t count = device.units.count;
    const int slots = fmm::coefficient_count(config_.order);
    const bool shared = config_.shared_shift != nullptr;
    using Number = Kokkos::complex<T>;
    fmm::Batch<T> batch{
        DeviceSpan<const Number**>(static_cast<const Number*>(device.inputs[0]), count, slots),
        DeviceSpan<const T* [3]>(shared ? shared_shift_.data() : static_cast<const T*>(device.inputs[1]),
                                 shared ? 1 : count),
        DeviceSpan<Number**>(static_cast<Number*>(device.output), count, slots)};
    batch.in_unit = static_cast<T>(config_.length_unit);
    if (config_.units_per_row) batch.in_unit = DeviceSpan<const T*>(static_cast<const T*>(device.inputs.back()), count);
    batch.out_unit = batch.in_unit;
    return batch;
  }

  ContractionConfig config_;
  fmm::Translator<T> translator_;
  Kokkos::View<const T*, Space::memory_space> shared_shift_;
};

}  // namespace

std::unique_ptr<Adapter> contraction_adapter(const ContractionConfig& config) {
  if (config.in_double) return std::make_unique<ContractionAdapter<double>>(config);
  return std::make_unique<ContractionAdapter<float>>(config);
}

}  // namespace perch::app
