#include <cstdint>

#include "workloads/lut/adapter.hpp"

namespace perch::app {

std::unique_ptr<Adapter> lut_adapter(const LutConfig& config) {
  LutConfig moved = config;
  std::int64_t width = size_of(config.table->dtype());
  if (config.layout.kind == TableLayout::palette) {
    // A colour is only copied: as one entry if it is the size of one, and else as words or bytes.
    const std::int64_t bytes = width * config.layout.rows;
    width = bytes > 0 && 8 % bytes == 0 ? bytes : bytes % 4 == 0 ? 4 : 1;
    moved.layout = {bytes == width ? TableLayout::per_item : TableLayout::palette, bytes / width,
                    config.layout.entries};
  }
  switch (width) {
    case 1:
      return typed_lut_adapter<std::uint8_t>(moved);
    case 2:
      return typed_lut_adapter<std::uint16_t>(moved);
    case 4:
      return typed_lut_adapter<std::uint32_t>(moved);
    default:
      return typed_lut_adapter<std::uint64_t>(moved);
  }
}

}  // namespace perch::app
