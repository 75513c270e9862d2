#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <string_view>

namespace perch::detail {

/// What a table asks of a placement, and the most that the placement has.
struct Demand {
  std::int64_t amount = 0;
  std::int64_t limit = std::numeric_limits<std::int64_t>::max();
  const char* unit = "bytes";
  const char* obstacle = nullptr;  ///< Why the table cannot be held, whatever its size.
};

/// Empty if the launch can run. It holds no strings, so that checking costs a launch nothing.
struct Obstacle {
  const char* text = nullptr;
  const std::string* table = nullptr;  ///< The label of the table whose `demand` is too high.
  Demand demand = {};

  explicit operator bool() const { return text != nullptr || table != nullptr; }
};

/// Throws UnsupportedLaunch. Without an obstacle, the reason is that the kernel is not compiled for the placement.
[[noreturn]] void refuse(const std::string& label, std::string_view placement, const Obstacle& obstacle);

}  // namespace perch::detail
