#pragma once

#include <cstdint>
#include <vector>

#include "model/workload.hpp"
#include "run/context.hpp"

namespace perch::app {

/// The bytes that a span of units occupies.
struct Footprint {
  std::int64_t inputs = 0;
  std::int64_t output = 0;
  std::int64_t total() const { return inputs + output; }
};

Footprint footprint(const Problem& problem, Span units);

/// The part of a chunk that holds `units`.
Chunk part_of(const Problem& problem, const Chunk& chunk, Span units);

/// The bytes that one rank may allocate for a chunk, on the host and on the device.
std::int64_t host_allowance(const RunContext& context);
std::int64_t device_allowance(const RunContext& context);

/// A span of units whose inputs are read, checked and uploaded on queue 0. On a CPU, host and device buffers are the
/// same.
class LoadedChunk {
 public:
  /// Throws SystemError, before it allocates, if the memory is not there.
  LoadedChunk(const Problem& problem, Span units, RunContext& context);

  const Chunk& host() const { return host_; }
  const Chunk& device() const { return device_; }
  Queue& queue() const { return queue_; }

  /// Readies the output for one pass: fills it with `poison`, or with input 0 if the problem works in place.
  void reset_output(std::uint8_t poison = 0xFF);

  /// Copies the output of these spans of units to host(), and fences.
  void fetch_output(const std::vector<Span>& spans);

  /// A host chunk with the output of some units, valid until the next call. A GPU copies it to a pinned buffer, which
  /// is much faster than fetch_output.
  Chunk view(Span units);

 private:
  const Problem& problem_;
  Device& memory_;
  Queue& queue_;
  Chunk host_;
  Chunk device_;
  std::int64_t output_bytes_ = 0;
  std::vector<Buffer> buffers_;
  Buffer staging_;
  std::int64_t staging_bytes_ = 0;
};

}  // namespace perch::app
