#include "device/start.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <map>

#include <perch/placement/list.hpp>

#include "arrays/memory.hpp"
#include "device/ceilings.hpp"
#include "device/hardware.hpp"

namespace perch::app {
namespace {

constexpr std::int64_t page = 4096;

#ifdef KOKKOS_ENABLE_CUDA
using PinnedSpace = Kokkos::CudaHostPinnedSpace;
#else
using PinnedSpace = Kokkos::HostSpace;
#endif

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

class KokkosSession {
 public:
  explicit KokkosSession(std::vector<std::string> flags) {
    flags.insert(flags.begin(), "perch");
    std::vector<char*> words;
    words.reserve(flags.size() + 1);
    for (std::string& flag : flags) words.push_back(flag.data());
    int count = static_cast<int>(words.size());
    words.push_back(nullptr);
    try {
      Kokkos::initialize(count, words.data());
    } catch (const std::runtime_error& error) {
      throw InputError(error.what());
    } catch (const std::logic_error&) {
      throw InputError("a --kokkos- flag has a value that is not a number; see perch --kokkos-help");
    }
  }
  KokkosSession(const KokkosSession&) = delete;
  KokkosSession& operator=(const KokkosSession&) = delete;
  ~KokkosSession() { Kokkos::finalize(); }
};

class KokkosDevice : public Device {
 public:
  explicit KokkosDevice(std::vector<std::string> flags) : session_(std::move(flags)) {}

  Machine describe() const override {
    Machine machine;
    machine.backend = Space::name();
    machine.device = detail::device_name(Space());
    machine.threads = is_host() ? Space().concurrency() : 0;
    machine.kokkos = detail::kokkos_version();
    machine.perch = PERCH_VERSION;
    machine.build = detail::build_description;
    machine.cache_bytes = last_level_cache_bytes();
    return machine;
  }

  void measure_ceilings(Machine& machine) override { measure_machine(*this, machine); }

  Parameters limits() const override {
    using Words = detail::Use<Space, Table<std::uint32_t>, 1, true>;
    Parameters limits{{"free memory, bytes", free_bytes()},
                      {"scratch, bytes", detail::scratch_limit<Space>(256) - detail::scratch_alignment<Space>},
                      {"by_value, bytes", std::int64_t{placement::ByValue::large_bytes}},
                      {"private, bytes", std::int64_t{placement::Private::capacity<Words>}},
                      {"registers, entries", std::int64_t{placement::Registers::large_size}},
                      {"shuffle, bytes", std::int64_t{detail::permute_bytes}}};
    if (detail::is_cuda<Space>) limits.emplace_back("constant, bytes", std::int64_t{PERCH_CONSTANT_BYTES});
    for (auto& limit : backend_limits()) limits.push_back(std::move(limit));
    return limits;
  }

  bool is_host() const override { return detail::is_host<Space>; }

  std::int64_t free_bytes() const override { return free_device_bytes(); }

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
    return is_host() ? allocate(label, bytes) : allocate_in<PinnedSpace>(label, bytes, free_host_bytes());
  }

  Queue& queue(int index) override {
    if (const auto known = queues_.find(index); known != queues_.end()) return known->second;
#ifdef KOKKOS_ENABLE_CUDA
    if (index > 0) return queues_.emplace(index, Kokkos::Experimental::partition_space(Space(), 1)[0]).first->second;
#endif
    return queues_.emplace(index, Space()).first->second;
  }

 private:
  KokkosSession session_;
  std::map<int, KokkosQueue> queues_;
};

}  // namespace

std::unique_ptr<Device> start_device(std::vector<std::string> kokkos_flags, int local_rank, int local_ranks) {
  require_device();
  const auto names_device = [](const std::string& flag) { return flag.rfind("--kokkos-device", 0) == 0; };
  if (const int gpu = device_for_rank(local_rank);
      gpu >= 0 && local_ranks > 1 && std::getenv("KOKKOS_DEVICE_ID") == nullptr &&
      std::none_of(kokkos_flags.begin(), kokkos_flags.end(), names_device)) {
    kokkos_flags.push_back("--kokkos-device-id=" + std::to_string(gpu));
  }
  // Kokkos's advice on OMP_PROC_BIND would otherwise precede every report, and in version 3 on stdout. It is too late
  // to bind the threads from here; docs/measurement.md passes the advice on.
  setenv("KOKKOS_DISABLE_WARNINGS", "1", 0);
  return std::make_unique<KokkosDevice>(std::move(kokkos_flags));
}

}  // namespace perch::app
