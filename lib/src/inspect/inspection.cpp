#include <perch/engine/inspection.hpp>

#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

#include <cstdlib>
#include <set>
#include <sstream>
#include <string>

#include "inspect/findings.hpp"
#include "inspect/process.hpp"
#include "inspect/sass.hpp"

namespace perch::engine {
namespace {

struct Disassembly {
  CodeBySymbol kernels;
  std::string missing;  ///< Why `kernels` is empty, as a sentence; empty if cuobjdump ran.
};

/// Linux refuses a single argument of 128 KiB.
constexpr std::size_t most_argument_bytes = 100'000;

std::string environment_value(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

/// The path of cuobjdump; empty if it is not found.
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

/// Runs cuobjdump for the named kernels of the program or shared library that contains `address`.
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

/// Fills in each kernel's machine code. Returns a sentence on what could not be read, or an empty string.
std::string fill_in_code(CaseInspection& inspection, bool with_listings) {
  std::set<std::string> symbols;
  const void* address = nullptr;
  for (const auto& variant : inspection.variants) {
    for (const auto& kernel : variant.kernels) {
      symbols.insert(kernel.info.symbol);
      if (address == nullptr) address = kernel.info.address;
    }
  }
  if (symbols.empty())
    return "No kernel of this case could be captured. None can be under Kokkos Tools, or with Kokkos's bounds checks.";
  if (symbols.count("") != 0)
    return "Loads, stores and listings are missing: kernels have names only from CUDA 12.3 on.";
  Disassembly disassembly = disassemble(symbols, address);
  for (auto& variant : inspection.variants) {
    for (auto& kernel : variant.kernels) {
      if (const auto found = disassembly.kernels.find(kernel.info.symbol); found != disassembly.kernels.end()) {
        kernel.code = found->second;
        if (!with_listings) kernel.code.listing.clear();
      } else if (disassembly.missing.empty()) {
        disassembly.missing =
            "Kernels without an instruction count have no SASS in this executable: they belong to another "
            "library, or are compiled from PTX at run time.";
      }
    }
  }
  return disassembly.missing;
}

}  // namespace

void CaseInspection::add(const VariantResult& variant, const std::vector<KernelInfo>& kernels) {
  variants.push_back({variant.name, variant.options, variant.status, variant.reason, variant.same_as, {}});
  for (const KernelInfo& kernel : kernels) variants.back().kernels.push_back({kernel, {}});
}

void read_machine_code(CaseInspection& inspection, const Machine& machine, bool with_listings) {
  inspection.missing =
      machine.threads > 0
          ? "Registers, local memory, occupancy and SASS exist only for GPU kernels, and this build runs on " +
                machine.backend + ". Use a CUDA build to see them."
          : fill_in_code(inspection, with_listings);
  inspection.findings = findings_of(inspection);
}

}  // namespace perch::engine
