#include "report/json_file.hpp"

#include <cerrno>
#include <cstdint>
#include <fstream>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include <perch/core/error.hpp>
#include <perch/engine/report/format.hpp>

namespace perch::engine {
namespace {

constexpr std::int64_t most_json_bytes = std::int64_t{128} << 20;
constexpr std::size_t most_json_depth = 32;
constexpr std::size_t most_json_fields = 1000;  // ordered_json compares each new key with all earlier ones.
constexpr std::size_t most_json_values = 4'000'000;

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

/// Follows the parser's events and throws Error at a limit, before any value is built. The parser's callback could do
/// that while it builds them, but then takes time that is quadratic in the length of a list of objects.
class JsonLimits : public Json::json_sax_t {
 public:
  explicit JsonLimits(std::string file) : file_(std::move(file)) {}

  bool null() override { return count_value(); }
  bool boolean(bool /*value*/) override { return count_value(); }
  bool number_integer(number_integer_t /*value*/) override { return count_value(); }
  bool number_unsigned(number_unsigned_t /*value*/) override { return count_value(); }
  bool number_float(number_float_t /*value*/, const string_t& /*text*/) override { return count_value(); }
  bool string(string_t& /*value*/) override { return count_value(); }
  bool binary(binary_t& /*value*/) override { return count_value(); }
  bool start_object(std::size_t /*size*/) override { return enter(); }
  bool start_array(std::size_t /*size*/) override { return enter(); }
  bool end_object() override { return leave(); }
  bool end_array() override { return leave(); }
  bool key(string_t& /*name*/) override { return within(++fields_.back(), most_json_fields, "fields in an object"); }

  bool parse_error(std::size_t /*position*/, const std::string& /*token*/, const Json::exception& error) override {
    // The message starts with the library's own code in brackets, and may quote a token of any length.
    const std::string_view message = error.what();
    throw Error(file_ + ": not valid JSON: " + printable(message.substr(message.find(']') + 2, 200)));
  }

 private:
  bool within(std::size_t count, std::size_t limit, const char* what) const {
    if (count <= limit) return true;
    throw Error(file_ + ": not a result file: more than " + std::to_string(limit) + " " + what);
  }

  bool count_value() { return within(++values_, most_json_values, "values"); }

  bool enter() {
    fields_.push_back(0);
    return within(fields_.size(), most_json_depth, "levels of nesting") && count_value();
  }

  bool leave() {
    fields_.pop_back();
    return true;
  }

  std::string file_;
  std::vector<std::size_t> fields_;  ///< For each open object or list.
  std::size_t values_ = 0;
};

}  // namespace

Json read_json_file(const std::filesystem::path& path) {
  const std::string text = read_up_to_limit(path);
  JsonLimits limits(path.string());
  Json::sax_parse(text, &limits);
  return Json::parse(text);
}

}  // namespace perch::engine
