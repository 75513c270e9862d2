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
        charges_(uploaded<T>("perch::app::charges", sources.charges.get(), sources.count)) {
    if (sources.dipoles) dipoles_ = uploaded<T>("perch::app::dipoles", sources.dipoles.get(), 3 * sources.count);
  }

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
    const fmm::SourceRange share{device.units.first, device.units.end()};
    const auto solver = config_.targets_are_sources
                            ? std::make_shared<fmm::Solver<T>>(space, sources, share, config_.solver)
                            : std::make_shared<fmm::Solver<T>>(space, sources, targets, config_.solver);

    const DeviceSpan<T**> field(static_cast<T*>(device.output), count, config_.gradient ? 4 : 1);
    const auto evaluate = [this, solver, space, field](auto... tag) {
      const auto of = [&](const auto& strengths) {
        const auto potentials = Kokkos::subview(field, Kokkos::ALL, 0);
        if (!config_.gradient) return solver->evaluate(tag..., space, strengths, potentials);
        solver->evaluate(tag..., space, strengths, potentials,
                         Kokkos::subview(field, Kokkos::ALL, std::make_pair(1, 4)));
      };
      if (dipoles_.size() == 0) return of(charges_);
      of(fmm::ChargesAndDipoles{charges_, DeviceSpan<const T* [3]>(dipoles_.data(), charges_.size())});
    };
    if (purpose == Purpose::inspect) {  // Its launch is captured, and so must not fence.
      evaluate();
      return [evaluate] { evaluate(fmm::unchecked); };
    }
    return [this, solver, space, sources, share, targets, evaluate] {
      if (config_.rebuild)
        config_.targets_are_sources ? solver->move(space, sources, share) : solver->move(space, sources, targets);
      evaluate();
      order_ = solver->order();
      limited_by_rounding_ = solver->limited_by_rounding();
      changed_precision_ = sizeof(T) == 4 && solver->works_in_double();
    };
  }

  std::string note() const override {
    if (order_ < 0) return {};
    const bool lacks_energy = config_.targets_are_sources && dipoles_.size() > 0 && !config_.gradient;
    return (order_ == 0 ? "The solver summed all pairs" : "The solver chose order " + std::to_string(order_)) +
           (changed_precision_ ? " and worked in double, for the net charge" : "") +
           (limited_by_rounding_ ? ", and found itself limited by rounding." : ".") +
           (lacks_energy ? " The energy of dipoles needs `gradient: true`." : "");
  }

 private:
  PotentialConfig config_;
  Kokkos::View<T*, Space::memory_space> positions_;
  Kokkos::View<T*, Space::memory_space> charges_;
  Kokkos::View<T*, Space::memory_space> dipoles_;
  int order_ = -1;
  bool limited_by_rounding_ = false;
  bool changed_precision_ = false;
};

}  // namespace

std::unique_ptr<Adapter> potential_adapter(const PotentialConfig& config, const PointCharges& sources) {
  if (config.in_double) return std::make_unique<PotentialAdapter<double>>(config, sources);
  return std::make_unique<PotentialAdapter<float>>(config, sources);
}

}  // namespace perch::app
