#include "workloads/contraction/level.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "arrays/generate.hpp"
#include "workloads/contraction/accuracy.hpp"
#include "workloads/contraction/generate.hpp"
#include "workloads/operand.hpp"

namespace perch::app {
namespace {

std::int64_t total_entries(int boxes) {
  std::int64_t seen = 0;
  std::int64_t touching = 0;
  for (int at = 0; at < boxes; ++at) {
    seen += neighbour_range(boxes, at, true).count;
    touching += neighbour_range(boxes, at, false).count;
  }
  return seen * seen * seen - touching * touching * touching;
}

template <class Real>
class LevelProblem : public Problem {
 public:
  explicit LevelProblem(LevelConfig config)
      : config_(std::move(config)), width_(fmm::coefficient_count(config_.order)) {
    layout_.units = config_.multipoles->shape()[0];
    layout_.output_dtype = config_.in_double ? DType::float64 : DType::float32;
    layout_.output_shape = config_.multipoles->shape();
    layout_.items = total_entries(config_.boxes);
    layout_.item_name = "translation";
    layout_.table_bytes = config_.multipoles->bytes() / 2 + 7 * layout_.items;  // An entry is an index and an offset.
    layout_.reference_units = std::max<std::int64_t>(1, 500'000 / ((10 * width_ + 200) * width_ + 1000));
  }

  const WorkLayout& layout() const override { return layout_; }

  Parameters parameters() const override {
    return {{"operator", std::string("m2l")},
            {"order", std::int64_t{config_.order}},
            {"precision", std::string(config_.in_double ? "double" : "float")},
            {"symmetry", std::string("real")},
            {"boxes", std::int64_t{config_.boxes}}};
  }

  Slice slice(Span units) const override { return {{}, {units.first * width_, units.count * width_}}; }

  Mismatch verify(const Chunk& host, Span sample) const override {
    Mismatch worst;
    std::vector<std::complex<Real>> row(width_);
    for (std::int64_t box = sample.first; box < sample.end(); ++box) {
      std::vector<Translation> terms;
      for (const auto& [source, offset] : interaction_list(config_.boxes, box)) {
        config_.multipoles->read({source * width_, width_}, row.data());
        terms.push_back({fmm::Operator::m2l, config_.in_double, {row.begin(), row.end()}});
        std::copy(offset.begin(), offset.end(), terms.back().shift.begin());
      }
      const Mismatch mismatch =
          compare_sum(terms, unfolded(static_cast<const Real*>(host.output) + (box - host.units.first) * width_));
      if (!mismatch.passed) return {mismatch.error, false, fmt::format("box {}, {}", box, mismatch.detail)};
      worst.error = std::max(worst.error, mismatch.error);
    }
    return worst;
  }

  Arithmetic arithmetic(const Candidate& /*variant*/) const override {
    return {4 * std::pow(config_.order + 1, 3) * static_cast<double>(layout_.items), config_.in_double};
  }

  std::unique_ptr<Adapter> adapter() const override { return level_adapter(config_); }

 private:
  greengard::Expansion unfolded(const Real* row) const {
    greengard::Expansion expansion(width_);
    for (int n = 0; n <= config_.order; ++n) {
      for (int m = 0; m <= n; ++m) {
        const greengard::Complex value(row[greengard::slot(n, m)], m == 0 ? 0 : row[greengard::slot(n, -m)]);
        expansion[greengard::slot(n, -m)] = std::conj(value);
        expansion[greengard::slot(n, m)] = value;
      }
    }
    return expansion;
  }

  LevelConfig config_;
  std::int64_t width_;
  WorkLayout layout_;
};

}  // namespace

std::unique_ptr<Problem> level_problem(const Case& deck_case) {
  for (const char* key : {"coefficients", "shifts", "count", "size", "shift_count", "length_unit"})
    refuse_both(deck_case, key, "boxes");
  for (const auto& [key, value] : {std::pair<std::string, std::string>{"operator", "m2l"}, {"symmetry", "real"}}) {
    if (deck_case.value_or(key, value) != value) throw deck_case.error(key, "with `boxes` it must be " + value);
  }
  ContractionConfig generated;
  generated.symmetry = fmm::Symmetry::real;
  generated.order = static_cast<int>(deck_case.value_or<std::int64_t>("order", 10));
  generated.in_double = deck_case.value_or<std::string>("precision", "double") == "double";
  const std::int64_t boxes = *deck_case.find<std::int64_t>("boxes");
  const LevelConfig config{
      generated.order, generated.in_double, static_cast<int>(boxes),
      generate_expansions(generated, boxes * boxes * boxes, seed_for_key(deck_case.seed, "coefficients"))};
  if (config.in_double) return std::make_unique<LevelProblem<double>>(config);
  return std::make_unique<LevelProblem<float>>(config);
}

}  // namespace perch::app
