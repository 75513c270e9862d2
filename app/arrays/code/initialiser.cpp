#include "arrays/code/initialiser.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "arrays/code/c_type.hpp"
#include "arrays/code/declarations.hpp"
#include "arrays/code/tokens.hpp"
#include "arrays/errors.hpp"
#include "arrays/scan/cells.hpp"
#include "arrays/scan/literal.hpp"
#include "arrays/shape.hpp"
#include "arrays/strings.hpp"

namespace perch::app {
namespace {

/// Parses a list on construction, and visits its numbers.
class ListParser {
 public:
  ListParser(const TextFile& file, const FileSpec& spec, bool is_source, const Declaration& list,
             const CellVisitor& visit)
      : token_(file, spec, is_source), origin_(file.name()), visit_(visit) {
    while (token_.index() < list.token && token_.kind() != Kind::end) token_.advance();
    from_c_ = token_.mark() != '[' && !list.by_rows;
    if (list.by_rows) {
      read_rows();
    } else {
      read_list(0, list.is_fragment);
    }
  }

  const Shape& shape() const { return shape_; }
  bool from_c() const { return from_c_; }

  /// The type of the constant macro, such as UINT64_C, if the same one wraps every number.
  std::optional<DType> macro_type() const { return mixed_ ? std::nullopt : macro_type_; }

 private:
  using Kind = TokenCursor::Kind;

  char open() {
    const char close = token_.mark() == '{' ? '}' : ']';
    token_.advance();
    return close;
  }

  /// Whether the token is the bracket `close`. A `close` of 0 stands for the end of the file.
  bool closes(char close) {
    while (!from_c_ && token_.kind() == Kind::directive) token_.advance();  // Outside C, such a line is a comment.
    if (token_.kind() == Kind::directive) fail("a preprocessor line stands among the numbers; remove it");
    if (token_.kind() == Kind::end && close != '\0') fail("the list of numbers is never closed");
    return close == '\0' ? token_.kind() == Kind::end : token_.mark() == close;
  }

  void read_list(std::size_t depth, bool is_fragment = false) {
    if (depth == max_rank) fail(fmt::format("lists are nested more than {} deep", max_rank));
    if (depth == shape_.size()) {
      if (any_number_) fail("a list stands where the rows before have a number");
      shape_.push_back(-1);
    }
    const char close = is_fragment ? '\0' : open();
    std::int64_t count = 0;
    for (; !closes(close); ++count) {
      if (token_.mark() == '{' || (token_.mark() == '[' && !from_c_)) {
        read_list(depth + 1);
      } else {
        if (depth + 1 != shape_.size()) fail("a number stands where the rows before have a list");
        read_number();
      }
      // NumPy prints its lists without commas. In C, `1 -2` is one value.
      if (closes(close)) continue;
      if (token_.mark() == ',') {
        token_.advance();
      } else if (from_c_) {
        fail("expected a comma before " + here() + "; only plain numbers can be read");
      }
    }
    end_row(depth, count);
    if (depth > 0) token_.advance();
  }

  void read_rows() {
    const char close = open();
    shape_ = {0, -1};
    while (!closes(close)) {
      std::int64_t count = 0;
      for (const int line = token_.line(); !closes(close) && token_.line() == line && token_.mark() != ';'; ++count) {
        read_number();
        if (token_.mark() == ',') token_.advance();
      }
      if (count > 0) {
        end_row(1, count, last_line_);
        ++shape_[0];
      }
      if (token_.mark() == ';') token_.advance();
    }
    shape_[1] = std::max<std::int64_t>(shape_[1], 0);
  }

  void end_row(std::size_t depth, std::int64_t count, int line = 0) {
    if (shape_[depth] >= 0 && shape_[depth] != count) {
      throw error_at(origin_, line > 0 ? line : token_.line(), "this row has {} values, but those before have {}",
                     count, shape_[depth]);
    }
    shape_[depth] = count;
  }

  /// Reads a number, with any sign, constant macro and parentheses around it.
  void read_number() {
    number_.clear();
    std::optional<DType> type;
    int parentheses = 0;
    for (;; token_.advance()) {
      const std::string_view word = token_.text();
      const std::size_t sign = starts_with(word, "-") || starts_with(word, "+") ? 1 : 0;
      if (token_.mark() == '(') {
        ++parentheses;
      } else if (token_.kind() != Kind::word) {
        fail("expected a number at " + here() + "; only plain numbers can be read");
      } else if (from_c_ && sign == word.size()) {
        number_ += word;
      } else if (starts_with(trim(token_.rest_of_line()), "(") && !is_digit(word[sign % word.size()])) {
        if (!token_.is_constant_macro(word.substr(sign))) {
          fail(excerpt(word) + " is a macro or a function; only plain numbers, and UINT64_C and its like, can be read");
        }
        number_ += word.substr(0, sign);
        type = constant_macro_type(word.substr(sign));
      } else {
        break;
      }
    }
    last_line_ = token_.line();
    visit_({number_.append(token_.text()), last_line_});
    for (token_.advance(); parentheses > 0; --parentheses, token_.advance()) {
      if (token_.mark() != ')') fail("expected ) before " + here() + "; only plain numbers can be read");
    }
    mixed_ = mixed_ || (any_number_ && type != macro_type_);
    macro_type_ = type;
    any_number_ = true;
  }

