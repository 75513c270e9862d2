#pragma once

#include <Kokkos_Core.hpp>

#include <vector>

#include <perch/backend/traits.hpp>

#include "model/device.hpp"

namespace perch::app {

using Space = Kokkos::DefaultExecutionSpace;
using Traits = detail::DeviceTraits<Space>;

/// A View of memory that the runner owns.
template <class Data>
using DeviceSpan =
    Kokkos::View<Data, Kokkos::LayoutRight, Space::memory_space, Kokkos::MemoryTraits<Kokkos::Unmanaged>>;

class KokkosQueue : public Queue {
 public:
  explicit KokkosQueue(const Space& space) : space_(space) {}

  void upload(void* device, const void* host, std::int64_t bytes) override;
  void download(void* host, const void* device, std::int64_t bytes) override;
  void fill(void* device, std::uint8_t value, std::int64_t bytes) override;
  void fence() override;
  double time(const Launch& launch, int repeats) override;
  void flush_cache() override;
  std::vector<KernelInfo> kernels_of(const Launch& launch) override;

  const Space& space() const { return space_; }

 private:
  Space space_;
  Kokkos::View<std::uint64_t*, Space::memory_space> flushed_;
};

inline const Space& space_of(Queue& queue) { return dynamic_cast<KokkosQueue&>(queue).space(); }

}  // namespace perch::app
