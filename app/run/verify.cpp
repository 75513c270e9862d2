#include "run/verify.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "run/in_parallel.hpp"

namespace perch::app {

std::vector<Span> spread_sample(Span units, std::int64_t most) {
  constexpr std::int64_t most_runs = 64;
  const std::int64_t taken = std::min(units.count, std::max<std::int64_t>(most, 2));
  const std::int64_t runs = std::min(taken, most_runs);
  const auto even_part = [](std::int64_t total, std::int64_t parts, std::int64_t i) {
    return total / parts + (i < total % parts ? 1 : 0);
  };

  std::vector<Span> spans;
  std::int64_t first = units.first;
  for (std::int64_t run = 0; run < runs; ++run) {
    if (run > 0) first = spans.back().end() + even_part(units.count - taken, runs - 1, run - 1);
    spans.push_back({first, even_part(taken, runs, run)});
  }
  return spans;
}

Mismatch worse_of(Mismatch earlier, const Mismatch& later) {
  if (std::isnan(later.error) || later.error > earlier.error) earlier.error = later.error;
  if (earlier.passed && (!later.passed || std::isnan(later.error))) return {earlier.error, false, later.detail};
  return earlier;
}

Mismatch worst_over_ranks(const Mismatch& mine, const Ranks& ranks) {
  const auto errors = ranks.gather_values(mine.error);
  const auto passed = ranks.gather_values(static_cast<char>(mine.passed));
  const auto details = ranks.gather(mine.detail);
  Mismatch worst;
  for (int rank = 0; rank < ranks.size(); ++rank) {
    worst = worse_of(worst, {errors[rank], passed[rank] != 0, details[rank]});
  }
  return worst;
}

Mismatch verify_spans(const Problem& problem, const Chunk& host, const std::vector<Span>& spans) {
  std::vector<Mismatch> parts(spans.size());
  in_parallel(spans.size(), [&](std::size_t i) { parts[i] = problem.verify(host, spans[i]); });
  return std::accumulate(parts.begin(), parts.end(), Mismatch{}, worse_of);
}

Mismatch verify_spread(const Problem& problem, const Chunk& host, std::int64_t most) {
  return verify_spans(problem, host, spread_sample(host.units, most > 0 ? most : problem.layout().reference_units));
}

}  // namespace perch::app
