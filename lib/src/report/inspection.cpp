#include <perch/engine/report/text.hpp>

#include <fmt/format.h>

#include <array>
#include <map>

#include <perch/engine/report/columns.hpp>
#include <perch/engine/report/format.hpp>
#include <perch/engine/report/summary.hpp>

namespace perch::engine {
namespace {

/// In the order of Access.
constexpr std::array<const char*, 14> access_labels{"LDG", "LDG.CONSTANT", "STG",  "LDC arguments", "LDC constant",
                                                    "LDS", "STS",          "LDL",  "STL",           "LD",
                                                    "ST",  "TEX",          "SHFL", "ATOM"};
static_assert(access_labels.size() == static_cast<std::size_t>(Access::atomic) + 1);

/// "LDG 2×128 1×16; STG 2×128".
std::string accesses_text(const AccessCounts& counts) {
  std::map<std::pair<Access, bool>, std::string> by_kind;
  for (const auto& entry : counts) {
    std::string& text = by_kind[{entry.kind, entry.indexed}];
    if (text.empty()) {
      text = std::string(access_labels[static_cast<std::size_t>(entry.kind)]) + (entry.indexed ? " indexed" : "");
    }
    text += fmt::format(" {}×{}", entry.count, entry.bits);
  }
  std::vector<std::string> parts;
  parts.reserve(by_kind.size());
  for (const auto& entry : by_kind) parts.push_back(entry.second);
  return joined(parts, "; ");
}

}  // namespace

std::string inspection_text(const CaseInspection& inspection) {
  std::vector<TextRow> rows{{"  variant", "registers", "local", "scratch", "team", "occupancy", "instructions"}};
  std::string accesses;
  std::string listings;
  Remarks remarks;
  for (const auto& variant : inspection.variants) {
    remarks.add_unmeasured(variant);
    if (variant.status == Status::ok && variant.kernels.empty()) remarks.add("Own code", variant.name);
    int number = 0;
    for (const auto& [kernel, code] : variant.kernels) {
      const std::string name = variant.name + (variant.kernels.size() > 1 ? fmt::format(" #{}", ++number) : "");
      rows.push_back({"  " + name, std::to_string(kernel.registers), size_text(kernel.local_bytes),
                      size_text(kernel.scratch_bytes), std::to_string(kernel.team_size), percent_text(kernel.occupancy),
                      code.instructions > 0 ? std::to_string(code.instructions) : "-"});
      if (!code.accesses.empty()) accesses += wrapped(name + ": " + accesses_text(code.accesses), 4, 4);
      if (!code.listing.empty()) {
        listings += fmt::format("\n-- {}: {}\n{}", printable(name), printable(kernel.symbol), code.listing);
      }
    }
  }

  std::string text = wrapped("== " + inspection.name, 0, 3);
  const std::string tables = inspection.table_bytes > 0 ? ": " + size_text(inspection.table_bytes) + " of tables" : "";
  text += wrapped(inspection.workload + tables, 3);
  if (rows.size() > 1) text += table_text(rows);
  for (const auto& line : remarks.lines()) text += wrapped(line, 2, 2);
  if (!accesses.empty()) text += "\n  Loads and stores in the code, as count×bits:\n" + accesses;
  if (!inspection.findings.empty()) text += "\n";
  for (const auto& finding : inspection.findings) text += wrapped("- " + finding, 2, 2);
  if (!inspection.missing.empty()) text += "\n" + wrapped(inspection.missing, 2);
  return text + listings;
}

}  // namespace perch::engine
