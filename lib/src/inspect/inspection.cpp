#include <perch/engine/inspection.hpp>

#include "inspect/cuobjdump.hpp"
#include "inspect/findings.hpp"

namespace perch::engine {
namespace {

/// Returns what is missing.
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
