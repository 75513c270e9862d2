#include "run/verify.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <numeric>
#include <utility>

#include "arrays/in_parallel.hpp"
#include "run/chunk.hpp"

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
  if (earlier.passed && (!later.passed || std::isnan(later.error))) {
    earlier = {earlier.error, false, later.detail};
  } else if (earlier.passed && !later.detail.empty() &&
             std::pair(later.limited_by_rounding, later.error) >=
                 std::pair(earlier.limited_by_rounding, earlier.error)) {
    earlier = {earlier.error, true, later.detail, later.limited_by_rounding};
  }
  if (std::isnan(later.error) || later.error > earlier.error) earlier.error = later.error;
  return earlier;
}

Mismatch worst_over_ranks(const Mismatch& mine, const Ranks& ranks) {
  const auto errors = ranks.gather_values(mine.error);
  const auto passed = ranks.gather_values(static_cast<char>(mine.passed));
  const auto limited = ranks.gather_values(static_cast<char>(mine.limited_by_rounding));
  const auto details = ranks.gather(mine.detail);
  Mismatch worst;
  for (int rank = 0; rank < ranks.size(); ++rank) {
    worst = worse_of(worst, {errors[rank], passed[rank] != 0, details[rank], limited[rank] != 0});
  }
  return worst;
}

Mismatch verify_spans(const Problem& problem, const Chunk& host, const std::vector<Span>& spans) {
  if (const std::optional<Mismatch> all = problem.verify_together(host, spans)) return *all;
  std::vector<Mismatch> parts(spans.size());
  in_parallel(spans.size(), [&](std::size_t i) { parts[i] = problem.verify(host, spans[i]); });
  return std::accumulate(parts.begin(), parts.end(), Mismatch{}, worse_of);
}

std::vector<Span> cut_into_pieces(const Problem& problem, Span units) {
  constexpr std::int64_t piece_bytes = 1 << 19;
  const std::int64_t step = units.count / (footprint(problem, units).output / piece_bytes + 1) + 1;
  std::vector<Span> pieces;
  for (std::int64_t first = units.first; first < units.end(); first += step)
    pieces.push_back({first, std::min(step, units.end() - first)});
  return pieces;
}

bool output_is_finite(const Problem& problem, const Chunk& host) {
  const DTypeInfo& type = info(problem.layout().output_dtype);
  if (type.kind != 'f' && type.kind != 'c') return true;
  const auto none_has_all = [&](auto exponent_bits) {
    using Bits = decltype(exponent_bits);
    const auto* numbers = static_cast<const Bits*>(host.output);
    const std::int64_t count = footprint(problem, host.units).output / sizeof(Bits);
    Bits found = 0;
    for (std::int64_t i = 0; i < count; ++i) found |= (numbers[i] & exponent_bits) == exponent_bits;
    return found == 0;
  };
  const int bytes = type.kind == 'c' ? type.bytes / 2 : type.bytes;
  return bytes == 2   ? none_has_all(std::uint16_t{0x7C00})
         : bytes == 4 ? none_has_all(0xFFU << 23)
                      : none_has_all(std::uint64_t{0x7FF} << 52);
}

Mismatch verify_spread(const Problem& problem, const Chunk& host, std::int64_t most) {
  std::vector<Span> pieces = cut_into_pieces(problem, host.units);
  in_parallel(pieces.size(), [&](std::size_t i) {
    if (output_is_finite(problem, part_of(problem, host, pieces[i]))) pieces[i].count = 0;
  });
  std::vector<Span> spans = spread_sample(host.units, most);
  std::copy_if(pieces.begin(), pieces.end(), std::back_inserter(spans), [](Span piece) { return piece.count > 0; });
  return verify_spans(problem, host, spans);
}

}  // namespace perch::app
