#pragma once

#include <set>
#include <string>

#include "inspect/sass.hpp"

namespace perch::engine {

struct Disassembly {
  CodeBySymbol kernels;
  std::string missing;  ///< Why there are none, as a sentence; empty if cuobjdump ran.
};

/// The named kernels of the program or shared library that holds `address`. Looks for cuobjdump in PERCH_CUOBJDUMP, or
/// else PATH, CUDA_HOME, CUDA_PATH and /usr/local/cuda.
Disassembly disassemble(const std::set<std::string>& symbols, const void* address);

}  // namespace perch::engine
