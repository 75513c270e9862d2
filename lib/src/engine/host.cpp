#include <perch/engine/host.hpp>

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <limits>
#include <map>
#include <optional>

namespace perch::engine {
namespace {

/// The number after `key` at the start of a line of one of the kernel's files.
std::optional<std::int64_t> kernel_figure(const std::filesystem::path& file, const std::string& key = "") {
  std::ifstream in(file);
  for (std::string line; std::getline(in, line);) {
    if (line.rfind(key, 0) != 0) continue;
    char* end = nullptr;
    const std::int64_t value = std::strtoll(line.c_str() + key.size(), &end, 10);
    if (end != line.c_str() + key.size()) return value;
  }
  return std::nullopt;
}

/// The least free memory under the limits of this process's cgroups and their parents. The page cache counts as free.
std::int64_t cgroup_room() {
  std::int64_t room = std::numeric_limits<std::int64_t>::max();
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool v1 = line.find(":memory:") != std::string::npos;
    const std::size_t slash = line.find('/');
    if ((!v1 && line.rfind("0::", 0) != 0) || slash == std::string::npos) continue;
    for (std::filesystem::path group = line.substr(slash + 1);; group = group.parent_path()) {
      const std::filesystem::path folder = (v1 ? "/sys/fs/cgroup/memory" : "/sys/fs/cgroup") / group;
      if (const auto limit = kernel_figure(folder / (v1 ? "memory.limit_in_bytes" : "memory.max"))) {
        std::int64_t used = kernel_figure(folder / (v1 ? "memory.usage_in_bytes" : "memory.current")).value_or(0);
        for (const std::string key : {"active_file ", "inactive_file "}) {
          used -= kernel_figure(folder / "memory.stat", v1 ? "total_" + key : key).value_or(0);
        }
        room = std::min(room, *limit - std::max<std::int64_t>(used, 0));
      }
      if (!group.has_relative_path()) break;
    }
  }
  return room;
}

}  // namespace

std::string cpu_name(std::istream& cpuinfo) {
  std::map<std::string, std::string> first_core;
  for (std::string line; std::getline(cpuinfo, line);) {
    const std::size_t colon = line.find(": ");
    if (colon == std::string::npos || colon == 0) continue;
    first_core.emplace(line.substr(0, line.find_last_not_of(" \t", colon - 1) + 1), line.substr(colon + 2));
  }
  // Arm has no name for a core, only the numbers of its maker and its design. POWER calls the name "cpu".
  if (first_core.count("CPU part") != 0) {
    return "Arm implementer " + first_core["CPU implementer"] + " part " + first_core["CPU part"];
  }
  for (const char* key : {"model name", "cpu"}) {
    if (first_core.count(key) != 0) return first_core[key];
  }
  return "unknown CPU";
}

const std::string& cpu_name() {
  static const std::string name = [] {
    std::ifstream cpuinfo("/proc/cpuinfo");
    return cpu_name(cpuinfo);
  }();
  return name;
}

// Reads sysfs, because sysconf gives one socket's cache on Intel, and the whole chip's on AMD even in a virtual
// machine.
std::int64_t cpu_cache_bytes() {
  for (const char* level : {"cache/index3", "cache/index2"}) {
    std::map<std::string, std::int64_t> instances;
    std::error_code ignored;
    for (const auto& cpu : std::filesystem::directory_iterator("/sys/devices/system/cpu", ignored)) {
      std::string sharers;
      std::int64_t kibibytes = 0;
      std::ifstream(cpu.path() / level / "shared_cpu_list") >> sharers;
      if (std::ifstream(cpu.path() / level / "size") >> kibibytes) instances[sharers] = kibibytes << 10;
    }
    std::int64_t bytes = 0;
    for (const auto& instance : instances) bytes += instance.second;
    if (bytes > 0) return bytes;
  }
  constexpr std::int64_t usual = std::int64_t{32} << 20;
  return usual;
}

std::int64_t free_host_bytes() {
  std::int64_t room = cgroup_room();
  if (const auto kib = kernel_figure("/proc/meminfo", "MemAvailable:")) room = std::min(room, *kib * 1024);
  rlimit limit{};
  if (getrlimit(RLIMIT_AS, &limit) == 0 && static_cast<std::int64_t>(limit.rlim_cur) > 0) {
    const std::int64_t mapped = kernel_figure("/proc/self/status", "VmSize:").value_or(0) * 1024;
    room = std::min(room, static_cast<std::int64_t>(limit.rlim_cur) - mapped);
  }
  return std::max<std::int64_t>(room, 0);
}

const char* perch_version() { return PERCH_VERSION; }

void advise_huge_pages(void* memory, std::int64_t bytes) {
  const auto into_page = static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(memory) % sysconf(_SC_PAGESIZE));
  madvise(static_cast<char*>(memory) - into_page, bytes + into_page, MADV_HUGEPAGE);
}

std::uint64_t unique_number() {
  static std::atomic<std::uint64_t> last{0};
  return ++last;
}

}  // namespace perch::engine
