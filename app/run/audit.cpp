#include "run/audit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <limits>

#include "arrays/in_parallel.hpp"
#include "run/verify.hpp"

namespace perch::app {
namespace {

constexpr std::size_t pieces_per_view = 64;

struct Digest {
  std::uint64_t checksum = 0;
  bool holds_poison = false;  ///< Some element has all bits set, as an unwritten one would.
  bool all_finite = true;
};

Digest digest(const void* data, std::int64_t bytes, DType dtype) {
  const int lane_bits = 8 * size_of(dtype) / (info(dtype).kind == 'c' ? 2 : 1);
  const std::uint64_t lowest_bits = ~std::uint64_t{0} / (~std::uint64_t{0} >> (64 - lane_bits));
  std::uint64_t sum = 0;
  std::uint64_t poison = 0;
  const auto add = [&](std::int64_t offset, std::size_t size) {
    std::uint64_t word = 0;
    std::memcpy(&word, static_cast<const std::byte*>(data) + offset, size);
    // Each step is invertible, so one wrong word always changes the sum; the offset makes order matter.
    const std::uint64_t mixed = (word + static_cast<std::uint64_t>(offset) * 0x9E3779B97F4A7C15) * 0xD6E8FEB86659FD93;
    sum += mixed ^ (mixed >> 32);
    poison |= (~word - lowest_bits) & word;  // Subtracting borrows through a lane of ~word only if it is zero.
  };
  const std::int64_t whole = bytes / 8 * 8;
  for (std::int64_t offset = 0; offset < whole; offset += 8) add(offset, 8);
  if (whole < bytes) add(whole, static_cast<std::size_t>(bytes - whole));
  return {sum, (poison & (lowest_bits << (lane_bits - 1))) != 0};
}

Mismatch fault_in(const Problem& problem, Span units, const char* fault) {
  const Span elements = problem.slice(units).output;
  return {std::numeric_limits<double>::infinity(), false,
          fmt::format("some of the output's elements {} to {} {}", elements.first, elements.end() - 1, fault)};
}

}  // namespace

Audit::Audit(const Problem& problem, LoadedChunk& chunk, Span units, const Ranks& ranks)
    : problem_(problem), chunk_(chunk), units_(units), ranks_(ranks), pieces_(cut_into_pieces(problem, units)) {}

Audit::Scan Audit::scan_output() {
  std::vector<Digest> digests(pieces_.size());
  Scan scan;
  for (std::size_t first = 0; first < pieces_.size(); first += pieces_per_view) {
    const std::size_t count = std::min(pieces_per_view, pieces_.size() - first);
    const Chunk view = chunk_.view({pieces_[first].first, pieces_[first + count - 1].end() - pieces_[first].first});
    try {
      in_parallel(count, [&](std::size_t i) {
        const Chunk piece = part_of(problem_, view, pieces_[first + i]);
        digests[first + i] =
            digest(piece.output, footprint(problem_, piece.units).output, problem_.layout().output_dtype);
        digests[first + i].all_finite = output_is_finite(problem_, piece);
        problem_.check_output(piece);
      });
    } catch (const InputError&) {
      if (!scan.input_error) scan.input_error = std::current_exception();
    }
  }
  for (const Digest& piece : digests) {
    const std::size_t i = scan.checksums.size();
    if (!piece.all_finite && (agreed_.empty() || agreed_[i] != piece.checksum)) scan.not_finite.push_back(pieces_[i]);
    scan.checksums.push_back(piece.checksum);
    scan.holds_poison = scan.holds_poison || piece.holds_poison;
  }
  return scan;
}

Mismatch Audit::verify(const std::vector<Span>& spans) {
  if (spans.empty()) return {};
  chunk_.fetch_output(problem_.layout().one_chunk ? std::vector{units_} : spans);
  return verify_spans(problem_, part_of(problem_, chunk_.host(), units_), spans);
}

/// The poison value may be a correct result. Elements that were written stay the same with another poison.
Mismatch Audit::find_unwritten(const Launch& launch, const Scan& poisoned) {
  if (!poisoned.holds_poison || problem_.layout().in_place) return {};
  chunk_.reset_output(0);
  launch();
  const Scan zeroed = scan_output();
  for (std::size_t i = 0; i < pieces_.size(); ++i) {
    if (zeroed.checksums[i] != poisoned.checksums[i]) return fault_in(problem_, pieces_[i], "were never written");
  }
  return {};
}

engine::Finding Audit::cross_check(const Scan& scan) {
  const char kind = info(problem_.layout().output_dtype).kind;
  engine::Finding finding{verify(scan.not_finite)};
  // Floating-point outputs are not compared, since variants may round differently.
  for (std::size_t i = 0; i < agreed_.size() && kind != 'f' && kind != 'c'; ++i) {
    if (scan.checksums[i] == agreed_[i]) continue;
    if (Mismatch mine = verify({pieces_[i]}); !mine.passed) return {mine};
    if (finding.earlier.passed) finding.earlier = fault_in(problem_, pieces_[i], "differ from the reference");
  }
  if (finding.own.passed) agreed_ = scan.checksums;
  return finding;
}

engine::Finding Audit::check(const Launch& launch) {
  const Scan scan = scan_output();
  engine::Finding finding{find_unwritten(launch, scan)};
  if (finding.own.passed) {
    // Thrown only now, because the poison is a NaN that check_output would blame on the inputs.
    if (scan.input_error) std::rethrow_exception(scan.input_error);
    finding.own = verify(spread_sample(units_, problem_.layout().reference_units));
  }
  if (finding.own.passed) {
    const engine::Finding beyond = cross_check(scan);
    finding = {worse_of(finding.own, beyond.own), beyond.earlier};
  }
  return {worst_over_ranks(finding.own, ranks_), worst_over_ranks(finding.earlier, ranks_)};
}

}  // namespace perch::app
