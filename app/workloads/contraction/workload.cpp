#include "workloads/workloads.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <utility>

#include "workloads/contraction/accuracy.hpp"
#include "workloads/contraction/inputs.hpp"
#include "workloads/contraction/level.hpp"
#include "workloads/search.hpp"

namespace perch::app {
namespace {

/// The terms of the quad loop for one expansion. M2M and L2L keep about P^4 / 5 of them.
double quad_loop_terms(const ContractionConfig& config) {
  const int order = config.order;
  if (config.op == fmm::Operator::m2l) return std::pow(fmm::coefficient_count(order), 2);
  double terms = 0;
  for (int n = 0; n <= order; ++n) terms += (2 * n + 1) * fmm::coefficient_count(order - n);
  return terms;
}

/// The leading term of each algorithm's operations for one expansion. A complex multiply-add is 8.
double translation_flops(const ContractionConfig& config, Algorithm algorithm) {
  const double side = config.order + 1;
  const double share = config.symmetry == fmm::Symmetry::real ? 0.5 : 1;
  if (algorithm == Algorithm::gemm || algorithm == Algorithm::tensor) return 8 * std::pow(side, 4) * share * share;
  if (algorithm == Algorithm::direct) return 8 * quad_loop_terms(config) * share;
  // factored: one real and two complex sweeps of side^3 / 3 steps. rotation: two rotations of 4 side^3 / 3 real
  // entries, half of them zero, around a translation of 2 side^3 / 3.
  return (algorithm == Algorithm::factored ? 20.0 : 24.0) / 3 * std::pow(side, 3) * share;
}

template <class Real>
class ContractionProblem : public Problem {
 public:
  ContractionProblem(const Case& deck_case, ContractionInputs inputs)
      : inputs_(std::move(inputs)), width_(fmm::coefficient_count(config().order)) {
    layout_.units = layout_.items = inputs_.count;
    layout_.inputs = {inputs_.coefficients.array()};
    if (config().shared_shift) {
      shared_shift_ = read_all<Real>(*config().shared_shift);
      check_shifts(shared_shift_.data(), {0, 1});
    } else {
      layout_.inputs.push_back(inputs_.shifts.array());
    }
    if (config().units_per_row) layout_.inputs.push_back(inputs_.units.array());
    layout_.output_dtype = inputs_.coefficients.dtype();
    layout_.output_shape = inputs_.coefficients.shape();
    const int table_order = config().op == fmm::Operator::m2l ? 2 * config().order : config().order;
    layout_.table_bytes = fmm::coefficient_count(table_order) * std::int64_t{sizeof(Real)};
    if (config().symmetry == fmm::Symmetry::real) {  // The coefficients of m < 0 follow from the others.
      layout_.unneeded_bytes =
          inputs_.count * (config().order * (config().order + 1) / 2) * size_of(layout_.output_dtype);
    }
    layout_.item_name = "expansion";
    const double reference_nanoseconds = 10 * quad_loop_terms(config()) + 200.0 * width_ + 1000;
    layout_.reference_units = std::max<std::int64_t>(1, std::llround(1e8 / reference_nanoseconds));

    parameters_ = {{"operator", deck_case.value_or<std::string>("operator", "m2m")},
                   {"order", std::int64_t{config().order}},
                   {"precision", std::string(config().in_double ? "double" : "float")},
                   {"symmetry", deck_case.value_or<std::string>("symmetry", "none")},
                   {"count", inputs_.count}};
    const std::int64_t different = config().shared_shift ? 1 : deck_case.value_or<std::int64_t>("shift_count", 0);
    if (different > 0) parameters_.emplace_back("shift_count", different);
  }

  const WorkLayout& layout() const override { return layout_; }
  Parameters parameters() const override { return parameters_; }

  Slice slice(Span units) const override {
    const Span coefficients{units.first * width_, units.count * width_};
    Slice slice{{coefficients}, coefficients};
    if (!config().shared_shift) slice.inputs.push_back({3 * units.first, 3 * units.count});
    if (config().units_per_row) slice.inputs.push_back(units);
    return slice;
  }

