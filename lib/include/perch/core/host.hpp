#pragma once

#include <cstdint>
#include <string>

namespace perch::detail {

/// The processor's model name.
const std::string& cpu_name();

/// A number that no other call in this process returns.
std::uint64_t unique_number();

}  // namespace perch::detail
