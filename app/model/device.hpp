#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "model/result.hpp"

namespace perch::app {

/// Memory, aligned to 64 bytes or more.
using Buffer = std::shared_ptr<std::byte>;

/// Enqueues one pass of one variant on the queue that it was bound to.
using Launch = std::function<void()>;

/// A GPU kernel as the driver describes it.
struct KernelInfo {
  std::string symbol;  ///< The mangled name, as cuobjdump prints it; empty before CUDA 12.3.
  int registers = 0;
  std::int64_t local_bytes = 0;    ///< Per thread.
  std::int64_t scratch_bytes = 0;  ///< Per team.
  int team_size = 0;
  double occupancy = 0;  ///< Resident threads over the most that a multiprocessor can hold.
};

/// An execution-space instance. Work runs in order; on a GPU the calls return before it is done. Main thread only.
class Queue {
 public:
  virtual ~Queue() = default;
  virtual void upload(void* device, const void* host, std::int64_t bytes) = 0;
  virtual void download(void* host, const void* device, std::int64_t bytes) = 0;
  virtual void fill(void* device, std::uint8_t value, std::int64_t bytes) = 0;
  virtual void fence() = 0;

  /// Seconds that `repeats` launches take back to back, by the device's clock where it has one. Fences.
  virtual double time(const Launch& launch, int repeats) = 0;

  /// Evicts everything from the last-level cache.
  virtual void flush_cache() = 0;

  /// The distinct kernels behind a launch; none on a CPU.
  virtual std::vector<KernelInfo> kernels_of(const Launch& launch) = 0;
};

/// The GPU, or the CPU's threads. Failures are thrown as SystemError. Main thread only.
class Device {
 public:
  virtual ~Device() = default;

  /// Everything but the ceilings.
  virtual Machine describe() const = 0;

  /// Fills in copy_gbs, the FMA rates and launch_seconds. Takes about a second.
  virtual void measure_ceilings(Machine& machine) = 0;

  /// Limits for `perch info`, as name and value.
  virtual Parameters limits() const = 0;

  /// Whether kernels run on host memory, so that nothing needs a transfer.
  virtual bool is_host() const = 0;

  /// Free memory on a GPU. For the host, see free_host_bytes.
  virtual std::int64_t free_bytes() const = 0;

  /// Uninitialised device memory; on a CPU, first touched by the threads that will use it.
  virtual Buffer allocate(const std::string& label, std::int64_t bytes) = 0;

  /// Host memory that transfers can overlap with kernels. Slow to allocate, so meant for streaming.
  virtual Buffer allocate_pinned(const std::string& label, std::int64_t bytes) = 0;

  /// Queue 0 is the default instance. On a GPU, others run beside it.
  virtual Queue& queue(int index) = 0;
};

}  // namespace perch::app
