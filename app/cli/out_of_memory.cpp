#include "cli/out_of_memory.hpp"

#include <fmt/format.h>

#include <new>
#include <string_view>

#include "arrays/memory.hpp"

namespace perch::app {
namespace {

/// Empty if either mark is missing.
std::string_view text_between(std::string_view text, std::string_view before, std::string_view after) {
  const std::size_t start = text.find(before);
  if (start == std::string_view::npos) return {};
  text.remove_prefix(start + before.size());
  const std::size_t end = text.find(after);
  return end == std::string_view::npos ? std::string_view() : text.substr(0, end);
}

struct FailedAllocation {
  std::string_view space;
  std::string_view label;
  std::string_view size;
};

/// Kokkos throws a plain std::runtime_error, so only the text tells. Older and newer releases word it differently.
FailedAllocation failed_allocation(std::string_view text) {
  if (text.find("Kokkos failed to allocate memory") != std::string_view::npos) {
    return {text_between(text, "MemorySpace named \"", "\""), text_between(text, "label \"", "\""),
            text_between(text, "Allocation of size ", " failed")};
  }
  return {text_between(text, "Kokkos ERROR: ", " memory space failed to allocate"),
          text_between(text, "label=\"", "\""), text_between(text, "failed to allocate ", " (")};
}

}  // namespace

std::optional<std::string> out_of_memory_message(const std::exception& error) {
  if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr) {
    return fmt::format("out of host memory, with {} bytes free", free_host_bytes());
  }
  const auto [space, label, size] = failed_allocation(error.what());
  if (space.empty()) return {};
  const bool on_host = space.find("Host") != std::string_view::npos;
  return fmt::format("out of {} memory for {}: {} needed", on_host ? "host" : "device", label, size);
}

}  // namespace perch::app
