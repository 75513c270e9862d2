#include "arrays/memory.hpp"

#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <cstdlib>
#include <exception>
#include <filesystem>
#include <fstream>
#include <limits>
#include <optional>
#include <thread>

#include "arrays/shape.hpp"
#include "model/error.hpp"

namespace perch::app {
namespace {

class MemoryArray : public Array {
 public:
  MemoryArray(DType dtype, Shape shape, std::vector<std::byte> bytes, std::string origin)
      : Array(dtype, std::move(shape), std::move(origin)), bytes_(std::move(bytes)) {}

  void read(Span elements, void* out) const override {
    const int size = size_of(dtype());
    std::copy_n(bytes_.data() + elements.first * size, elements.count * size, static_cast<std::byte*>(out));
  }

 private:
  std::vector<std::byte> bytes_;
};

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

/// The least room under the limits of this process's cgroups and their parents. Cached files count as room.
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

ArrayPtr array_from_bytes(DType dtype, Shape shape, std::vector<std::byte> bytes, std::string origin) {
  if (checked_bytes(dtype, shape, origin) != static_cast<std::int64_t>(bytes.size())) {
    throw InputError(fmt::format("{}: {} bytes are not an array of {} with shape {}", origin, bytes.size(),
                                 info(dtype).name, shape_text(shape)));
  }
  return std::make_shared<MemoryArray>(dtype, std::move(shape), std::move(bytes), std::move(origin));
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

Buffer allocate_host(std::int64_t bytes, const std::string& what) {
  constexpr std::int64_t huge_page = 2 << 20;
  const bool large = bytes >= 2 * huge_page;
  void* memory = nullptr;
  // Linux grants more than it has and kills the process later, so ask first.
  if ((large && bytes > free_host_bytes()) ||
      posix_memalign(&memory, large ? huge_page : 64, std::max<std::int64_t>(bytes, 1)) != 0) {
    throw SystemError(
        fmt::format("out of host memory for {}: {} bytes needed, {} free", what, bytes, free_host_bytes()));
  }
  if (large) madvise(memory, bytes, MADV_HUGEPAGE);
  return {static_cast<std::byte*>(memory), [](std::byte* pointer) { std::free(pointer); }};
}

void read_parallel(const Array& array, Span elements, void* out) {
  const int size = size_of(array.dtype());
  // Large pieces, since a file in Fortran order takes a system call per column of each.
  static const std::int64_t threads = std::max(1U, std::thread::hardware_concurrency());
  const std::int64_t piece = std::max<std::int64_t>((1 << 20) / size, (elements.count + threads - 1) / threads);
  const std::int64_t pieces = (elements.count + piece - 1) / piece;
  std::vector<std::exception_ptr> errors(pieces);
#pragma omp parallel for schedule(static) if (pieces > 1)
  for (std::int64_t i = 0; i < pieces; ++i) {
    try {
      array.read({elements.first + i * piece, std::min(piece, elements.count - i * piece)},
                 static_cast<std::byte*>(out) + i * piece * size);
    } catch (...) {
      errors[i] = std::current_exception();
    }
  }
  for (const std::exception_ptr& error : errors) {
    if (error) std::rethrow_exception(error);
  }
}

}  // namespace perch::app
