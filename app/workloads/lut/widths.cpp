#include <cstdint>

#include "workloads/lut/adapter.hpp"

namespace perch::app {

std::unique_ptr<Adapter> lut_adapter(const LutConfig& config) {
  switch (size_of(config.table->dtype())) {
    case 1:
      return typed_lut_adapter<std::uint8_t>(config);
    case 2:
      return typed_lut_adapter<std::uint16_t>(config);
    case 4:
      return typed_lut_adapter<std::uint32_t>(config);
    default:
      return typed_lut_adapter<std::uint64_t>(config);
  }
}

}  // namespace perch::app
