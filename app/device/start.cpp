#include "device/start.hpp"

#include <sys/mman.h>

#include <map>

#include <perch/placement/list.hpp>

#include "arrays/memory.hpp"
#include "device/ceilings.hpp"
#include "device/hardware.hpp"
#include "device/session.hpp"

namespace perch::app {
namespace {

constexpr std::int64_t page = 4096;

template <class Memory>
Buffer allocate_in(const std::string& label, std::int64_t bytes, std::int64_t available) {
  const auto shortage = [&] {
    return SystemError(
        "out of " +
        std::string(detail::is_host<Space> || !std::is_same_v<Memory, Space::memory_space> ? "host" : "device") +
        " memory for " + label + ": " + std::to_string(bytes) + " bytes needed, " + std::to_string(available) +
        " free");
  };
  if (bytes > available) throw shortage();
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

  Machine describe() const override {
    Machine machine;
    machine.backend = Space::name();
    machine.device = Traits::name(Space());
    machine.threads = is_host() ? Space().concurrency() : 0;
    machine.kokkos = detail::kokkos_version();
    machine.perch = PERCH_VERSION;
    machine.build = detail::build_description;
    machine.cache_bytes = Traits::cache_bytes(Space());
    return machine;
  }

  void measure_ceilings(Machine& machine) override { measure_machine(*this, machine); }

  Parameters limits() const override {
    using Words = detail::Use<Space, Table<std::uint32_t>, 1, true>;
    Parameters limits{{"free memory, bytes", free_bytes()},
                      {"scratch, bytes", Traits::scratch_bytes(256) - detail::scratch_alignment<Space>},
                      {"by_value, bytes", std::int64_t{placement::ByValue::large_bytes}},
                      {"private, bytes", std::int64_t{placement::Private::capacity<Words>}},
                      {"registers, entries", std::int64_t{placement::Registers::large_size}},
                      {"shuffle, bytes", std::int64_t{detail::permute_bytes}}};
    if (detail::is_cuda<Space>) limits.emplace_back("constant, bytes", std::int64_t{PERCH_CONSTANT_BYTES});
    for (auto& limit : backend_limits()) limits.push_back(std::move(limit));
    return limits;
  }

  bool is_host() const override { return detail::is_host<Space>; }

  std::int64_t free_bytes() const override { return Traits::free_bytes(Space()); }

  Buffer allocate(const std::string& label, std::int64_t bytes) override {
    Buffer buffer = allocate_in<Space::memory_space>(label, bytes, free_bytes());
    if (is_host()) {
#ifdef MADV_HUGEPAGE
      madvise(buffer.get(), bytes, MADV_HUGEPAGE);  // Only advice: it may be refused.
#endif
      queue(0).fill(buffer.get(), 0, bytes);
    }
    return buffer;
  }

  Buffer allocate_pinned(const std::string& label, std::int64_t bytes) override {
    return is_host() ? allocate(label, bytes) : allocate_in<Traits::PinnedSpace>(label, bytes, free_host_bytes());
  }

  Queue& queue(int index) override {
    if (const auto known = queues_.find(index); known != queues_.end()) return known->second;
    return queues_.emplace(index, index > 0 ? detail::new_instance<Space>() : Space()).first->second;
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
