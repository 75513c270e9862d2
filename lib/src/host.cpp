#include <perch/core/host.hpp>

#include <atomic>
#include <fstream>

namespace perch::detail {

const std::string& cpu_name() {
  static const std::string name = [] {
    std::ifstream cpuinfo("/proc/cpuinfo");
    for (std::string line; std::getline(cpuinfo, line);) {
      const std::size_t colon = line.find(": ");
      if (line.rfind("model name", 0) == 0 && colon != std::string::npos) return line.substr(colon + 2);
    }
    return std::string("unknown CPU");
  }();
  return name;
}

std::uint64_t unique_number() {
  static std::atomic<std::uint64_t> last{0};
  return ++last;
}

}  // namespace perch::detail
