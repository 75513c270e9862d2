#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <utility>
#include <vector>

#include <perch/core/candidate.hpp>

#include "model/dtype.hpp"

namespace perch::app {

/// What a deck key holds, and the alternative of Value that it becomes.
enum class KeyKind {
  integer,  ///< std::int64_t within [min, max].
  real,     ///< double within [min, max].
  choice,   ///< std::string, spelt as in `choices`.
  text,     ///< std::string.
  array,    ///< ArrayPtr. A bare number is an array of shape [].
  bytes,    ///< ArrayPtr: as `array`, but a bare path is read as raw bytes whatever its ending.
  lists,    ///< NumberLists: a list of short lists of numbers.
  grid,     ///< std::int64_t: the number of axes. Axis i is the setting `KEY[i]`: an ArrayPtr of knots, or NumberLists
            ///< with the first and the last, and then perhaps with a setting `KEY[i].spacing`.
  // The other kinds are for the keys that the deck reader handles itself.
  shape,
  columns,
  numbers,
  axis,
  even_axis,
  measure,
  sweep,
  cases
};

/// Other spellings: {"shared", "scratch"}.
using Aliases = std::vector<std::pair<std::string, std::string>>;

/// The definition of a deck key, which validation, `perch list` and the JSON Schema all use.
struct Key {
  std::string name;
  KeyKind kind = KeyKind::integer;
  std::string help;
  std::vector<std::string> choices = {};
  Aliases aliases = {};
  std::int64_t min = 0;  ///< Bounds for integers and reals. The limits of int64 mean no bound.
  std::int64_t max = std::numeric_limits<std::int64_t>::max();
  DType random_dtype = DType::float32;  ///< The type for `generate: random` without a `dtype`.

  bool has_min() const { return min != std::numeric_limits<std::int64_t>::min(); }
  bool has_max() const { return max != std::numeric_limits<std::int64_t>::max(); }
};

/// A key that changes speed, never the result: one parameter of a Candidate. Values are listed simplest first.
struct VariantAxis {
  std::string name;
  std::string help;
  std::vector<ParameterValue> values;
  Aliases aliases = {};

  /// A search over the placements covers this axis too, as a Tuner's does. A candidate leaves its first value out.
  bool follows_placement = false;

  std::vector<std::string> value_names() const {
    std::vector<std::string> names;
    names.reserve(values.size());
    for (const ParameterValue& value : values) names.push_back(value.name());
    return names;
  }
};

}  // namespace perch::app
