#include "inspect/sass.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <optional>
#include <tuple>

namespace perch::engine {
namespace {

constexpr auto npos = std::string_view::npos;

std::string_view without_blanks(std::string_view text) {
  const std::size_t first = text.find_first_not_of(" \t\r");
  return first == npos ? "" : text.substr(first, text.find_last_not_of(" \t\r") - first + 1);
}

/// Removes and returns the text up to `separator`.
std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view head = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), head.size() + 1));
  return head;
}

bool begins(std::string_view text, std::string_view start) { return text.substr(0, start.size()) == start; }

/// `@P0 LDG.E.128 R4, desc[UR8][R2.64]` has the opcode LDG and the modifiers E and 128.
struct Instruction {
  std::string_view opcode;
  std::string_view modifiers;
  std::string_view operands;

  explicit Instruction(std::string_view text) {
    if (begins(text, "@")) take_until(text, ' ');
    text = without_blanks(text);
    modifiers = take_until(text, ' ');
    opcode = take_until(modifiers, '.');
    operands = text;
  }

  bool has(std::string_view modifier) const {
    for (std::string_view rest = modifiers; !rest.empty();) {
      if (take_until(rest, '.') == modifier) return true;
    }
    return false;
  }

  int bits() const {
    for (const int width : {8, 16, 64, 128, 256}) {
      const std::string digits = std::to_string(width);
      if (has(digits) || has("U" + digits) || has("S" + digits) || has("F" + digits)) return width;
    }
    return 32;
  }
};

std::optional<Access> memory_access(const Instruction& instruction) {
  constexpr std::array<std::pair<std::string_view, Access>, 18> opcodes{{{"LDG", Access::global_load},
                                                                         {"LDGSTS", Access::global_load},
                                                                         {"STG", Access::global_store},
                                                                         {"LDS", Access::scratch_load},
                                                                         {"STS", Access::scratch_store},
                                                                         {"LDL", Access::local_load},
                                                                         {"STL", Access::local_store},
                                                                         {"LD", Access::generic_load},
                                                                         {"ST", Access::generic_store},
                                                                         {"TEX", Access::texture},
                                                                         {"TLD", Access::texture},
                                                                         {"TLD4", Access::texture},
                                                                         {"SHFL", Access::shuffle},
                                                                         {"ATOM", Access::atomic},
                                                                         {"ATOMG", Access::atomic},
                                                                         {"ATOMS", Access::atomic},
                                                                         {"RED", Access::atomic},
                                                                         {"REDG", Access::atomic}}};
  if (instruction.opcode == "LDG" && instruction.has("CONSTANT")) return Access::read_only_load;
  for (const auto& [opcode, kind] : opcodes) {
    if (opcode == instruction.opcode) return kind;
  }
  return std::nullopt;
}

/// A fetch returns up to four 32-bit components. A last operand after the dimension, `1D, 0x3`, masks some of them.
int texture_bits(std::string_view operands) {
  const std::string_view last = without_blanks(operands.substr(operands.rfind(',') + 1));
  if (last.size() != 3 || !begins(last, "0x")) return 128;
  return 32 * __builtin_popcountl(std::string_view("0123456789abcdef").find(last[2]) & 15U);
}

/// A read of a constant bank, by LDC or as another instruction's operand. Other banks hold literals and addresses.
std::optional<AccessCount> bank_access(const Instruction& instruction) {
  for (const auto& [bank, kind] :
       {std::pair<std::string_view, Access>{"c[0x0][", Access::argument_load}, {"c[0x3][", Access::constant_load}}) {
    const std::size_t at = instruction.operands.find(bank);
    if (at == npos) continue;
    const std::string_view offset = instruction.operands.substr(at + bank.size());
    const bool indexed = !begins(offset, "0x") && !begins(offset, "RZ") && !begins(offset, "URZ");
    const bool is_load = instruction.opcode.find("LDC") != npos;
    const int operand_bits = begins(instruction.opcode, "D") ? 64 : 32;  // DFMA, DADD, DMUL
    return AccessCount{kind, is_load ? instruction.bits() : operand_bits, indexed, 1};
  }
  return std::nullopt;
}

/// Keeps the counts sorted by kind, widest first.
void tally(AccessCounts& counts, const AccessCount& access) {
  const auto key = [](const AccessCount& entry) { return std::make_tuple(entry.kind, entry.indexed, -entry.bits); };
  const auto place =
      std::find_if(counts.begin(), counts.end(), [&](const AccessCount& entry) { return key(entry) >= key(access); });
  if (place != counts.end() && key(*place) == key(access)) {
    ++place->count;
  } else {
    counts.insert(place, access);
  }
}

void add_instruction(MachineCode& code, std::string_view address, std::string_view text) {
  const Instruction instruction(text);
  if (instruction.opcode == "NOP") return;  // Padding.
  ++code.instructions;
  code.listing.append("  ").append(address).append("  ").append(text).append("\n");
  // `@!PT` is never true: the compiler emits such loads only to order others.
  if (begins(text, "@!PT")) return;
  if (const auto kind = memory_access(instruction)) {
    const int bits = *kind == Access::texture ? texture_bits(instruction.operands) : instruction.bits();
    tally(code.accesses, {*kind, bits, false, 1});
  } else if (const auto access = bank_access(instruction)) {
    tally(code.accesses, *access);
  }
}

}  // namespace

CodeBySymbol parse_sass(std::string_view text) {
  constexpr std::string_view heading = "Function : ";
  CodeBySymbol kernels;
  MachineCode* current = nullptr;
  while (!text.empty()) {
    const std::string_view line = without_blanks(take_until(text, '\n'));
    if (begins(line, heading)) {
      const auto [entry, is_new] = kernels.try_emplace(std::string(line.substr(heading.size())));
      current = is_new ? &entry->second : nullptr;
    } else if (begins(line, "....")) {
      current = nullptr;
    } else if (current != nullptr && begins(line, "/*")) {
      // `/*0010*/  LDC.64 R2, c[0x0][0x210] ;  /* 0x0000.. */`. Lines that only continue the encoding have no `;`.
      const std::size_t close = line.find("*/", 2);
      const std::size_t end = line.find(';', close);
      if (end == npos) continue;
      add_instruction(*current, line.substr(2, close - 2), without_blanks(line.substr(close + 2, end - close - 2)));
    }
  }
  for (auto& entry : kernels) entry.second.fingerprint = std::hash<std::string>()(entry.second.listing);
  return kernels;
}

}  // namespace perch::engine
