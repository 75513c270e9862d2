#pragma once

#include <cstdint>
#include <exception>
#include <vector>

#include "model/workload.hpp"
#include "run/chunk.hpp"

namespace perch::app {

/// Proves variants right on one chunk. The reference checks a sample. Beyond it, every element must have been written,
/// and integer outputs must agree between variants; where they do not, the reference says which is wrong.
class Audit {
 public:
  Audit(const Problem& problem, LoadedChunk& chunk);

  /// Runs a variant on a fresh output, which it leaves holding the result of one pass.
  void examine(const Launch& launch);

  /// One for each call of `examine`. A later variant can prove an earlier one wrong.
  const std::vector<Mismatch>& findings() const { return findings_; }

 private:
  struct Scan {
    std::vector<std::uint64_t> checksums;  ///< One for each piece.
    bool holds_poison = false;
    std::exception_ptr input_error;  ///< From Problem::check_output.
  };

  Scan scan_output();
  Mismatch verify(const std::vector<Span>& spans);
  Mismatch find_unwritten(const Launch& launch, const Scan& poisoned);
  Mismatch cross_check(const Scan& scan);

  const Problem& problem_;
  LoadedChunk& chunk_;
  std::vector<Span> pieces_;
  std::vector<std::uint64_t> agreed_;  ///< The checksums of all variants that have passed.
  std::vector<Mismatch> findings_;
};

}  // namespace perch::app
