#include "workloads/byte_stream/reference.hpp"

namespace perch::app {

std::int64_t ByteStreamReference::sum(const std::uint8_t* bytes, Span span) const {
  constexpr std::int64_t long_span = 4 << 20;
  std::int64_t total = 0;
  if (span.count < long_span) {
    for (std::int64_t i = 0; i < span.count; ++i) total += weights_[bytes[i]];
    return total;
  }
  const std::lock_guard<std::mutex> lock(mutex_);
  const auto [entry, is_new] = long_sums_.try_emplace({span.first, span.count});
  if (is_new) {
#pragma omp parallel for reduction(+ : total)
    for (std::int64_t i = 0; i < span.count; ++i) total += weights_[bytes[i]];
    entry->second = total;
  }
  return entry->second;
}

}  // namespace perch::app
