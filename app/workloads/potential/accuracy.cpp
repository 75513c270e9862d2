#include "workloads/potential/accuracy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <queue>
#include <set>
#include <utility>

#include <perch/fmm/options.hpp>

#include "arrays/generate.hpp"
#include "arrays/in_parallel.hpp"
#include "workloads/search.hpp"

namespace perch::app {
namespace {

/// `kind` is 0 for the potentials and 1 for the gradients.
template <class Real>
class FieldVerifier {
 public:
  FieldVerifier(const PotentialConfig& config, const FieldReference<Real>& reference, const Chunk& host)
      : config_(config), reference_(reference), host_(host), kinds_(config.gradient ? 2 : 1) {}

  Mismatch verify(std::vector<std::int64_t> rows) {
    const auto not_finite = [this](std::int64_t row) { return !std::isfinite(square(row, 0) + square(row, 1)); };
    if (const auto row = find_first(host_.units.count, not_finite)) {
      sum_at({*row});
      return {std::numeric_limits<double>::infinity(), false,
              fmt::format("target {} is not finite{}", host_.units.first + *row, range_fault())};
    }
    for (int kind = 0; kind < kinds_; ++kind) find_largest(kind);
    sum_at({largest_.begin(), largest_.end()});

    // A small sample that hits one of the few targets with a large error overestimates the total. So an error up to 30
    // times the bound is measured again with 8 times the sample, at most twice.
    for (int round = 0;; ++round) {
      sum_at(rows);
      const Errors errors[] = {errors_of(0), errors_of(1)};
      const double excess = std::max(errors[0].excess, errors[1].excess);
      const auto count = std::min(host_.units.count, 8 * static_cast<std::int64_t>(rows.size()));
      if (excess <= 1 || excess > 30 || round == 2) return judged(errors);
      rows.resize(count);
      for (std::int64_t i = 0; i < count; ++i) {
        const std::int64_t first = i * host_.units.count / count;
        const auto length = static_cast<std::uint64_t>((i + 1) * host_.units.count / count - first);
        rows[i] = first + static_cast<std::int64_t>(random_bits(round, i) % length);
      }
    }
  }

 private:
  struct Errors {
    double relative = 0;
    double allowed = 0;  ///< The tolerance's bound on `relative`.
    double excess = 0;   ///< error / max(the tolerance's bound, the rounding bound).
  };

  static int first_column(int kind) { return kind; }
  int last_column(int kind) const { return kind == 0 || kinds_ == 1 ? 1 : 4; }

  long double found(std::int64_t row, int column) const {
    return static_cast<const Real*>(host_.output)[last_column(1) * row + column];
  }

  long double square(std::int64_t row, int kind) const {
    long double sum = 0;
    for (int column = first_column(kind); column < last_column(kind); ++column)
      sum += found(row, column) * found(row, column);
    return sum;
  }

  /// The field's norm is taken from the output, so its largest values are always checked: a wrong one would inflate it.
  void find_largest(int kind) {
    constexpr std::size_t kept = 8;
    using Entry = std::pair<long double, std::int64_t>;
    std::priority_queue<Entry, std::vector<Entry>, std::greater<>> largest;
    for (std::int64_t row = 0; row < host_.units.count; ++row) {
      const long double own = square(row, kind);
      found_squares_[kind] += own;
      if (largest.size() < kept || own > largest.top().first) largest.emplace(own, row);
      if (largest.size() > kept) largest.pop();
    }
    for (; !largest.empty(); largest.pop()) largest_.insert(largest.top().second);
  }

  void sum_at(const std::vector<std::int64_t>& rows) {
    std::vector<std::pair<const std::int64_t, DirectSum>*> added;
    for (const std::int64_t row : rows) {
      if (const auto [entry, is_new] = sums_.try_emplace(row); is_new) added.push_back(&*entry);
    }
    in_parallel(added.size(), [&](std::size_t i) { added[i]->second = reference_.at(host_, added[i]->first); });
  }

