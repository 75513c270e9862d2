#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace perch::engine {

struct ProcessOutput {
  std::string out;
  std::string failure;  ///< Why the program did not start, or its exit status and last error line; empty on success.
};

/// Runs a program, with no shell, and waits for it.
ProcessOutput run_process(const std::filesystem::path& program, std::vector<std::string> arguments);

}  // namespace perch::engine
