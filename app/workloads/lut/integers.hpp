#pragma once

#include <cstdint>

#include "model/dtype.hpp"

namespace perch::app {

/// Calls `action` with `data` as a pointer to its integer type.
template <class Action>
auto with_integers(DType dtype, const void* data, const Action& action) {
  switch (dtype) {
    case DType::int8:
      return action(static_cast<const std::int8_t*>(data));
    case DType::uint8:
      return action(static_cast<const std::uint8_t*>(data));
    case DType::int16:
      return action(static_cast<const std::int16_t*>(data));
    case DType::uint16:
      return action(static_cast<const std::uint16_t*>(data));
    case DType::int32:
      return action(static_cast<const std::int32_t*>(data));
    case DType::uint32:
      return action(static_cast<const std::uint32_t*>(data));
    case DType::int64:
      return action(static_cast<const std::int64_t*>(data));
    default:
      return action(static_cast<const std::uint64_t*>(data));
  }
}

}  // namespace perch::app
