#pragma once

namespace perch {

/// How an index outside the table's K entries is handled. The first three are numpy.take's raise, clip and wrap.
enum class Bounds {
  error,     ///< Anything outside [-K, K) throws; a negative index counts from the end. The check fences.
  clip,      ///< Clamped to [0, K - 1].
  wrap,      ///< Taken modulo K.
  unchecked  ///< As `error`, but the caller guarantees the range and nothing is checked.
};

struct LookupOptions {
  Bounds bounds = Bounds::error;
  int rounds = 1;  ///< Lookups in a chain: each integer result, modulo K, is the next index.
  int width = 16;  ///< The most bytes that a GPU thread moves per access: 1, 2, 4, 8 or 16.

  /// In a chain, read unsigned entries as two's complement. One compiled kernel then serves both kinds of table.
  bool signed_entries = false;
};

}  // namespace perch