  Errors errors_of(int kind) const {
    const auto others = static_cast<long double>(host_.units.count) - largest_.size();
    long double error = 0, size = found_squares_[kind], magnitude = 0;
    for (const auto& [row, sum] : sums_) {
      const long double weight = largest_.count(row) != 0 ? 1 : others / (sums_.size() - largest_.size());
      magnitude += weight * sum.magnitudes[kind] * sum.magnitudes[kind];
      for (int column = first_column(kind); column < last_column(kind); ++column) {
        const long double difference = sum.field[column] - found(row, column);
        error += weight * difference * difference;
        size += weight * difference * (sum.field[column] + found(row, column));
      }
    }
    const double allowed = config_.solver.tolerance * (kind == 0 ? 1 : fmm::gradient_tolerance_factor);
    if (error == 0) return {0, allowed, 0};
    error = std::sqrt(error);
    size = std::sqrt(std::max(size, 0.0L));
    const long double rounding = fmm::term_rounding(config_.in_double) * std::sqrt(magnitude);
    return {static_cast<double>(error / size), allowed,
            static_cast<double>(error / std::max(allowed * size, rounding))};
  }

  Mismatch judged(const Errors (&errors)[2]) const {
    const char* const names[] = {"potentials", "gradients"};
    std::string figures;
    bool limited = false;
    for (int kind = 0; kind < kinds_; ++kind) {
      const Errors& own = errors[kind];
      if (!(own.excess <= 1)) {
        return {own.relative, false,
                fmt::format("the {} at {} targets have a relative error of {:.2g}, above {:.2g}{}", names[kind],
                            sums_.size(), own.relative, own.allowed, range_fault())};
      }
      figures += fmt::format("{}{:.2g} in the {}", kind > 0 ? " and " : "", own.relative, names[kind]);
      limited = limited || own.relative > own.allowed;
    }
    if (!limited) return {errors[0].relative, true, fmt::format("The relative L2 error is {}.", figures)};
    return {errors[0].relative, true,
            fmt::format("The tolerance is not met: the terms cancel, and the result is limited by rounding. Its "
                        "relative L2 error is {}.{}",
                        figures, config_.in_double ? "" : " Double would give more digits."),
            true};
  }

  /// A suffix for a message if the distances or the field are outside the solver's range; otherwise empty.
  std::string range_fault() const {
    const long double max_spread = config_.gradient && !config_.in_double ? 1e19 : 1e25;
    std::array<long double, 2> greatest{};
    for (const auto& [row, sum] : sums_) {
      if (sum.spread > max_spread)
        return fmt::format("; the distances differ by more than the solver's limit, a factor of {:.0e}", max_spread);
      for (const int kind : {0, 1}) greatest[kind] = std::max(greatest[kind], sum.magnitudes[kind]);
    }
    const long double least = std::min(greatest[0], greatest[kinds_ - 1]);
    const bool underflows = least > 0 && least < std::numeric_limits<Real>::min();
    return underflows ? "; the field underflows, so change the unit of charge or of length" : "";
  }

  const PotentialConfig& config_;
  const FieldReference<Real>& reference_;
  const Chunk& host_;
  int kinds_;
  std::array<long double, 2> found_squares_{};
  std::set<std::int64_t> largest_;
  std::map<std::int64_t, DirectSum> sums_;  ///< By row of the chunk.
};

}  // namespace

template <class Real>
Mismatch verify_field(const PotentialConfig& config, const FieldReference<Real>& reference, const Chunk& host,
                      const std::vector<Span>& sample) {
  std::vector<std::int64_t> rows;
  for (const Span span : sample) {
    for (std::int64_t unit = span.first; unit < span.end(); ++unit) rows.push_back(unit - host.units.first);
  }
  return FieldVerifier<Real>(config, reference, host).verify(std::move(rows));
}

template Mismatch verify_field<float>(const PotentialConfig&, const FieldReference<float>&, const Chunk&,
                                      const std::vector<Span>&);
template Mismatch verify_field<double>(const PotentialConfig&, const FieldReference<double>&, const Chunk&,
                                       const std::vector<Span>&);

}  // namespace perch::app
