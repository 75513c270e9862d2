#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace perch::engine {

/// Enqueues one pass of one variant.
using Launch = std::function<void()>;

/// A GPU kernel as the driver describes it.
struct KernelInfo {
  std::string symbol;  ///< The mangled name, as cuobjdump prints it; empty before CUDA 12.3.
  int registers = 0;
  std::int64_t local_bytes = 0;    ///< Per thread.
  std::int64_t scratch_bytes = 0;  ///< Per team.
  int team_size = 0;
  double occupancy = 0;           ///< Resident threads as a fraction of a multiprocessor's maximum.
  const void* address = nullptr;  ///< The host stub's address, which identifies the binary that holds the kernel.
};

/// An execution-space instance. Work runs in order; on a GPU the calls return before it is done. One thread only.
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

  /// The fraction of the time since the last call that a thread waited for a core; 0 if it is negligible.
  virtual double busy_share() = 0;

  /// The distinct kernels that `launch` runs; none on a CPU. The launch must not fence.
  virtual std::vector<KernelInfo> kernels_of(const Launch& launch) = 0;
};

}  // namespace perch::engine
