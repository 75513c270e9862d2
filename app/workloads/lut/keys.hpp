#pragma once

#include "workloads/operand.hpp"

namespace perch::app {

/// The rows that `keys` gives the indices, in a table of `entries` rows. Throws InputError unless the keys name each
/// row once; a read throws it for an index that is no key.
ArrayPtr rows_by_key(const Operand& keys, const Operand& indices, std::int64_t entries);

}  // namespace perch::app
