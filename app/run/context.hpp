#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "model/device.hpp"
#include "model/result.hpp"
#include "run/ranks.hpp"

namespace perch::app {

/// What every case of a run shares.
struct RunContext {
  Device& device;
  const Ranks& ranks;
  Machine machine;
  std::int64_t memory_limit = 0;  ///< In bytes; 0 means all free memory.

  std::function<void(const std::string& what, double fraction)> progress = [](const std::string&, double) {};
};

}  // namespace perch::app
