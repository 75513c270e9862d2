#pragma once

#include <set>
#include <string>

#include "inspect/sass.hpp"

namespace perch::app {

struct Disassembly {
  CodeBySymbol kernels;
  std::string missing;  ///< Why there are none, as a sentence; empty if cuobjdump ran.
};

/// The named kernels of this executable. Looks for cuobjdump in PERCH_CUOBJDUMP, or else PATH, CUDA_HOME, CUDA_PATH
/// and /usr/local/cuda.
Disassembly disassemble(const std::set<std::string>& symbols);

}  // namespace perch::app
