#include "workloads/workloads.hpp"

#include <fmt/format.h>

#include <algorithm>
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
    layout_.table_bytes = count * std::int64_t{sizeof(Real)} * (inputs_.config.targets_are_sources ? 1 : 4);
    layout_.item_name = "target";
    // Fewer targets would say little of a root mean square.
    layout_.reference_units = std::max<std::int64_t>(128, 10'000'000 / std::max<std::int64_t>(count, 1));

    parameters_ = {{"precision", std::string(inputs_.config.in_double ? "double" : "float")},
                   {"tolerance", inputs_.config.tolerance},
                   {"gradient", deck_case.value_or<std::string>("gradient", "false")},
                   {"count", count}};
    if (deck_case.settings.count("positions") == 0)
      parameters_.emplace_back("distribution", deck_case.value_or<std::string>("distribution", "cube"));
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
    if (!bad || std::abs(sum_at(host, *bad / columns_).field[*bad % columns_]) < std::numeric_limits<Real>::max() / 2)
      return;
    throw inputs_.charges.error(
        fmt::format("the field at target {} overflows a {}; change the unit of charge or of length",
                    host.units.first + *bad / columns_, inputs_.config.in_double ? "double" : "float"));
  }

  Mismatch verify(const Chunk& host, Span sample) const override { return *verify_together(host, {sample}); }

  std::optional<Mismatch> verify_together(const Chunk& host, const std::vector<Span>& sample) const override {
    return verify_field<Real>(inputs_.config, sources(), host, sample);
  }

  std::unique_ptr<Adapter> adapter() const override { return potential_adapter(inputs_.config, sources()); }

 private:
  static void require_finite(const Operand& operand, const void* values, Span elements) {
    const auto* numbers = static_cast<const Real*>(values);
    if (const auto bad = first_not_finite(numbers, elements.count))
      throw operand.error_at(elements.first + *bad, fmt::format("{}", numbers[*bad]), "all must be finite");
  }

  /// Small charges may round to nothing beside larger ones, but not all of them.
  void require_some_charge(const PointCharges& read) const {
    const auto* values = reinterpret_cast<const Real*>(read.charges.get());
    if (inputs_.config.in_double ||
        std::any_of(values, values + read.count, [](Real value) { return std::isnormal(value); }))
      return;
    std::vector<double> given(inputs_.given_charges.size());
    read_parallel(*inputs_.given_charges.as(DType::float64).array(), {0, inputs_.given_charges.size()}, given.data());
    if (read.count > 0 && std::any_of(given.begin(), given.end(), [](double value) { return value != 0; }))
      throw inputs_.charges.error("all are too small for a float, which the positions are; change the unit of charge");
  }

  /// One value stands for all `count`.
  static Buffer loaded(const Operand& operand, std::int64_t count, const char* what) {
    Buffer buffer = allocate_host(std::max(count, operand.size()) * std::int64_t{sizeof(Real)}, what);
    read_parallel(*operand.array(), {0, operand.size()}, buffer.get());
    require_finite(operand, buffer.get(), {0, operand.size()});
    auto* values = reinterpret_cast<Real*>(buffer.get());
    if (operand.size() < count) std::fill(values + 1, values + count, values[0]);
    return buffer;
  }

  /// Read when first needed.
  const PointCharges& sources() const {
    const std::lock_guard lock(loading_);
    const std::int64_t count = inputs_.positions.size() / 3;
    if (!sources_) {
      PointCharges read{count, loaded(inputs_.positions, 3 * count, "the positions"),
                        loaded(inputs_.charges, count, "the charges")};
      require_some_charge(read);
      sources_ = std::move(read);
    }
    return *sources_;
  }

  /// `row` counts from the chunk's start.
  DirectSum sum_at(const Chunk& host, std::int64_t row) const {
    return direct_sum(sources(), static_cast<const Real*>(host.inputs[0]) + 3 * row);
  }

  PotentialInputs inputs_;
  int columns_;
  WorkLayout layout_;
  Parameters parameters_;
  mutable std::mutex loading_;
  mutable std::optional<PointCharges> sources_;
};

class PotentialWorkload : public Workload {
 public:
  std::string name() const override { return "potential"; }
  std::string summary() const override { return "The potential of point charges, by the fast multipole method"; }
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
