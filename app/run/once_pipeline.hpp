#pragma once

#include <future>
#include <vector>

#include "run/once_plan.hpp"
#include "run/output_writer.hpp"

namespace perch::app {

/// Moves chunks from the inputs through the device to the output. Reading and writing have threads of their own;
/// only the calling thread touches the device.
class Pipeline {
 public:
  Pipeline(const Problem& problem, const ChunkPlan& plan, Adapter& adapter, Candidate variant, Device& device,
           OutputWriter& output);
  Pipeline(const Pipeline&) = delete;
  Pipeline& operator=(const Pipeline&) = delete;
  ~Pipeline();

  /// The number of step() calls that finishes all chunks.
  std::int64_t steps() const { return plan_.chunks() + plan_.slots(); }

  /// Advances every chunk in flight by one stage. Rethrows any stage's exception.
  void step(std::int64_t number);

  /// The worst error and the first failure among the finished chunks.
  const Mismatch& checked() const { return checked_; }

 private:
  /// A buffer for each input, then one for the output.
  using Buffers = std::vector<Buffer>;

  /// A chunk in flight. The futures are declared last, so that they join their threads before the buffers are freed.
  struct Slot {
    Buffers buffers;
    Chunk host;
    Launch launch;
    std::future<void> read;
    std::shared_future<Mismatch> written;
  };

  Slot& slot_of(std::int64_t chunk) { return slots_[chunk % plan_.slots()]; }
  Queue& queue_of(std::int64_t chunk) { return device_.queue(static_cast<int>(chunk % plan_.queues())); }

  void start_reading(std::int64_t chunk);
  void enqueue(std::int64_t chunk);
  void start_writing(std::int64_t chunk);
  Mismatch check_and_write(const Chunk& host, const std::shared_future<Mismatch>& previous) const;

  const Problem& problem_;
  ChunkPlan plan_;
  Adapter& adapter_;
  Candidate variant_;
  Device& device_;
  OutputWriter& output_;
  Mismatch checked_;
  std::vector<Buffers> device_buffers_;  ///< One set per queue; none on a CPU.
  std::vector<Slot> slots_;
};

}  // namespace perch::app