  void check_inputs(const Chunk& host) const override {
    if (config().units_per_row) check_units(static_cast<const Real*>(host.inputs.back()), host.units);
    if (!config().shared_shift) check_shifts(static_cast<const Real*>(host.inputs[1]), host.units);
    const auto* parts = static_cast<const Real*>(host.inputs[0]);
    if (const auto bad = first_not_finite(parts, 2 * width_ * host.units.count)) {
      throw inputs_.coefficients.error_at(host.units.first * width_ + *bad / 2, fmt::format("{}", parts[*bad]),
                                          "coefficients must be finite");
    }
    if (config().symmetry == fmm::Symmetry::real) check_symmetry(host);
  }

  void check_output(const Chunk& host) const override {
    // A NaN that the inputs do not explain is a wrong kernel's, and is left for verify.
    const auto bad = find_first(host.units.count, [&](std::int64_t row) {
      const Coefficient* found = row_of(host.output, row);
      if (!is_finite(found)) return translation(host, row).may_overflow();
      const bool is_at_risk = has_tiny_degree(found) ||
                              has_tiny_power(config().op, config().order, shift_of(host, row), config().in_double);
      return is_at_risk && translation(host, row).underflows_in(widen(found));
    });
    if (!bad) return;
    throw inputs_.units.error(fmt::format(
        "the translation of row {} {} a {}; set this key to the side of the boxes, and store the coefficients "
        "as M/u^n and L*u^(n+1){}",
        host.units.first + *bad, is_finite(row_of(host.output, *bad)) ? "underflows" : "overflows",
        config().in_double ? "double" : "float", config().in_double ? "" : "; or compute in double"));
  }

  Mismatch verify(const Chunk& host, Span sample) const override {
    Mismatch worst;
    for (std::int64_t unit = sample.first; unit < sample.end(); ++unit) {
      const std::int64_t row = unit - host.units.first;
      const Mismatch mismatch = compare_sum({translation(host, row)}, widen(row_of(host.output, row)));
      if (!mismatch.passed) return {mismatch.error, false, fmt::format("row {}, {}", unit, mismatch.detail)};
      worst.error = std::max(worst.error, mismatch.error);
    }
    return worst;
  }

  Arithmetic arithmetic(const Candidate& variant) const override {
    return {translation_flops(config(), variant["algorithm"].as<Algorithm>()) * static_cast<double>(inputs_.count),
            config().in_double};
  }

  std::unique_ptr<Adapter> adapter() const override {
    ContractionConfig complete = config();
    complete.different_shifts = count_shifts(inputs_);
    return contraction_adapter(complete);
  }

 private:
  using Coefficient = std::complex<Real>;

  const ContractionConfig& config() const { return inputs_.config; }

  const Coefficient* row_of(const void* rows, std::int64_t row) const {
    return static_cast<const Coefficient*>(rows) + row * width_;
  }

  greengard::Expansion widen(const Coefficient* row) const { return {row, row + width_}; }

  bool is_finite(const Coefficient* row) const {
    return std::all_of(row, row + width_,
                       [](Coefficient c) { return std::isfinite(c.real()) && std::isfinite(c.imag()); });
  }

  bool has_tiny_degree(const Coefficient* row) const {
    const auto is_tiny = [least = static_cast<Real>(underflow_threshold(config().in_double))](Coefficient c) {
      return std::abs(c.real()) < least && std::abs(c.imag()) < least;
    };
    for (int n = 0; n <= config().order; ++n) {
      if (std::all_of(row + greengard::slot(n, -n), row + greengard::slot(n, n) + 1, is_tiny)) return true;
    }
    return false;
  }

  bool is_exactly_symmetric(const Coefficient* row) const {
    for (int n = 0; n <= config().order; ++n) {
      for (int m = 0; m <= n; ++m) {
        if (row[greengard::slot(n, -m)] != std::conj(row[greengard::slot(n, m)])) return false;
      }
    }
    return true;
  }

