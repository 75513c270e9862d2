#pragma once

// CUDA texture objects over linear memory. Kokkos has had none since version 4.

#include <cstdint>

#include <perch/backend/device.hpp>
#include <perch/backend/memory.hpp>

#ifdef KOKKOS_ENABLE_CUDA
namespace perch::detail {

/// A texture must start at a multiple of this many bytes, so it is bound at the last such address before the array.
inline constexpr int texture_alignment = 512;

/// The most texels that one texture can span, less those lost to alignment.
inline std::int64_t texture_limit() {
  static const std::int64_t limit = [] {
    const cudaChannelFormatDesc format = cudaCreateChannelDesc<uint4>();
    std::size_t texels = 0;
    check_cuda(cudaDeviceGetTexture1DLinearMaxWidth(&texels, &format, Kokkos::Cuda().cuda_device()),
               "reading the texture limit");
    return static_cast<std::int64_t>(texels) - texture_alignment;
  }();
  return limit;
}

/// Reads an array of T in a kernel.
template <class T>
struct TextureHandle {
  using Texel = typename Words<T>::Type;
  cudaTextureObject_t object = 0;
  int first_texel = 0;

  PERCH_INLINE T operator[]([[maybe_unused]] int i) const {
    Words<T> value{};
#ifdef __CUDA_ARCH__
    PERCH_UNROLL
    for (int w = 0; w < value.count; ++w) value.words[w] = tex1Dfetch<Texel>(object, first_texel + i * value.count + w);
#endif
    return bit_cast<T>(value);
  }
};

/// Owns the texture object over an array of T in device memory.
template <class T>
class BoundTexture {
 public:
  BoundTexture(const T* data, std::int64_t count) {
    using Texel = typename TextureHandle<T>::Texel;
    const std::size_t lead = reinterpret_cast<std::uintptr_t>(data) % texture_alignment;
    cudaPointerAttributes memory{};
    check_cuda(cudaPointerGetAttributes(&memory, data), "finding an array's GPU");
    device_ = memory.device;
    select_gpu(device_);
    cudaResourceDesc resource{};
    resource.resType = cudaResourceTypeLinear;
    resource.res.linear.devPtr = const_cast<char*>(reinterpret_cast<const char*>(data)) - lead;
    resource.res.linear.desc = cudaCreateChannelDesc<Texel>();
    resource.res.linear.sizeInBytes = lead + max<std::int64_t>(count, 1) * sizeof(T);
    const cudaTextureDesc texture{};
    check_cuda(cudaCreateTextureObject(&handle_.object, &resource, &texture, nullptr), "binding a texture");
    handle_.first_texel = static_cast<int>(lead / sizeof(Texel));
  }
  BoundTexture(const BoundTexture&) = delete;
  BoundTexture& operator=(const BoundTexture&) = delete;

  ~BoundTexture() {
    cudaSetDevice(device_);
    cudaDeviceSynchronize();  // As when a View is freed: any stream may still be reading.
    cudaDestroyTextureObject(handle_.object);
  }

  const TextureHandle<T>& handle() const { return handle_; }

 private:
  TextureHandle<T> handle_;
  int device_ = 0;
};

}  // namespace perch::detail
#endif
