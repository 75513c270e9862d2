#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <mutex>
#include <utility>

#include "model/array.hpp"

namespace perch::app {

/// Sums the weights of the bytes of one stream.
class ByteStreamReference {
 public:
  explicit ByteStreamReference(const std::array<std::int64_t, 256>& weights) : weights_(weights) {}

  /// `bytes` holds `span` of the stream. A fragment may be gigabytes, and every sample of every variant that touches
  /// it asks for all of it, so the sums of long spans are remembered.
  std::int64_t sum(const std::uint8_t* bytes, Span span) const;

 private:
  std::array<std::int64_t, 256> weights_;
  mutable std::mutex mutex_;
  mutable std::map<std::pair<std::int64_t, std::int64_t>, std::int64_t> long_sums_;
};

}  // namespace perch::app
