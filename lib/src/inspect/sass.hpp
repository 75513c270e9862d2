#pragma once

#include <map>
#include <string>
#include <string_view>

#include <perch/engine/inspection.hpp>

namespace perch::engine {

using CodeBySymbol = std::map<std::string, MachineCode>;

/// Reads what `cuobjdump -sass` prints. Of a kernel that is listed twice, the first listing counts.
CodeBySymbol parse_sass(std::string_view text);

}  // namespace perch::engine
