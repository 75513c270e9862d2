#include "arrays/binary/npy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <set>

#include "arrays/binary/stored.hpp"
#include "arrays/content.hpp"
#include "arrays/errors.hpp"
#include "arrays/shape.hpp"
#include "arrays/strings.hpp"

namespace perch::app {
namespace {

constexpr std::int64_t max_npy_header_bytes = 65536;
constexpr char native_order = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? '>' : '<';

std::string type_code(const DTypeInfo& type) { return type.kind + std::to_string(type.bytes); }

/// Reads the Python dictionary that a header holds: {'descr': '<f4', 'fortran_order': False, 'shape': (3, 4), }
class HeaderParser {
 public:
  HeaderParser(std::string_view text, const std::string& origin) : rest_(text), origin_(origin) {}

  Storage parse() {
    std::set<std::string_view> keys;
    expect("{");
    while (!take("}")) {
      const std::string_view key = quoted();
      if (!keys.insert(key).second) damaged("each key once");
      expect(":");
      read_value(key);
      if (!take(",") && !next_is("}")) damaged("a comma");
    }
    if (keys.size() != 3) damaged("descr, fortran_order and shape");
    if (!trim(rest_).empty()) damaged("only padding after the dictionary");
    return storage_;
  }

 private:
  void read_value(std::string_view key) {
    if (key == "descr") {
      read_type();
    } else if (key == "shape") {
      read_shape();
    } else if (key == "fortran_order") {
      storage_.fortran_order = take("True");
      if (!storage_.fortran_order) expect("False");
    } else {
      damaged("descr, fortran_order or shape as a key");
    }
  }

  void read_type() {
    if (next_is("["))
      throw error_in(origin_, "holds a structured array; save one field of it, as in numpy.save(path, a['name'])");
    std::string_view code = quoted();
    const char order = code.find_first_of("<>|=") == 0 ? code.front() : '\0';
    if (order != '\0') code.remove_prefix(1);
    if (code.find('O') == 0)
      throw error_in(origin_, "holds Python objects; save numbers, as in numpy.save(path, a.astype('float64'))");
    const auto* type = std::find_if(dtypes.begin(), dtypes.end(), [&](const auto& t) { return type_code(t) == code; });
    if (type == dtypes.end()) {
      throw error_in(origin_,
                     "holds the type {}, which is not supported; convert it to bool, an integer, float or complex type "
                     "with astype()",
                     excerpt(code));
    }
    storage_.dtype = type->dtype;
    storage_.swapped = (order == '<' || order == '>') && order != native_order;
  }

  void read_shape() {
    expect("(");
    while (!take(")")) {
      std::int64_t extent = 0;
      const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), extent);
      if (error != std::errc()) damaged("an extent below 2^63");
      rest_.remove_prefix(end - rest_.data());
      storage_.shape.push_back(extent);
      take("L");  // Python 2 writes it after a long.
      if (!take(",") && !next_is(")")) damaged("a comma");
    }
  }

  std::string_view quoted() {
    if (!next_is("'") && !next_is("\"")) damaged("a quote");
    const std::size_t end = rest_.find(rest_.front(), 1);
    if (end == std::string_view::npos) damaged("a closing quote");
    const std::string_view text = rest_.substr(1, end - 1);
    rest_.remove_prefix(end + 1);
    return text;
  }

  bool next_is(std::string_view word) {
    rest_ = trim(rest_);
    return starts_with(rest_, word);
  }

  bool take(std::string_view word) {
    if (!next_is(word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  void expect(std::string_view word) {
    if (!take(word)) damaged(excerpt(word));
  }

  [[noreturn]] void damaged(const std::string& expected) const {
    throw error_in(origin_, "the .npy header is damaged: expected {} at {}", expected, excerpt(rest_));
  }

  std::string_view rest_;
  const std::string& origin_;
  Storage storage_;
};

}  // namespace

std::string npy_header(DType dtype, const Shape& shape) {
  const std::string list = shape_text(shape);
  std::string text = fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}{}), }}",
                                 size_of(dtype) == 1 ? '|' : native_order, type_code(info(dtype)),
                                 list.substr(1, list.size() - 2), shape.size() == 1 ? "," : "");
  const std::size_t prefix = npy_magic.size() + 4;
  text.append(63 - (prefix + text.size()) % 64, ' ').push_back('\n');  // The elements start at a multiple of 64.
  const std::string version_and_length{1, 0, static_cast<char>(text.size()), static_cast<char>(text.size() >> 8)};
  return std::string(npy_magic) + version_and_length + text;
}

ArrayPtr open_npy(const InputFile& file) {
  const std::string& origin = file.name();
  const std::string start = file.start(max_npy_header_bytes);
  const auto byte = [&](std::size_t at) -> std::size_t {
    if (at >= start.size()) throw error_in(origin, "is truncated: it ends within the .npy header");
    return static_cast<unsigned char>(start[at]);
  };
  if (start.empty()) throw error_in(origin, "is empty");
  if (!starts_with(start, npy_magic)) throw error_in(origin, "is not a .npy file; write it with numpy.save");

  const std::size_t version = byte(6);
  if (version < 1 || version > 3 || byte(7) != 0) {
    throw error_in(origin, "has .npy version {}.{}; versions 1.0, 2.0 and 3.0 are supported", version, byte(7));
  }
  const std::size_t prefix = version == 1 ? 10 : 12;
  std::size_t length = 0;
  for (std::size_t at = prefix; at-- > 8;) length = length << 8 | byte(at);
  if (prefix + length > max_npy_header_bytes) {
    throw error_in(origin, "claims a .npy header of {} bytes; the limit is {}", length, max_npy_header_bytes);
  }
  byte(prefix + length - 1);

  Storage storage = HeaderParser(std::string_view(start).substr(prefix, length), origin).parse();
  storage.offset = static_cast<std::int64_t>(prefix + length);
  return open_stored(file, storage);
}

}  // namespace perch::app