  std::string here() const { return excerpt(std::string(token_.text()).append(token_.rest_of_line().substr(0, 48))); }
  [[noreturn]] void fail(const std::string& cause) const { throw error_at(origin_, token_.line(), "{}", cause); }

  TokenCursor token_;
  const std::string& origin_;
  const CellVisitor& visit_;
  bool from_c_ = false;
  Shape shape_;
  std::string number_;
  int last_line_ = 0;
  bool any_number_ = false;
  std::optional<DType> macro_type_;
  bool mixed_ = false;
};

bool is_known(const Shape& extents) {
  return !extents.empty() && std::all_of(extents.begin(), extents.end(), [](std::int64_t each) { return each >= 0; });
}

/// Whether the values fill the declared extents, of which some may be unknown. C would fill the rest with zeros.
bool fills(const Shape& written, const Shape& extents, const std::string& origin) {
  if (written.size() >= extents.size()) {  // The members of a struct make a further axis.
    return std::equal(extents.begin(), extents.end(), written.begin(),
                      [](std::int64_t extent, std::int64_t count) { return extent < 0 || extent == count; });
  }
  return !is_known(extents) || (written.size() == 1 && checked_bytes(DType::uint8, extents, origin) == written[0]);
}

std::string extents_text(const Shape& extents) {
  std::string text;
  for (const std::int64_t extent : extents)
    text += (text.empty() ? "" : ", ") + (extent < 0 ? ".." : std::to_string(extent));
  return text;
}

/// Throws if a value depends on the sign of plain char, or on the width of a type that is defined elsewhere.
void check_portable_value(const CType& type, const Cell& cell, const std::string& origin) {
  if (!type.is_plain_char() && (!type.is_unsigned() || type.standard())) return;
  const double value = parse_literal(cell.text, {true}).value_or(Literal()).real;
  if (type.is_plain_char() && (value > 127 || value < -128)) {
    throw error_at(origin, cell.line, "{} depends on whether char is signed; give dtype: int8 or dtype: uint8",
                   excerpt(cell.text));
  }
  if (!type.is_plain_char() && value < 0) {
    throw error_at(origin, cell.line,
                   "{} would wrap in an unsigned type whose width is not known; write what it wraps to, or give a "
                   "signed dtype to keep it negative",
                   excerpt(cell.text));
  }
}

}  // namespace

std::optional<Reading> read_initialiser(const TextFile& file, const FileSpec& spec, bool is_source) {
  Reading reading;
  const std::optional<Declaration> found = choose_list(file, spec, is_source);
  if (!found) return std::nullopt;
  const Declaration& list = *found;
  const std::string& origin = file.name();

  Cells cells{[&](const CellVisitor& visit) { ListParser(file, spec, is_source, list, visit); }, {}};
  const CellVisitor observe = [&](const Cell& cell) {
    ++cells.count;
    if (!spec.dtype) check_portable_value(list.type, cell, origin);
    if (is_letter(cell.text.front()) && !parse_literal(cell.text)) {
      throw error_at(origin, cell.line, "{} is not a number; names and casts cannot be read", excerpt(cell.text));
    }
  };
  const ListParser first(file, spec, is_source, list, observe);
  cells.from_c = first.from_c();
  cells.shape = first.shape();
  if (list.is_std_array) {  // Its doubled braces add no axis.
    cells.shape.erase(std::remove(cells.shape.begin(), cells.shape.end(), 1), cells.shape.end());
    if (cells.shape.empty()) cells.shape = {1};
  } else if (cells.from_c) {
    if (!fills(cells.shape, list.macro_extents, origin))
      throw error_at(origin, list.line,
                     "the array is declared as [{}], but its values have the shape {}; write them all out",
                     extents_text(list.macro_extents), shape_text(cells.shape));
    if (is_known(list.extents) && cells.shape.size() == 1) cells.shape = list.extents;
  }
  if (cells.from_c) cells.declared = list.type.standard();
  if (cells.from_c && list.type.is_plain_char() && (spec.dtype == DType::int8 || spec.dtype == DType::uint8))
    cells.declared = spec.dtype;
  reading.array = array_from_cells(cells, spec.dtype ? spec.dtype : first.macro_type(), origin);
  reading.format = cells.from_c ? "C" : "text";
  const bool named = !list.name.empty() && !list.by_rows;
  reading.remark = fmt::format("{} from line {}", named ? "the array " + list.name : "the list", list.line);
  return reading;
}

}  // namespace perch::app
