#include "arrays/initialiser.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "arrays/literal.hpp"
#include "arrays/shape.hpp"

namespace perch::app {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;

bool opens_numbers(std::string_view text, std::size_t bracket) {
  const std::size_t next = text.find_first_not_of(" \t\n", bracket + 1);
  if (next == nowhere) return false;
  const std::string_view word = text.substr(next, text.substr(next, 16).find_first_of(" \t\n,]}"));
  return is_digit(text[next]) || std::string_view("{[+-.#").find(text[next]) != nowhere || parse_literal(word);
}

std::size_t find_braces(std::string_view text, std::size_t from) {
  std::size_t at = text.find('{', from);
  while (at != nowhere && !opens_numbers(text, at)) at = text.find('{', at + 1);
  return at;
}

std::size_t find_initialiser(std::string_view text) {
  const std::size_t first = text.find_first_not_of(" \t\n");
  return first != nowhere && text[first] == '[' && opens_numbers(text, first) ? first : find_braces(text, 0);
}

/// The [2][3] of `int a[2][3] =`; empty unless all are plain numbers.
Shape declared_extents(std::string_view before) {
  before = trim(before);
  if (!before.empty() && before.back() == '=') before = trim(before.substr(0, before.size() - 1));
  Shape extents;
  while (!before.empty() && before.back() == ']') {
    const std::size_t open = before.rfind('[');
    if (open == nowhere) return {};
    const auto extent = parse_literal(trim(before.substr(open + 1, before.size() - open - 2)), {true});
    if (!extent || extent->kind != Literal::Kind::integer) return {};
    extents.push_back(static_cast<std::int64_t>(extent->magnitude));
    before = trim(before.substr(0, open));
  }
  return {extents.rbegin(), extents.rend()};
}

class InitialiserParser {
 public:
  InitialiserParser(std::string_view text, const std::string& origin) : text_(text), origin_(origin) {}

  Cells parse() {
    const std::size_t start = find_initialiser(text_);
    advance_to(start);
    const int first_line = line_;
    cells_.from_c = text_[start] == '{';
    read_list(0);
    const std::size_t another = find_braces(text_, at_);
    if (another != nowhere || (!cells_.from_c && !trim(text_.substr(at_)).empty())) {
      advance_to(another != nowhere ? another : text_.find_first_not_of(" \t\n", at_));
      fail("more follows the first list of numbers; keep one array in a file");
    }
    const Shape declared = declared_extents(text_.substr(0, start));
    if (!declared.empty() && declared != cells_.shape) {
      const auto count = static_cast<std::int64_t>(cells_.values.size());
      if (cells_.shape.size() > 1 || checked_bytes(DType::uint8, declared, origin_) != count) {
        throw error_at(origin_, first_line,
                       fmt::format("the array is declared as {}, but its values have the shape {}; write them all out",
                                   shape_text(declared), shape_text(cells_.shape)));
      }
      cells_.shape = declared;
    }
    return std::move(cells_);
  }

 private:
  void read_list(std::size_t depth) {
    if (depth == max_rank) fail(fmt::format("lists are nested more than {} deep", max_rank));
    if (depth == cells_.shape.size()) {
      if (!cells_.values.empty()) fail("a list stands where the rows before have a number");
      cells_.shape.push_back(-1);
    }
    const char close = text_[at_++] == '{' ? '}' : ']';
    std::int64_t count = 0;
    for (; peek() != close; ++count) {
      if (peek() == '{' || peek() == '[') {
        read_list(depth + 1);
      } else {
        read_number(depth);
      }
      // NumPy prints its lists without commas. In C, `1 -2` is one value.
      if (peek() == ',') {
        ++at_;
      } else if (peek() != close && cells_.from_c) {
        fail("expected a comma before " + excerpt(text_.substr(at_)) + "; only plain numbers can be read");
      }
    }
    if (cells_.shape[depth] >= 0 && cells_.shape[depth] != count) {
      fail(fmt::format("this row has {} values, but those before have {}", count, cells_.shape[depth]));
    }
    cells_.shape[depth] = count;
    ++at_;
  }

  void read_number(std::size_t depth) {
    const std::size_t end = std::min(text_.find_first_of(" \t\n,{}[]", at_), text_.size());
    if (end == at_) fail("expected a number at " + excerpt(text_.substr(at_)));
    if (depth + 1 != cells_.shape.size()) fail("a number stands where the rows before have a list");
    if (text_[at_] == '#') fail("a preprocessor line stands among the numbers; remove it");
    cells_.values.push_back({std::string(text_.substr(at_, end - at_)), line_});
    at_ = end;
  }

  char peek() {
    const std::size_t next = text_.find_first_not_of(" \t\n\\", at_);
    if (next == nowhere) fail("the list of numbers is never closed");
    advance_to(next);
    return text_[at_];
  }

  void advance_to(std::size_t position) {
    line_ += static_cast<int>(std::count(text_.begin() + at_, text_.begin() + position, '\n'));
    at_ = position;
  }

  [[noreturn]] void fail(const std::string& cause) const { throw error_at(origin_, line_, cause); }

  std::string_view text_;
  const std::string& origin_;
  std::size_t at_ = 0;
  int line_ = 1;
  Cells cells_;
};

}  // namespace

bool has_initialiser(std::string_view text) { return find_initialiser(text) != nowhere; }

Cells parse_initialiser(std::string_view text, const std::string& origin) {
  return InitialiserParser(text, origin).parse();
}

}  // namespace perch::app
