#include "instruction_set.hpp"

#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <string>

#include "model/error.hpp"

namespace perch::app {

void run_widest_program(const char* programs, char** argv) {
  const char* setting = std::getenv("PERCH_ISA");
  const std::string allowed = setting != nullptr && *setting != '\0' ? setting : "avx512";
  if (allowed != "baseline" && allowed != "avx2" && allowed != "avx512")
    throw InputError("PERCH_ISA is \"" + allowed + "\"; it takes baseline, avx2 or avx512");

  // The features are those of the flags in CMakeLists.txt.
  const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi") &&
                    __builtin_cpu_supports("bmi2");
  const bool avx512 = avx2 && __builtin_cpu_supports("avx512vbmi") && __builtin_cpu_supports("avx512bw") &&
                      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
  std::error_code unknown;
  const auto folder = std::filesystem::read_symlink("/proc/self/exe", unknown).parent_path() / programs;
  if (unknown) return;
  if (avx512 && allowed == "avx512") execv((folder / "perch-avx512").c_str(), argv);
  if (avx2 && allowed != "baseline") execv((folder / "perch-avx2").c_str(), argv);
}

}  // namespace perch::app
