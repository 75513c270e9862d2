#pragma once

#include <cstdint>
#include <exception>
#include <vector>

#include "model/workload.hpp"
#include "run/chunk.hpp"

namespace perch::app {

/// Checks variants on one chunk. The reference checks a sample and all non-finite output. Every element must have been
/// written, and integer outputs must agree between variants; where they differ, the reference decides which is wrong.
class Audit {
 public:
  /// `units` must lie within the chunk.
  Audit(const Problem& problem, LoadedChunk& chunk, Span units, const Ranks& ranks);

  /// Checks the output of one pass of `launch` after reset_output(), and leaves the result in place. Collective.
  engine::Finding check(const Launch& launch);

 private:
  struct Scan {
    std::vector<std::uint64_t> checksums;  ///< One for each piece.
    std::vector<Span> not_finite;          ///< Pieces with a NaN or infinity that have not passed before.
    bool holds_poison = false;
    std::exception_ptr input_error;  ///< From Problem::check_output.
  };

  Scan scan_output();
  Mismatch verify(const std::vector<Span>& spans);
  Mismatch find_unwritten(const Launch& launch, const Scan& poisoned);
  engine::Finding cross_check(const Scan& scan);

  const Problem& problem_;
  LoadedChunk& chunk_;
  Span units_;
  const Ranks& ranks_;
  std::vector<Span> pieces_;
  std::vector<std::uint64_t> agreed_;  ///< The checksums of the last variant that passed.
};

}  // namespace perch::app
