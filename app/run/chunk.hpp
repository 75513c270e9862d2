#pragma once

#include <cstdint>
#include <vector>

#include "model/workload.hpp"
#include "run/context.hpp"

namespace perch::app {

/// The bytes that a span of units takes.
struct Footprint {
  std::int64_t inputs = 0;
  std::int64_t output = 0;
  std::int64_t total() const { return inputs + output; }
};

Footprint footprint(const Problem& problem, Span units);

/// The part of a chunk that holds `units`.
Chunk part_of(const Problem& problem, const Chunk& chunk, Span units);

/// The bytes that one rank's chunk may take on the host, and on a GPU.
std::int64_t host_allowance(const RunContext& context);
std::int64_t device_allowance(const RunContext& context);

/// A span of units with its inputs read, checked and uploaded through queue 0. On a CPU, host and device share them.
class LoadedChunk {
 public:
  /// Throws SystemError, before it allocates, if the memory is not there.
  LoadedChunk(const Problem& problem, Span units, RunContext& context);

  const Chunk& host() const { return host_; }
  const Chunk& device() const { return device_; }
  Queue& queue() const { return queue_; }

  /// Readies the output for one pass: fills it with `poison`, or with input 0 if the problem works in place.
  void reset_output(std::uint8_t poison = 0xFF);

  /// Brings the output of these spans of units to host(), and fences.
  void fetch_output(const std::vector<Span>& spans);

  /// A host chunk for some of the units, with their output. On a GPU that passes through a pinned buffer, which is far
  /// quicker than fetch_output, and lasts only until the next call.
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
