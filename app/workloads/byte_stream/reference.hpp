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

  /// `bytes` holds `span` of the stream. Sums of long spans are cached, because a fragment may be gigabytes and every
  /// check that touches it needs its whole sum.
  std::int64_t sum(const std::uint8_t* bytes, Span span) const;

 private:
  std::array<std::int64_t, 256> weights_;
  mutable std::mutex mutex_;
  mutable std::map<std::pair<std::int64_t, std::int64_t>, std::int64_t> long_sums_;
};

}  // namespace perch::app
