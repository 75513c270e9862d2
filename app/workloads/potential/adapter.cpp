#include "workloads/potential/adapter.hpp"

#include <cmath>

#include <perch/fmm/instances.hpp>

#include "workloads/adapter_support.hpp"

PERCH_FMM_SOLVER(template);

namespace perch::app {
namespace {

template <class T>
using Numbers = Kokkos::View<T*, Space::memory_space>;

/// The numbers themselves if they are of Real, and otherwise a copy.
template <class Real, class T>
Numbers<const Real> converted(const Space& space, const Numbers<const T>& numbers) {
  if constexpr (std::is_same_v<Real, T>) {
    return numbers;
  } else {
    const auto copy = engine::allocate<Numbers<Real>>(space, "perch::app::converted", numbers.size());
    Kokkos::deep_copy(space, copy, numbers);
    space.fence();
    return copy;
  }
}

/// Whether a float would lose the tolerance to a box's net charge Q. Its potentials are rounded at about 2e-6 Q over
/// the side, and are about half of the root of the charges' squares over the side.
bool needs_double(const PotentialConfig& config, const PointCharges& sources) {
  if (!config.solver.box.is_periodic()) return false;
  const auto* charges = reinterpret_cast<const float*>(sources.charges.get());
  double net = 0, squares = 0;
  for (std::int64_t i = 0; i < sources.count; ++i) {
    net += charges[i];
    squares += double{charges[i]} * charges[i];
  }
  return 2e-6 * std::abs(net) > config.solver.tolerance / 4 * std::sqrt(squares);
}

/// The arrays are of T, and the solver works in Real.
template <class T, class Real = T>
class PotentialAdapter : public Adapter {
 public:
  PotentialAdapter(const PotentialConfig& config, const PointCharges& sources)
      : config_(config),
        positions_(loaded("perch::app::positions", sources.positions, 3 * sources.count)),
        charges_(loaded("perch::app::charges", sources.charges, sources.count)) {
    if (sources.dipoles) dipoles_ = loaded("perch::app::dipoles", sources.dipoles, 3 * sources.count);
  }

  VariantSupport support(const Candidate& variant) const override {
    SupportBuilder builder(variant);
    builder.same_placement("the solver reads its tables from global memory");
    return builder.result();
  }

  Launch bind(const Candidate& /*variant*/, Purpose purpose, Queue& queue, const Chunk& device) override {
    const Space& space = space_of(queue);
    const std::int64_t count = device.units.count;
    const DeviceSpan<const Real* [3]> sources(positions_.data(), charges_.size());
    const auto given_targets =
        converted<Real, T>(space, Numbers<const T>(static_cast<const T*>(device.inputs[0]), 3 * count));
    const DeviceSpan<const Real* [3]> targets(given_targets.data(), count);
    const fmm::SourceRange share{device.units.first, device.units.end()};
    const auto solver = config_.targets_are_sources
                            ? std::make_shared<fmm::Solver<Real>>(space, sources, share, config_.solver)
                            : std::make_shared<fmm::Solver<Real>>(space, sources, targets, config_.solver);

    const int columns = config_.gradient ? 4 : 1;
    const Numbers<T> output(static_cast<T*>(device.output), columns * count);
    Numbers<Real> computed;
    if constexpr (std::is_same_v<Real, T>) {
      computed = output;
    } else {
      computed = engine::allocate<Numbers<Real>>(space, "perch::app::field", output.size());
    }
    const auto evaluate = [this, solver, space, output, computed, count, columns](auto... tag) {
      const DeviceSpan<Real**> field(computed.data(), count, columns);
      const auto of = [&](const auto& strengths) {
        const auto potentials = Kokkos::subview(field, Kokkos::ALL, 0);
        if (!config_.gradient) return solver->evaluate(tag..., space, strengths, potentials);
        solver->evaluate(tag..., space, strengths, potentials,
                         Kokkos::subview(field, Kokkos::ALL, std::make_pair(1, 4)));
      };
      const DeviceSpan<const Real* [3]> dipoles(dipoles_.data(), dipoles_.size() / 3);
      dipoles_.size() == 0 ? of(charges_) : of(fmm::ChargesAndDipoles{charges_, dipoles});
      if (!std::is_same_v<Real, T>) Kokkos::deep_copy(space, output, computed);
    };
    if (purpose == Purpose::inspect) {  // Its launch is captured, and so must not fence.
      evaluate();
      return [evaluate] { evaluate(fmm::unchecked); };
    }
    return [this, solver, space, sources, share, given_targets, targets, evaluate] {
      if (config_.rebuild)
        config_.targets_are_sources ? solver->move(space, sources, share) : solver->move(space, sources, targets);
      evaluate();
      order_ = solver->order();
      limited_by_rounding_ = solver->limited_by_rounding();
    };
  }

  std::string note() const override {
    if (order_ == 0) return {};
    return "The solver chose order " + std::to_string(order_) +
           (std::is_same_v<Real, T> ? "" : " and worked in double, for the net charge") +
           (limited_by_rounding_ ? ", and found itself limited by rounding." : ".");
  }

 private:
  static Numbers<const Real> loaded(const char* label, const Buffer& values, std::int64_t count) {
    return converted<Real, T>(Space(), uploaded<T>(label, values.get(), count));
  }

  PotentialConfig config_;
  Numbers<const Real> positions_;
  Numbers<const Real> charges_;
  Numbers<const Real> dipoles_;
  int order_ = 0;
  bool limited_by_rounding_ = false;
};

}  // namespace

std::unique_ptr<Adapter> potential_adapter(const PotentialConfig& config, const PointCharges& sources) {
  if (config.in_double) return std::make_unique<PotentialAdapter<double>>(config, sources);
  if (needs_double(config, sources)) return std::make_unique<PotentialAdapter<float, double>>(config, sources);
  return std::make_unique<PotentialAdapter<float>>(config, sources);
}

}  // namespace perch::app
