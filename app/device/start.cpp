#include "device/start.hpp"

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <map>
#include <sstream>
#include <string>
#include <vector>

#include "arrays/memory.hpp"
#include "device/space.hpp"
#include "model/error.hpp"

namespace perch::app {
namespace {

/// The number of devices. Throws SystemError if there is none, since Kokkos would abort.
int device_count() {
  int count = 1;
#ifdef KOKKOS_ENABLE_CUDA
  if (const cudaError_t status = cudaGetDeviceCount(&count); status != cudaSuccess || count == 0) {
    throw SystemError(std::string("this build of perch needs an NVIDIA GPU: ") + cudaGetErrorString(status));
  }
#endif
  return count;
}

/// Kokkos 3.7 and later report a bad setting with a line on std::cerr, a backtrace and abort(). While this object
/// exists, the program prints only that line and exits with a code.
class AbortAsExit {
 public:
  AbortAsExit() : stream_(std::cerr.rdbuf(&captured)), handler_(std::signal(SIGABRT, exit_with_message)) {}
  AbortAsExit(const AbortAsExit&) = delete;
  AbortAsExit& operator=(const AbortAsExit&) = delete;

  ~AbortAsExit() {
    std::signal(SIGABRT, handler_);
    std::cerr.rdbuf(stream_);
    std::cerr << captured.str();
  }

 private:
  /// abort() calls this synchronously from the thread that starts Kokkos, so it may allocate.
  static void exit_with_message(int /*signal*/) {
    const std::string text = captured.str();
    const std::size_t signature = text.find(" Raised by Kokkos::initialize");
    std::fprintf(stderr, "perch: Kokkos cannot start: %s\n", text.substr(0, signature).c_str());
    std::_Exit(static_cast<int>(signature != std::string::npos ? ExitCode::bad_input : ExitCode::failure));
  }

  static inline std::stringbuf captured;
  std::streambuf* stream_;
  void (*handler_)(int);
};

/// By default, Kokkos picks a GPU from KOKKOS_VISIBLE_DEVICES by the node-local rank. It reads that rank from
/// environment variables that not every launcher sets.
void share_devices([[maybe_unused]] std::vector<std::string>& flags, int local_rank) {
#if KOKKOS_VERSION >= 30700
  setenv("MPI_LOCALRANKID", std::to_string(local_rank).c_str(), 0);
#else
  const auto chooses = [](const std::string& flag) { return flag.find("device") != std::string::npos; };
  if (std::getenv("KOKKOS_DEVICE_ID") == nullptr && std::getenv("KOKKOS_NUM_DEVICES") == nullptr &&
      std::none_of(flags.begin(), flags.end(), chooses)) {
    flags.push_back("--kokkos-device-id=" + std::to_string(local_rank % device_count()));
  }
#endif
}

/// Throws InputError, or exits with a message, if Kokkos rejects a flag or one of its environment variables.
void initialize_kokkos(std::vector<std::string> flags, int local_rank, int local_ranks) {
  device_count();
  if (local_ranks > 1) share_devices(flags, local_rank);
  // Kokkos's warning about OMP_PROC_BIND would otherwise precede every report, on stdout in version 3. It is too late
  // to bind the threads here, so docs/tuning.md repeats the advice.
  setenv("KOKKOS_DISABLE_WARNINGS", "1", 0);

  flags.insert(flags.begin(), "perch");
  std::vector<char*> words;
  words.reserve(flags.size() + 1);
  for (std::string& flag : flags) words.push_back(flag.data());
  int count = static_cast<int>(words.size());
  words.push_back(nullptr);
  try {
    const AbortAsExit aborts;
    Kokkos::initialize(count, words.data());
  } catch (const std::runtime_error& error) {
    throw InputError(std::string("Kokkos cannot start: ") + error.what());
  } catch (const std::logic_error&) {
    throw InputError("Kokkos cannot start: a --kokkos- flag has a value that is not a number; see perch --kokkos-help");
  }
}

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
  ~KokkosDevice() override {
    queues_.clear();
    Kokkos::finalize();
  }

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
  std::map<int, KokkosQueue> queues_;
};

}  // namespace

std::unique_ptr<Device> start_device(std::vector<std::string> kokkos_flags, int local_rank, int local_ranks) {
  initialize_kokkos(std::move(kokkos_flags), local_rank, local_ranks);
  return std::make_unique<KokkosDevice>();
}

}  // namespace perch::app
