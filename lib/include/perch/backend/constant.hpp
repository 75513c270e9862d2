#pragma once

// CUDA's constant memory, shared between tables, streams and host threads.

#include <algorithm>
#include <cstdint>
#include <map>
#include <mutex>
#include <utility>
#include <vector>

#include <perch/backend/cuda/runtime.hpp>
#include <perch/core/error.hpp>

/// The bytes of constant memory that Perch reserves in each translation unit that uses the `constant` placement, or
/// once per program with relocatable device code. Of the 64 KiB, Kokkos 4 uses 32, and Kokkos 5 with nvcc none unless
/// device code is relocatable. Lower this to make room for your own constants.
#ifndef PERCH_CONSTANT_BYTES
#define PERCH_CONSTANT_BYTES (30 * 1024)
#endif

namespace perch::detail {

/// A table that a launch needs in constant memory.
struct ConstantRequest {
  std::uint64_t table = 0;
  std::uint64_t version = 0;
  const void* device_data = nullptr;
  int bytes = 0;       ///< A multiple of 16.
  int offset = 0;      ///< The table's byte offset, once resident.
  bool fixed = false;  ///< The kernel was compiled for that offset.
};

#ifdef KOKKOS_ENABLE_CUDA

/// The GPU of Kokkos's default instance. Each GPU has its own copy of a symbol, and only this one's is filled.
inline int constant_device() {
  static const int device = Kokkos::Cuda().cuda_device();
  return device;
}

/// Tracks which tables one `__constant__` symbol holds. Tables stay until they change or their room is needed, and
/// streams are ordered by events, so the host never waits.
class ConstantArena {
 public:
  using Upload = cudaError_t (*)(const ConstantRequest&, cudaStream_t);

  /// Keeps tables in place from acquire until the launch that reads them has been enqueued.
  class Lease {
   public:
    Lease() = default;
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;

    ~Lease() {
      if (done_ != nullptr) cudaEventRecord(done_->get(), stream_);
    }

    bool held() const { return lock_.owns_lock(); }

   private:
    friend ConstantArena;
    std::unique_lock<std::mutex> lock_;
    Event* done_ = nullptr;
    cudaStream_t stream_ = nullptr;
  };

  ConstantArena(int capacity, Upload upload) : capacity_(capacity), upload_(upload) {}

  /// Makes all the tables of one launch resident, and sets their offsets. They are contiguous from offset `home`, or
  /// anywhere if `home` is negative.
  void acquire(Lease& lease, cudaStream_t stream, ConstantRequest* requests, int count, int home) {
    for (int i = 0; i < count && home >= 0; home += requests[i++].bytes) {
      requests[i].offset = home;
      requests[i].fixed = true;
    }
    lease.lock_ = std::unique_lock(mutex_);
    if (captures_to_inspect) return;
    if (is_capturing(stream)) {
      throw UnsupportedLaunch(
          "placement constant cannot be captured into a graph: by a replay, another table may have its place");
    }
    // Other streams' handles may be reused once they are destroyed, so only the default one is remembered.
    if (stream != default_stream_ || !default_has_waited_) uploaded_.wait_on(stream);
    if (stream == default_stream_) default_has_waited_ = true;

    int missing = 0;
    for (int i = 0; i < count; ++i)
      missing += !requests[i].fixed && find(requests[i]) == nullptr ? requests[i].bytes : 0;
    if (top_ + missing > capacity_) {
      wait_for_readers(stream);
      residents_.clear();
      top_ = 0;
    }
    for (int i = 0; i < count; ++i) place(requests[i], stream);

    if (stream == default_stream_) {
      default_has_read_ = true;  // Its event is recorded only if another stream ever needs it.
    } else {
      lease.done_ = &reader(stream);
      lease.stream_ = stream;
    }
  }

 private:
  Event& reader(cudaStream_t stream) { return readers_.try_emplace(stream, constant_device()).first->second; }

  ConstantRequest* find(const ConstantRequest& request) {
    const auto resident = std::find_if(residents_.begin(), residents_.end(), [&](const ConstantRequest& other) {
      return other.table == request.table && other.fixed == request.fixed &&
             (!other.fixed || other.offset == request.offset);
    });
    return resident == residents_.end() ? nullptr : &*resident;
  }

  void place(ConstantRequest& request, cudaStream_t stream) {
    if (ConstantRequest* resident = find(request)) {
      request.offset = resident->offset;
      if (resident->version == request.version) return;
      wait_for_readers(stream);
      resident->version = request.version;
    } else {
      if (!request.fixed) request.offset = std::exchange(top_, top_ + request.bytes);
      const auto evicted = std::remove_if(residents_.begin(), residents_.end(), [&](const ConstantRequest& other) {
        return other.offset < request.offset + request.bytes && request.offset < other.offset + other.bytes;
      });
      if (evicted != residents_.end()) wait_for_readers(stream);
      residents_.erase(evicted, residents_.end());
      residents_.push_back(request);
    }
    select_gpu(constant_device());
    check_cuda(upload_(request, stream), "copying a table to constant memory");
    uploaded_.record(stream);
    default_has_waited_ = stream == default_stream_;
  }

  /// Later uploads wait for the one that follows this call, so the readers can be forgotten.
  void wait_for_readers(cudaStream_t stream) {
    if (default_has_read_ && stream != default_stream_) reader(default_stream_).record(default_stream_);
    for (auto& entry : readers_) entry.second.wait_on(stream);
    readers_.clear();
    default_has_read_ = false;
  }

  const int capacity_;
  const Upload upload_;
  const cudaStream_t default_stream_ = Kokkos::Cuda().cuda_stream();
  std::mutex mutex_;
  std::vector<ConstantRequest> residents_;
  int top_ = 0;
  Event uploaded_{constant_device()};
  std::map<cudaStream_t, Event> readers_;
  bool default_has_waited_ = true;
  bool default_has_read_ = false;
};

// Each copy of the symbol needs exactly one copy of the kernels that read it, of its upload function and of its arena.
#ifdef __CUDACC_RDC__
// Device code is linked, and all its units share 64 KiB: one symbol for each program or shared library.
inline namespace linked __attribute__((visibility("hidden"))) {
#else
// Each translation unit has constant memory of its own, and so one symbol.
namespace {
#endif

  // Templates, so that a unit which never uses the placement reserves nothing.
  template <class Space, int Bytes>
  __constant__ uint4 constant_symbol[Bytes / sizeof(uint4)];

  template <class Space, int Bytes>
  struct ConstantBank {
    PERCH_INLINE static const char* data() {
#ifdef __CUDA_ARCH__
      return reinterpret_cast<const char*>(constant_symbol<Space, Bytes>);
#else
    return nullptr;
#endif
    }

    static cudaError_t upload(const ConstantRequest& request, cudaStream_t stream) {
      return cudaMemcpyToSymbolAsync(constant_symbol<Space, Bytes>, request.device_data, request.bytes, request.offset,
                                     cudaMemcpyDeviceToDevice, stream);
    }

    static ConstantArena& arena() {
      // Never destroyed: at exit the CUDA runtime may be gone first.
      static auto* const instance = new ConstantArena(Bytes, upload);
      return *instance;
    }
  };

}  // namespace
#endif

}  // namespace perch::detail
