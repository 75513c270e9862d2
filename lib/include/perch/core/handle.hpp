#pragma once

#include <memory>
#include <new>
#include <utility>

// Defined while code is compiled for a GPU. Such a pass sees the host's macros too, __SSE2__ among them.
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__) || defined(__SYCL_DEVICE_ONLY__)
#define PERCH_GPU_PASS
#endif

// KOKKOS_FUNCTION, for headers that do not include Kokkos.
#if defined(__CUDACC__) || defined(__HIPCC__)
#define PERCH_HOST_DEVICE __attribute__((host)) __attribute__((device))
#else
#define PERCH_HOST_DEVICE
#endif

namespace perch::detail {

/// A shared pointer to host memory that may be a member of a functor. Copies made on a GPU hold no pointer.
template <class T>
class Handle {
  using Pointer = std::shared_ptr<T>;

 public:
  explicit Handle(Pointer pointer) { new (&pointer_) Pointer(std::move(pointer)); }

#ifdef PERCH_GPU_PASS
  PERCH_HOST_DEVICE Handle() noexcept {}
  PERCH_HOST_DEVICE Handle(const Handle& /*other*/) noexcept {}
  PERCH_HOST_DEVICE Handle& operator=(const Handle& /*other*/) noexcept { return *this; }
  PERCH_HOST_DEVICE ~Handle() {}
#else
  PERCH_HOST_DEVICE Handle() noexcept : pointer_() {}
  PERCH_HOST_DEVICE Handle(const Handle& other) noexcept : pointer_(other.pointer_) {}
  PERCH_HOST_DEVICE Handle& operator=(const Handle& other) noexcept {
    if (this != &other) pointer_ = other.pointer_;
    return *this;
  }
  PERCH_HOST_DEVICE ~Handle() { pointer_.~Pointer(); }
#endif

  explicit operator bool() const { return pointer_ != nullptr; }
  T& operator*() const { return *pointer_; }
  T* operator->() const { return pointer_.get(); }

 private:
  union {
    Pointer pointer_;
  };
};

}  // namespace perch::detail
