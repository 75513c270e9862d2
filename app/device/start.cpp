#include "device/start.hpp"

#include <map>

#include "arrays/memory.hpp"
#include "device/session.hpp"
#include "device/space.hpp"
#include "model/error.hpp"

namespace perch::app {
namespace {

using Traits = engine::DeviceTraits<Space>;

constexpr std::int64_t page = 4096;

template <class Memory>
Buffer allocate_in(const std::string& label, std::int64_t bytes, std::int64_t available) {
  const auto shortage = [&] {
    return SystemError("out of " +
                       std::string(on_cpu || !std::is_same_v<Memory, Space::memory_space> ? "host" : "device") +
                       " memory for " + label + ": " + std::to_string(bytes) + " bytes needed" +
                       (available > 0 ? ", " + std::to_string(available) + " free" : ""));
  };
  if (available > 0 && bytes > available) throw shortage();
  try {
    void* start = Kokkos::kokkos_malloc<Memory>(label, bytes + page);
    auto* aligned = static_cast<std::byte*>(start) + (0 - reinterpret_cast<std::uintptr_t>(start)) % page;
    return {aligned, [start](std::byte* /*aligned*/) { Kokkos::kokkos_free<Memory>(start); }};
  } catch (const std::exception&) {
    throw shortage();
  }
}

class KokkosDevice : public Device {
 public:
  KokkosDevice(std::vector<std::string> flags, int local_rank, int local_ranks)
      : session_(std::move(flags), local_rank, local_ranks) {}

  Machine describe() const override { return engine::describe_machine(Space()); }

  void measure_ceilings(Machine& machine) override { engine::measure_ceilings(queue(0), machine, true, true); }

  Parameters limits() const override {
    Parameters limits = engine::device_limits(Space());
    limits.insert(limits.begin(), {"free memory, bytes", free_bytes()});
    return limits;
  }

  bool is_host() const override { return on_cpu; }

  std::int64_t free_bytes() const override { return Traits::free_bytes(Space()); }

  Buffer allocate(const std::string& label, std::int64_t bytes) override {
    Buffer buffer = allocate_in<Space::memory_space>(label, bytes, free_bytes());
    if (is_host()) {
      engine::advise_huge_pages(buffer.get(), bytes);
      queue(0).fill(buffer.get(), 0, bytes);
    }
    return buffer;
  }

  Buffer allocate_pinned(const std::string& label, std::int64_t bytes) override {
    return is_host() ? allocate(label, bytes) : allocate_in<Traits::PinnedSpace>(label, bytes, free_host_bytes());
  }

  KokkosQueue& queue(int index) override {
    if (const auto known = queues_.find(index); known != queues_.end()) return known->second;
    return queues_.emplace(index, index > 0 ? engine::new_instance<Space>() : Space()).first->second;
  }

 private:
  KokkosSession session_;
  std::map<int, KokkosQueue> queues_;
};

}  // namespace

std::unique_ptr<Device> start_device(std::vector<std::string> kokkos_flags, int local_rank, int local_ranks) {
  return std::make_unique<KokkosDevice>(std::move(kokkos_flags), local_rank, local_ranks);
}

}  // namespace perch::app
