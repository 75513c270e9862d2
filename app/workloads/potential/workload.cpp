#include "workloads/workloads.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <limits>
#include <mutex>
#include <utility>

#include "arrays/memory.hpp"
#include "workloads/placements.hpp"
#include "workloads/potential/accuracy.hpp"
#include "workloads/potential/inputs.hpp"
#include "workloads/potential/reference.hpp"
#include "workloads/search.hpp"

namespace perch::app {
namespace {

template <class Real>
class PotentialProblem : public Problem {
 public:
  PotentialProblem(const Case& deck_case, PotentialInputs inputs)
      : inputs_(std::move(inputs)), columns_(inputs_.config.gradient ? 4 : 1) {
    const std::int64_t count = inputs_.positions.size() / 3;
    layout_.units = layout_.items = inputs_.targets.size() / 3;
    layout_.inputs = {inputs_.targets.array()};
    layout_.output_dtype = inputs_.positions.dtype();
    layout_.output_shape = columns_ == 1 ? Shape{layout_.units} : Shape{layout_.units, columns_};
    layout_.one_chunk = true;
    layout_.table_bytes = count * std::int64_t{sizeof(Real)} *
                          ((inputs_.config.targets_are_sources ? 1 : 4) + (inputs_.given_dipoles ? 3 : 0));
    layout_.item_name = "target";
    // Fewer targets would say little of a root mean square.
    layout_.reference_units = std::max<std::int64_t>(128, 10'000'000 / std::max<std::int64_t>(count, 1));

    const fmm::SolverOptions& solver = inputs_.config.solver;
    parameters_ = {{"precision", std::string(inputs_.config.in_double ? "double" : "float")},
                   {"tolerance", solver.tolerance},
                   {"gradient", deck_case.value_or<std::string>("gradient", "false")},
                   {"count", count}};
    if (deck_case.settings.count("positions") == 0)
      parameters_.emplace_back("distribution", deck_case.value_or<std::string>("distribution", "cube"));
    if (solver.box.is_periodic()) {
      const auto side = [&](int axis) { return fmt::format("{}", static_cast<Real>(solver.box.sides()[axis])); };
      const std::string x = side(0), y = side(1), z = side(2);
      parameters_.emplace_back("box", x == y && y == z ? x : fmt::format("{} x {} x {}", x, y, z));
    }
    if (solver.softening > 0) parameters_.emplace_back("softening", solver.softening);
    if (inputs_.given_dipoles) parameters_.emplace_back("dipoles", std::string("true"));
    if (inputs_.config.rebuild) parameters_.emplace_back("rebuild", std::string("true"));
    if (!inputs_.config.targets_are_sources) parameters_.emplace_back("targets", layout_.units);
  }

  const WorkLayout& layout() const override { return layout_; }
  Parameters parameters() const override { return parameters_; }

  Slice slice(Span units) const override {
    return {{{3 * units.first, 3 * units.count}}, {columns_ * units.first, columns_ * units.count}};
  }

  void check_inputs(const Chunk& host) const override {
    sources();
    require_finite(inputs_.targets, host.inputs[0], slice(host.units).inputs[0]);
  }

  void check_output(const Chunk& host) const override {
    const auto* found = static_cast<const Real*>(host.output);
    const auto bad = find_first(columns_ * host.units.count, [found](std::int64_t i) { return std::isinf(found[i]); });
    if (!bad ||
        std::abs(reference().at(host, *bad / columns_).field[*bad % columns_]) < std::numeric_limits<Real>::max() / 2)
      return;
    throw inputs_.charges.error(
        fmt::format("the field at target {} overflows a {}; change the unit of charge or of length",
                    host.units.first + *bad / columns_, inputs_.config.in_double ? "double" : "float"));
  }

  Mismatch verify(const Chunk& host, Span sample) const override { return *verify_together(host, {sample}); }

  std::optional<Mismatch> verify_together(const Chunk& host, const std::vector<Span>& sample) const override {
    if (has_energy()) energy_ = energy_of(host);
    return verify_field<Real>(inputs_.config, reference(), host, sample);
  }

  std::optional<double> energy() const override { return has_energy() ? std::optional(energy_.load()) : std::nullopt; }

  std::unique_ptr<Adapter> adapter() const override { return potential_adapter(inputs_.config, sources()); }

