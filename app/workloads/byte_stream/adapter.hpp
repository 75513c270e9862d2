#pragma once

#include <array>
#include <cstdint>
#include <memory>

#include "model/workload.hpp"

namespace perch::app {

/// Input: the bytes. A unit is one byte; a batch's output is the sum of its own bytes in each fragment that it touches.
struct ByteStreamConfig {
  std::array<std::int64_t, 256> weights{};
  std::int64_t fragment = 1;
};

std::vector<VariantAxis> byte_stream_axes();
std::unique_ptr<Adapter> byte_stream_adapter(const ByteStreamConfig& config);

}  // namespace perch::app
