#pragma once

#include <cstdint>

namespace perch::app {

/// How a lookup reads its table. A plain table is `per_item` with one row.
struct TableLayout {
  enum Kind {
    per_item,  ///< [rows, entries], and an index for each row.
    channels,  ///< [entries, rows], and an index for each row.
    palette    ///< [entries, rows], and one index for all.
  };
  Kind kind = per_item;
  std::int64_t rows = 1;
  std::int64_t entries = 0;

  std::int64_t indices_per_unit() const { return kind == palette ? 1 : rows; }
};

}  // namespace perch::app
