#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "model/workload.hpp"

namespace perch::app {

/// Any key of a deck: a workload's Key or VariantAxis, or one of the deck's own. Reading, `perch list` and the JSON
/// Schema all work from these.
struct Field {
  enum class Form {
    integer,
    real,
    choice,
    text,
    shape,
    columns,
    numbers,
    array,
    bytes,
    lists,
    axis,
    measure,
    sweep,
    cases
  };

  std::string name;
  Form form = Form::text;
  std::string help;
  std::vector<std::string> choices = {};
  Aliases aliases = {};
  std::int64_t min = 0;  ///< Bounds of integers and reals; the ends of the type mean none.
  std::int64_t max = std::numeric_limits<std::int64_t>::max();
  DType random_dtype = DType::float32;

  bool has_min() const { return min != std::numeric_limits<std::int64_t>::min(); }
  bool has_max() const { return max != std::numeric_limits<std::int64_t>::max(); }
};

using Fields = std::vector<Field>;

/// The keys that every case has.
Fields common_fields(const Workloads& workloads);

/// The keys that make several cases of a deck.
const Field& sweep_field();
const Field& cases_field();

/// The version of the deck format; its `max` is the newest that this program reads.
const Field& format_field();

/// A workload's keys, then its axes.
Fields workload_fields(const Workload& workload);

/// The keys of the map that a field takes; none if it takes no map.
const Fields& nested_fields(Field::Form form);

/// The field of this name in any spelling, or null.
const Field* find_field(const Fields& fields, const std::string& name);

std::vector<std::string> field_names(const Fields& fields);

/// What a field takes, in words: "a whole number from 0 to 20".
std::string expectation(const Field& field);

}  // namespace perch::app
