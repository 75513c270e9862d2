#include "study/report/json_limits.hpp"

#include <cerrno>
#include <cstdint>
#include <fstream>
#include <system_error>
#include <vector>

#include <perch/core/error.hpp>
#include "study/report/format.hpp"

namespace perch::detail {
namespace {

constexpr std::int64_t most_json_bytes = std::int64_t{128} << 20;
constexpr std::size_t most_json_depth = 32;
constexpr int most_json_fields = 1000;  // Objects keep their order, so each new field is compared with the others.
constexpr int most_json_values = 4'000'000;

std::string read_up_to_limit(const std::filesystem::path& path) {
  const std::string where = path.string() + ": ";
  const std::string too_large = "larger than " + size_text(most_json_bytes) + ", the limit for a result file";
  std::error_code unknown;
  if (std::filesystem::is_directory(path, unknown)) throw Error(where + "a folder, not a result file");
  const std::uintmax_t size = std::filesystem::file_size(path, unknown);
  if (!unknown && size > most_json_bytes) throw Error(where + too_large);

  std::ifstream file(path, std::ios::binary);
  if (!file) throw Error(where + "cannot open: " + std::generic_category().message(errno));
  std::string text;
  std::vector<char> block(std::size_t{1} << 16);
  while (file.read(block.data(), static_cast<std::streamsize>(block.size())).gcount() > 0) {
    // A pipe has no size to check beforehand.
    if (static_cast<std::int64_t>(text.size()) + file.gcount() > most_json_bytes) throw Error(where + too_large);
    text.append(block.data(), static_cast<std::size_t>(file.gcount()));
  }
  if (file.bad()) throw Error(where + "cannot be read");
  return text;
}

}  // namespace

std::string read_bounded_json(const std::filesystem::path& path) {
  std::string text = read_up_to_limit(path);
  int line = 1;
  const auto refuse = [&](std::size_t limit, const std::string& what) {
    throw Error(path.string() + ":" + std::to_string(line) + ": not a result file: more than " + std::to_string(limit) +
                " " + what);
  };
  std::vector<int> fields;  // For each open bracket.
  int values = 0;
  bool quoted = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '\n') ++line;
    if (c == '"') quoted = !quoted;
    if (quoted) {
      if (c == '\\') ++i;
      continue;
    }
    const bool opens = c == '{' || c == '[';
    if (opens) fields.push_back(0);
    if ((c == '}' || c == ']') && !fields.empty()) fields.pop_back();
    if (fields.size() > most_json_depth) refuse(most_json_depth, "levels of nesting");
    if (c == ':' && !fields.empty() && ++fields.back() > most_json_fields)
      refuse(most_json_fields, "fields in an object");
    if ((opens || c == ',') && ++values > most_json_values) refuse(most_json_values, "values");
  }
  return text;
}

}  // namespace perch::detail
