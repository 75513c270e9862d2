#include "workloads/contraction/adapter.hpp"

#ifdef PERCH_HAS_KOKKOS_KERNELS
#include <perch/fmm/gemm.hpp>
#endif
#include <perch/fmm/instances.hpp>
#include <perch/fmm/tensor.hpp>

#include "arrays/memory.hpp"
#include "workloads/adapter_support.hpp"

namespace perch::app {
namespace {

/// Linux grants the matrices more memory than it has, and kills the process as they are filled. OpenBLAS maps 128 MiB
/// on its first call, and tries for ever if `ulimit -v` forbids it.
[[maybe_unused]] void require_gemm_memory(std::int64_t matrices, std::int64_t matrix_bytes) {
  const std::int64_t needed = matrices * matrix_bytes + (std::int64_t{160} << 20);
  if (const std::int64_t available = free_host_bytes(); available < needed) {
    throw SystemError("out of host memory for the matrices and workspace of gemm: " + std::to_string(needed) +
                      " bytes needed, " + std::to_string(available) + " free; use another `algorithm`");
  }
}

template <class T>
class ContractionAdapter : public Adapter {
  auto quad_loop(const Space& space, const Chunk& device) const {
    return [this, space, batch = batch_of(device)](auto& where) {
      fmm::translate_direct(space, translator_, batch, where);
    };
  }

 public:
  explicit ContractionAdapter(const ContractionConfig& config)
      : config_(config), translator_(Space(), config.op, config.order, config.symmetry) {
    if (config.shared_shift)
      shared_shift_ = uploaded<T>("perch::app::shift", read_all<T>(*config.shared_shift).data(), 3);
  }

  ParameterValue preferred(const std::string& /*axis*/, const PlacementInfo& /*placement*/) const override {
    return fast_algorithm();
  }

  VariantSupport support(const Candidate& variant) const override {
    SupportBuilder builder(variant);
    const auto algorithm = variant["algorithm"].as<Algorithm>();
    if (algorithm == Algorithm::direct) {
      builder.take_placement(dry_run(quad_loop(Space(), dry_chunk)));
      return builder.result();
    }
    builder.same_placement("only algorithm direct reads A in its loops");
    if (algorithm == Algorithm::gemm) {
      builder.skip(gemm_obstacle());
    } else if (algorithm == Algorithm::tensor) {
      builder.skip(tensor_obstacle());
    } else if (variant["algorithm"] != fast_algorithm()) {
      builder.skip(algorithm == Algorithm::rotation ? "rotation is for m2l; use factored"
                                                    : "m2l does not factor; use rotation");
    }
    return builder.result();
  }

  Launch bind(const Candidate& variant, Purpose purpose, Queue& queue, const Chunk& device) override {
    const Space& space = space_of(queue);
    const auto algorithm = variant["algorithm"].as<Algorithm>();
    if (algorithm == Algorithm::direct) return placed(variant, purpose, quad_loop(space, device));
    const fmm::Batch<T> batch = batch_of(device);
#ifdef PERCH_HAS_KOKKOS_KERNELS
    if (algorithm == Algorithm::gemm) {
      const std::int64_t slots = fmm::coefficient_count(config_.order);
      const int parts = config_.symmetry == fmm::Symmetry::real ? 1 : 2;
      if (on_cpu) require_gemm_memory(gemm_ ? 0 : config_.different_shifts, slots * slots * parts * sizeof(T));
      gemm_ = std::make_shared<fmm::GemmPlan<T>>(space, translator_, batch, gemm_.get());
      return [space, batch, plan = gemm_] { plan->translate(space, batch); };
    }
#endif
    if constexpr (std::is_same_v<T, double> && !on_cpu) {
      if (algorithm == Algorithm::tensor) {
        tensor_ = std::make_shared<fmm::TensorPlan<Space>>(space, translator_, batch, tensor_.get());
        return [space, batch, plan = tensor_] { plan->translate(space, batch); };
      }
    }
    return [this, space, batch] { fmm::translate(space, translator_, batch); };
  }

  AccessPattern watch(const Candidate& /*variant*/, Queue& queue, const Chunk& device) override {
    return watched(quad_loop(space_of(queue), device));
  }

 private:
  ParameterValue fast_algorithm() const {
    return config_.op == fmm::Operator::m2l ? rotation_algorithm : factored_algorithm;
  }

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
    if (config_.different_shifts <= max_gemm_shifts) return "";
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
  Kokkos::View<T*, Space::memory_space> shared_shift_;

  // The latest plans, whose matrices the next chunk's take over.
#ifdef PERCH_HAS_KOKKOS_KERNELS
  std::shared_ptr<fmm::GemmPlan<T>> gemm_;
#endif
  std::shared_ptr<fmm::TensorPlan<Space>> tensor_;
};

}  // namespace

std::vector<VariantAxis> contraction_axes() {
  return {placement_axis(),
          {"algorithm",
           "The quad loop; its O(P^3) form for m2m and l2l; that for m2l; or a matrix for each of few shifts, "
           "through BLAS or on tensor cores",
           {{"direct", Algorithm::direct},
            factored_algorithm,
            rotation_algorithm,
            {"gemm", Algorithm::gemm},
            {"tensor", Algorithm::tensor}}}};
}

std::unique_ptr<Adapter> contraction_adapter(const ContractionConfig& config) {
  if (config.in_double) return std::make_unique<ContractionAdapter<double>>(config);
  return std::make_unique<ContractionAdapter<float>>(config);
}

}  // namespace perch::app
