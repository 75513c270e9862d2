#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "model/result.hpp"

namespace perch::app {

/// Memory, aligned to 64 bytes or more.
using Buffer = std::shared_ptr<std::byte>;

/// The GPU, or the CPU's threads. Failures are thrown as SystemError. Main thread only.
class Device {
 public:
  virtual ~Device() = default;

  /// Describes the machine, without measuring its ceilings.
  virtual Machine describe() const = 0;

  /// Fills in copy_gbs, the FMA rates and launch_seconds. Takes about a second.
  virtual void measure_ceilings(Machine& machine) = 0;

  /// Limits for `perch info`, as name and value.
  virtual Parameters limits() const = 0;

  /// Whether kernels run on host memory, so that nothing needs a transfer.
  virtual bool is_host() const = 0;

  /// Free memory on a GPU, or 0 if its backend cannot tell. For the host, see free_host_bytes.
  virtual std::int64_t free_bytes() const = 0;

  /// Uninitialised device memory; on a CPU, first touched by the threads that will use it.
  virtual Buffer allocate(const std::string& label, std::int64_t bytes) = 0;

  /// Host memory that transfers can overlap with kernels. Slow to allocate, so meant for streaming.
  virtual Buffer allocate_pinned(const std::string& label, std::int64_t bytes) = 0;

  /// Queue 0 is the default instance. On a GPU, the others run concurrently with it.
  virtual Queue& queue(int index) = 0;
};

}  // namespace perch::app
