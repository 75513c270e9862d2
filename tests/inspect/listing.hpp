#pragma once

#include <string>
#include <vector>

namespace perch::test {

/// Instructions laid out as cuobjdump prints a kernel.
inline std::string sass_listing(const std::string& symbol, const std::vector<std::string>& instructions) {
  std::string text = "\t\tFunction : " + symbol + "\n\t.headerflags\t@\"EF_CUDA_SM90\"\n";
  for (const auto& instruction : instructions) {
    text.append("        /*0000*/   ").append(instruction).append(" ;   /* 0x0000 */\n          /* 0x0000 */\n");
  }
  return text + "\t\t..........\n";
}

}  // namespace perch::test
