#pragma once

#include <cstdint>
#include <exception>
#include <vector>

#include "model/workload.hpp"
#include "run/chunk.hpp"

namespace perch::app {

/// Checks variants on one chunk. The reference checks a sample, and wherever a number is not finite. Beyond that, every
/// element must have been written, and integer outputs must agree between variants; where they do not, the reference
/// says which is wrong.
class Audit {
 public:
  /// Covers `units`, which the chunk holds.
  Audit(const Problem& problem, LoadedChunk& chunk, Span units, const Ranks& ranks);

  /// Judges what one pass of `launch` has left on a fresh output, and leaves it so. Collective.
  engine::Finding check(const Launch& launch);

 private:
  struct Scan {
    std::vector<std::uint64_t> checksums;  ///< One for each piece.
    std::vector<Span> not_finite;          ///< The pieces with such a number that no variant has passed with.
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