 private:
  static void require_finite(const Operand& operand, const void* values, Span elements) {
    const auto* numbers = static_cast<const Real*>(values);
    if (const auto bad = first_not_finite(numbers, elements.count))
      throw operand.error_at(elements.first + *bad, fmt::format("{}", numbers[*bad]), "all must be finite");
  }

  /// Small charges or dipoles may round to nothing beside larger ones, but not all of them.
  void require_some_strength(const Operand& given, const Buffer& read, std::int64_t count) const {
    const auto* values = reinterpret_cast<const Real*>(read.get());
    if (inputs_.config.in_double ||
        std::any_of(values, values + count, [](Real value) { return std::isnormal(value); }))
      return;
    std::vector<double> exact(given.size());
    read_parallel(*given.as(DType::float64).array(), {0, given.size()}, exact.data());
    if (count > 0 && std::any_of(exact.begin(), exact.end(), [](double value) { return value != 0; }))
      throw given.error("all are too small for a float, which the positions are; change the unit of charge");
  }

  /// Fewer values than `count` are repeated.
  static Buffer loaded(const Operand& operand, std::int64_t count, const char* what) {
    Buffer buffer = allocate_host(std::max(count, operand.size()) * std::int64_t{sizeof(Real)}, what);
    read_parallel(*operand.array(), {0, operand.size()}, buffer.get());
    require_finite(operand, buffer.get(), {0, operand.size()});
    auto* values = reinterpret_cast<Real*>(buffer.get());
    for (std::int64_t given = operand.size(), i = given; i < count; ++i) values[i] = values[i - given];
    return buffer;
  }

  /// Read when first needed.
  const PointCharges& sources() const {
    const std::lock_guard lock(loading_);
    const std::int64_t count = inputs_.positions.size() / 3;
    if (!sources_) {
      PointCharges read{count,
                        loaded(inputs_.positions, 3 * count, "the positions"),
                        loaded(inputs_.charges, count, "the charges"),
                        {}};
      require_some_strength(inputs_.given_charges, read.charges, count);
      if (const std::optional<Operand>& given = inputs_.given_dipoles) {
        read.dipoles = loaded(given->as(inputs_.positions.dtype()), 3 * count, "the dipoles");
        require_some_strength(*given, read.dipoles, 3 * count);
      }
      sources_ = std::move(read);
    }
    return *sources_;
  }

  const FieldReference<Real>& reference() const {
    const PointCharges& read = sources();
    const std::lock_guard lock(loading_);
    if (!reference_) reference_.emplace(inputs_.config, read);
    return *reference_;
  }

  bool has_energy() const {
    return inputs_.config.targets_are_sources && (inputs_.config.gradient || !inputs_.given_dipoles);
  }

  /// Half of the sum of q * potential + p . gradient.
  double energy_of(const Chunk& host) const {
    const auto* charges = reinterpret_cast<const Real*>(sources().charges.get());
    const auto* dipoles = reinterpret_cast<const Real*>(sources().dipoles.get());
    const auto* field = static_cast<const Real*>(host.output);
    double sum = 0;
    for (std::int64_t i = host.units.first; i < host.units.end(); ++i, field += columns_) {
      sum += double{charges[i]} * field[0];
      for (int axis = 0; axis < 3 && dipoles != nullptr; ++axis) sum += double{dipoles[3 * i + axis]} * field[1 + axis];
    }
    return sum / 2;
  }

  PotentialInputs inputs_;
  int columns_;
  WorkLayout layout_;
  Parameters parameters_;
  mutable std::mutex loading_;
  mutable std::optional<PointCharges> sources_;
  mutable std::optional<FieldReference<Real>> reference_;
  mutable std::atomic<double> energy_ = 0;
};

class PotentialWorkload : public Workload {
 public:
  std::string name() const override { return "potential"; }
  std::string summary() const override { return "The potential of charges and dipoles, by the fast multipole method"; }
  std::vector<Key> keys() const override { return potential_keys(); }
  std::vector<VariantAxis> axes() const override { return {placement_axis()}; }

  std::unique_ptr<Problem> prepare(const Case& deck_case) const override {
    PotentialInputs inputs = potential_inputs(deck_case);
    if (inputs.config.in_double) return std::make_unique<PotentialProblem<double>>(deck_case, std::move(inputs));
    return std::make_unique<PotentialProblem<float>>(deck_case, std::move(inputs));
  }
};

}  // namespace

const Workload& potential_workload() {
  static const PotentialWorkload workload;
  return workload;
}

}  // namespace perch::app
