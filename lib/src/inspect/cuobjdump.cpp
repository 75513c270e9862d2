#include "inspect/cuobjdump.hpp"

#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

#include <cstdlib>
#include <sstream>

#include "inspect/process.hpp"

namespace perch::engine {
namespace {

/// Linux refuses a single argument of 128 KiB.
constexpr std::size_t most_argument_bytes = 100'000;

std::string environment_value(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

/// Empty if there is none.
std::filesystem::path find_cuobjdump() {
  if (std::string named = environment_value("PERCH_CUOBJDUMP"); !named.empty()) return named;
  std::vector<std::filesystem::path> folders;
  std::istringstream search_path(environment_value("PATH"));
  for (std::string folder; std::getline(search_path, folder, ':');) {
    if (!folder.empty()) folders.emplace_back(folder);
  }
  for (const std::string& root :
       {environment_value("CUDA_HOME"), environment_value("CUDA_PATH"), {"/usr/local/cuda"}}) {
    if (!root.empty()) folders.emplace_back(root + "/bin");
  }
  for (const auto& folder : folders) {
    std::filesystem::path program = folder / "cuobjdump";
    std::error_code ignored;
    if (std::filesystem::is_regular_file(program, ignored) && access(program.c_str(), X_OK) == 0) return program;
  }
  return {};
}

std::vector<std::string> comma_lists(const std::set<std::string>& symbols) {
  std::vector<std::string> lists;
  for (const auto& symbol : symbols) {
    if (lists.empty() || lists.back().size() + symbol.size() > most_argument_bytes) {
      lists.push_back(symbol);
    } else {
      lists.back().append(",").append(symbol);
    }
  }
  return lists;
}

std::string file_holding(const void* address) {
  Dl_info symbol{};
  link_map* library = nullptr;
  const bool found = dladdr1(address, &symbol, reinterpret_cast<void**>(&library), RTLD_DL_LINKMAP) != 0;
  return found && *library->l_name != '\0' ? library->l_name : "/proc/self/exe";  // The program itself has no name.
}

}  // namespace

Disassembly disassemble(const std::set<std::string>& symbols, const void* address) {
  const std::string lost = "Loads, stores and listings are missing: ";
  const std::filesystem::path program = find_cuobjdump();
  if (program.empty()) {
    return {
        {},
        lost +
            "cuobjdump was not found. It comes with the CUDA toolkit; put it on PATH or name it in PERCH_CUOBJDUMP."};
  }
  std::error_code error;
  const std::filesystem::path self = std::filesystem::canonical(file_holding(address), error);
  if (error) return {{}, lost + file_holding(address) + ": " + error.message() + "."};

  Disassembly result;
  for (const auto& list : comma_lists(symbols)) {
    const ProcessOutput output = run_process(program, {"-sass", "-fun", list, self.string()});
    if (!output.failure.empty()) return {{}, lost + program.string() + " failed (" + output.failure + ")."};
    result.kernels.merge(parse_sass(output.out));
  }
  return result;
}

}  // namespace perch::engine
