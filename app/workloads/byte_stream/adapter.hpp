#pragma once

#include <array>
#include <cstdint>
#include <memory>

#include "model/workload.hpp"

namespace perch::app {

/// The input is the bytes, and a unit is one byte. For each fragment that it touches, a chunk outputs the sum over its
/// own bytes.
struct ByteStreamConfig {
  std::array<std::int64_t, 256> weights{};
  std::int64_t fragment = 1;
};

std::vector<VariantAxis> byte_stream_axes();
std::unique_ptr<Adapter> byte_stream_adapter(const ByteStreamConfig& config);

}  // namespace perch::app
