#include "workloads/potential/adapter.hpp"

#include <perch/fmm/instances.hpp>

#include "workloads/adapter_support.hpp"

PERCH_FMM_SOLVER(template);

namespace perch::app {
namespace {

template <class T>
class PotentialAdapter : public Adapter {
 public:
  PotentialAdapter(const PotentialConfig& config, const PointCharges& sources)
      : config_(config),
        positions_(uploaded<T>("perch::app::positions", sources.positions.get(), 3 * sources.count)),
        charges_(uploaded<T>("perch::app::charges", sources.charges.get(), sources.count)) {}

  VariantSupport support(const Candidate& variant) const override {
    SupportBuilder builder(variant);
    builder.same_placement("the solver reads its tables from global memory");
    return builder.result();
  }

  Launch bind(const Candidate& /*variant*/, Purpose purpose, Queue& queue, const Chunk& device) override {
    const Space& space = space_of(queue);
    const std::int64_t count = device.units.count;
    const DeviceSpan<const T* [3]> sources(positions_.data(), charges_.size());
    const DeviceSpan<const T* [3]> targets(static_cast<const T*>(device.inputs[0]), count);
    const fmm::SolverOptions options{config_.tolerance};
    const bool at_sources = config_.targets_are_sources && targets.size() == sources.size();
    const auto solver = at_sources ? std::make_shared<fmm::Solver<T>>(space, sources, options)
                                   : std::make_shared<fmm::Solver<T>>(space, sources, targets, options);

    const DeviceSpan<T**> field(static_cast<T*>(device.output), count, config_.gradient ? 4 : 1);
    const auto potentials = Kokkos::subview(field, Kokkos::ALL, 0);
    const auto evaluate = [this, solver, space, field, potentials](auto... tag) {
      if (!config_.gradient) return solver->evaluate(tag..., space, charges_, potentials);
      solver->evaluate(tag..., space, charges_, potentials, Kokkos::subview(field, Kokkos::ALL, std::make_pair(1, 4)));
    };
    if (purpose == Purpose::inspect) {  // Its launch is captured, and so must not fence.
      evaluate();
      return [evaluate] { evaluate(fmm::unchecked); };
    }
    return [this, solver, space, at_sources, sources, targets, evaluate] {
      if (config_.rebuild) at_sources ? solver->move(space, sources) : solver->move(space, sources, targets);
      evaluate();
      order_ = solver->order();
      limited_by_rounding_ = solver->limited_by_rounding();
    };
  }

  std::string note() const override {
    if (order_ == 0) return {};
    return "The solver chose order " + std::to_string(order_) +
           (limited_by_rounding_ ? ", and found itself limited by rounding." : ".");
  }

 private:
  PotentialConfig config_;
  Kokkos::View<T*, Space::memory_space> positions_;
  Kokkos::View<T*, Space::memory_space> charges_;
  int order_ = 0;
  bool limited_by_rounding_ = false;
};

}  // namespace

std::unique_ptr<Adapter> potential_adapter(const PotentialConfig& config, const PointCharges& sources) {
  if (config.in_double) return std::make_unique<PotentialAdapter<double>>(config, sources);
  return std::make_unique<PotentialAdapter<float>>(config, sources);
}

}  // namespace perch::app
