#pragma once

// The CUDA runtime's errors, devices and events.

#include <stdexcept>
#include <string>

#include <perch/core/compat.hpp>

#ifdef KOKKOS_ENABLE_CUDA
namespace perch::detail {

inline void check_cuda(cudaError_t status, const char* action) {
  if (status != cudaSuccess) throw std::runtime_error(std::string(action) + " failed: " + cudaGetErrorString(status));
}

/// Events, textures and symbols belong to the thread's current GPU. Kokkos switches that before each of its own calls
/// and leaves it so, and Perch does the same.
inline void select_gpu(int device) { check_cuda(cudaSetDevice(device), "selecting a GPU"); }

/// Whether the stream is being captured into a graph.
inline bool is_capturing(cudaStream_t stream) {
  if (stream == nullptr) return false;
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  check_cuda(cudaStreamIsCapturing(stream, &status), "asking whether a stream is captured");
  return status != cudaStreamCaptureStatusNone;
}

/// Set while this thread captures a launch only to see its kernels. That graph never runs.
inline thread_local bool captures_to_inspect = false;

class Event {
 public:
  explicit Event(int device, unsigned flags = cudaEventDisableTiming) {
    select_gpu(device);
    check_cuda(cudaEventCreateWithFlags(&event_, flags), "creating a CUDA event");
  }
  Event(const Event&) = delete;
  Event& operator=(const Event&) = delete;
  ~Event() { cudaEventDestroy(event_); }

  cudaEvent_t get() const { return event_; }
  void record(cudaStream_t stream) { check_cuda(cudaEventRecord(event_, stream), "recording a CUDA event"); }

  /// What is enqueued on `stream` from now on starts after the event.
  void wait_on(cudaStream_t stream) { check_cuda(cudaStreamWaitEvent(stream, event_, 0), "ordering CUDA streams"); }

 private:
  cudaEvent_t event_ = nullptr;
};

}  // namespace perch::detail
#endif