  /// `row` counts from the chunk's start.
  greengard::Vector shift_of(const Chunk& host, std::int64_t row) const {
    const Real* d = config().shared_shift ? shared_shift_.data() : static_cast<const Real*>(host.inputs[1]) + 3 * row;
    const greengard::Wide unit =
        config().units_per_row ? static_cast<const Real*>(host.inputs.back())[row] : config().length_unit;
    return {d[0] / unit, d[1] / unit, d[2] / unit};
  }

  Translation translation(const Chunk& host, std::int64_t row) const {
    return {config().op, config().in_double, widen(row_of(host.inputs[0], row)), shift_of(host, row)};
  }

  void check_units(const Real* units, Span rows) const {
    const auto bad =
        find_first(rows.count, [units](std::int64_t i) { return !std::isnormal(units[i]) || units[i] < 0; });
    if (!bad) return;
    throw inputs_.units.error_at(rows.first + *bad, fmt::format("{}", units[*bad]),
                                 "a unit must be positive and finite");
  }

  void check_shifts(const Real* shifts, Span rows) const {
    if (const auto bad = first_not_finite(shifts, 3 * rows.count)) {
      throw inputs_.shifts.error_at(3 * rows.first + *bad, fmt::format("{}", shifts[*bad]), "shifts must be finite");
    }
    if (config().op != fmm::Operator::m2l) return;
    const auto zero = find_first(rows.count, [shifts](std::int64_t row) {
      return shifts[3 * row] == 0 && shifts[3 * row + 1] == 0 && shifts[3 * row + 2] == 0;
    });
    if (!zero) return;
    throw inputs_.shifts.error(fmt::format("row {} of {} is zero, but m2l needs two different centres",
                                           rows.first + *zero, inputs_.shifts.array()->origin()));
  }

  void check_symmetry(const Chunk& host) const {
    const auto bad = find_first(host.units.count, [&](std::int64_t row) {
      return !is_exactly_symmetric(row_of(host.inputs[0], row)) && translation(host, row).asymmetric_slot();
    });
    if (!bad) return;
    const int slot = translation(host, *bad).asymmetric_slot().value_or(0);
    const int n = static_cast<int>(std::sqrt(slot));
    const int m = slot - greengard::slot(n, 0);
    const Coefficient value = row_of(host.inputs[0], *bad)[slot];
    const Coefficient mirror = row_of(host.inputs[0], *bad)[greengard::slot(n, -m)];
    throw inputs_.coefficients.error_at((host.units.first + *bad) * width_ + slot,
                                        fmt::format("{}{:+}i", value.real(), value.imag()),
                                        fmt::format("`symmetry: real` needs C({0}, {1}) = conj C({0}, {2}) = {3}{4:+}i",
                                                    n, m, -m, mirror.real(), -mirror.imag()));
  }

  ContractionInputs inputs_;
  int width_;
  std::vector<Real> shared_shift_;
  WorkLayout layout_;
  Parameters parameters_;
};

class ContractionWorkload : public Workload {
 public:
  std::string name() const override { return "contraction"; }
  std::string summary() const override { return "Translates multipole and local expansions: M2M, M2L or L2L"; }
  std::vector<Key> keys() const override { return contraction_keys(); }

  std::vector<VariantAxis> axes() const override { return contraction_axes(); }

  std::unique_ptr<Problem> prepare(const Case& deck_case) const override {
    if (deck_case.settings.count("boxes") != 0) return level_problem(deck_case);
    ContractionInputs inputs = contraction_inputs(deck_case);
    if (inputs.config.in_double) return std::make_unique<ContractionProblem<double>>(deck_case, std::move(inputs));
    return std::make_unique<ContractionProblem<float>>(deck_case, std::move(inputs));
  }
};

}  // namespace

const Workload& contraction_workload() {
  static const ContractionWorkload workload;
  return workload;
}

}  // namespace perch::app
