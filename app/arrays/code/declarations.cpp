#include "arrays/code/declarations.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "arrays/code/tokens.hpp"
#include "arrays/errors.hpp"
#include "arrays/scan/literal.hpp"
#include "arrays/shape.hpp"
#include "arrays/strings.hpp"

namespace perch::app {
namespace {

using TokenKind = TokenCursor::Kind;

bool starts_as_number(std::string_view word) {
  const std::size_t first = word.find_first_not_of("+-.");
  return first < 3 && !starts_with(word, "--") && !starts_with(word, "++") &&
         (is_digit(word[first]) || parse_literal(word));
}

/// The identifier that ends a word: `table` in `*Codec::table`.
std::string_view last_identifier(std::string_view word) {
  while (!word.empty() && word.back() == ':') word.remove_suffix(1);
  word.remove_prefix(word.rend() - std::find_if_not(word.rbegin(), word.rend(), is_identifier_part));
  return word.empty() || is_digit(word.front()) ? std::string_view() : word;
}

/// Collects the name, type and extents of a list from the tokens before it.
class Statement {
 public:
  void observe(const TokenCursor& token, CType::Aliases& aliases) {
    const char mark = token.mark();
    if (mark == ';' && (is_typedef_ || (is_using_ && assigned_)) && declared_.type.standard() &&
        aliases.size() < 1024) {
      // An alias with two definitions, as under #if, counts as an unknown type.
      CType& known = aliases.emplace(is_using_ ? declared_.name : last_word_, declared_.type).first->second;
      if (known.standard() != declared_.type.standard()) known = {};
    }
    if (brackets_ > 0 || mark == '[') return observe_extent(token);
    parentheses_ = std::max(0, parentheses_ + (mark == '(' ? 1 : 0) - (mark == ')' ? 1 : 0));
    if (mark == ';' || mark == '{' || mark == '}') *this = {};
    if (mark == '=') named_ = assigned_ = true;
    if (token.kind() != TokenKind::word) return;
    const std::string_view word = token.text();
    is_typedef_ = is_typedef_ || word == "typedef";
    is_using_ = is_using_ || word == "using";
    const bool is_new_name = is_typedef_ && starts_with(trim(token.rest_of_line()), ";");
    if (assigned_ == is_using_ && !is_new_name) declared_.type.observe(word, aliases);
    if (starts_with(word, "std::array") || starts_with(word, "array<")) declared_.is_std_array = true;
    if (starts_with(word, "__") && starts_with(trim(token.rest_of_line()), "(")) return;  // A compiler's attribute.
    const std::string_view name = last_identifier(word);
    if (name.empty()) return;
    // Without semicolons, as in Python, a name before = starts the next statement.
    if (token.line() > line_ && parentheses_ == 0 && starts_with(trim(token.rest_of_line()), "=") && assigned_)
      *this = {};
    line_ = token.line();
    last_word_ = name;
    if (!named_ && parentheses_ == 0) declared_.name = name;
  }

  const Declaration& declared() const { return declared_; }

  /// Resets for what follows a list. After a comma, the next array has the same type.
  void end_list(bool before_comma) {
    const CType type = before_comma ? declared_.type : CType();
    *this = {};
    declared_.type = type;
  }

 private:
  void observe_extent(const TokenCursor& token) {
    const char mark = token.mark();
    if (mark == '[' && brackets_++ == 0) {
      extent_tokens_ = 0;
      // The name is the word before the extents, even within a macro. Java puts the brackets after the type instead.
      const bool after_type = is_one_of(last_word_, {"int", "byte", "short", "long", "float", "double"});
      is_extent_ = !assigned_ && !after_type && !last_word_.empty() && !starts_with(trim(token.rest_of_line()), "[");
      if (is_extent_ && !named_) declared_.name = last_word_;
      named_ = named_ || is_extent_;
      extent_ = macro_extent_ = -1;
    } else if (mark == ']' && --brackets_ == 0) {
      if (!is_extent_ || declared_.extents.size() > max_rank) return;
      declared_.extents.push_back(extent_tokens_ == 1 ? extent_ : -1);
      declared_.macro_extents.push_back(extent_tokens_ == 1 ? macro_extent_ : -1);
    } else if (mark == '{' || mark == '}' || mark == '=') {
      *this = {};  // The brackets held no extent.
    } else if (++extent_tokens_ == 1) {
      const auto number = parse_literal(token.text(), {true});
      if (number && number->kind == Literal::Kind::integer) extent_ = static_cast<std::int64_t>(number->magnitude);
      macro_extent_ = token.macro_value(token.text()).value_or(extent_);
    }
  }

  Declaration declared_;
  std::string last_word_;
  int line_ = 0;
  bool named_ = false;
  bool assigned_ = false;
  bool is_typedef_ = false;
  bool is_using_ = false;  ///< In a `using`, the type follows the =.
  int parentheses_ = 0;
  int brackets_ = 0;
  bool is_extent_ = false;  ///< Whether the open brackets hold an extent.
  int extent_tokens_ = 0;   ///< The number of tokens in them.
  std::int64_t extent_ = -1;
  std::int64_t macro_extent_ = -1;
};

/// Lists of one kind. A file may have millions, so all are counted but only the first 64 are kept.
struct ListGroup {
  std::vector<Declaration> first;
  std::int64_t count = 0;

  void add(const Declaration& list) {
    if (++count <= 64) first.push_back(list);
  }

  std::string names() const {
    std::string text;
    for (const Declaration& list : first) {
      text += (text.empty() ? "" : ", ") + (list.name.empty() ? fmt::format("one on line {}", list.line) : list.name);
    }
    const std::int64_t more = count - static_cast<std::int64_t>(first.size());
    return more > 0 ? fmt::format("{} and {} more", text, more) : text;
  }
};

struct FoundLists {
  ListGroup numeric;      ///< Lists that start with a number.
  ListGroup others = {};  ///< Arrays that start with a name or an expression.
  ListGroup wanted = {};  ///< Lists with the name that the deck gives.
  int row_above = 0;      ///< The first line above the first list that starts with a number.
  bool row_below = false;
};

class ListFinder {
 public:
  ListFinder(const TextFile& file, const FileSpec& spec, bool is_source)
      : token_(file, spec, is_source), wanted_(spec.name), is_source_(is_source) {}

  FoundLists find() {
    while (token_.kind() == TokenKind::directive) token_.advance();
    Declaration whole;
    whole.line = token_.line();
    whole.token = token_.index();
    whole.is_fragment = is_source_ && is_number();
    if (is_source_ && token_.mark() == '{') {
      take_list();
      whole.is_fragment = token_.mark() == ',';  // Rows of a larger list, not a whole one.
    }
    if (whole.is_fragment) return {{{whole}, 1}};
    while (token_.kind() != TokenKind::end) {
      if (token_.mark() == '{' || (token_.mark() == '[' && may_open_list())) {
        take_list();
        continue;
      }
      note_row();
      statement_.observe(token_, aliases_);
      step();
    }
    return found_;
  }

 private:
  void step() {
    if (token_.kind() != TokenKind::directive) {
      after_array_ = token_.mark() == '(' && previous_is_array_;
      previous_is_array_ = token_.kind() == TokenKind::word && last_identifier(token_.text()) == "array";
      previous_ = token_.mark();
      previous_line_ = token_.line();
    }
    token_.advance();
  }

  bool is_number() const {
    std::string_view word = token_.text();
    if (token_.kind() != TokenKind::word) return false;
    if (starts_as_number(word) || word == "-" || word == "+") return true;
    if (starts_with(word, "-")) word.remove_prefix(1);
    return token_.is_constant_macro(word);
  }

  bool may_open_list() const {
    const bool starts_line = previous_line_ == 0 || (!is_source_ && token_.line() > previous_line_);
    return previous_ == '=' || previous_ == ',' || after_array_ || starts_line;
  }

  void note_row() {
    if (token_.kind() == TokenKind::mark || token_.line() == last_word_line_) return;
    last_word_line_ = token_.line();
    if (!starts_as_number(token_.text().substr(token_.kind() == TokenKind::string ? 1 : 0))) return;
    if (found_.numeric.count > 0) found_.row_below = true;
    if (found_.numeric.count == 0 && found_.row_above == 0 && parse_literal(token_.text()))
      found_.row_above = token_.line();
  }

  /// Records the list that starts at this bracket and moves past it. If it opens a block of code, moves into that.
  void take_list() {
    Declaration list = statement_.declared();
    list.line = token_.line();
    list.token = token_.index();
    const bool braces = token_.mark() == '{';
    const bool alone = trim(token_.rest_of_line()).empty();
    const bool initialises = previous_ == '=' || previous_ == ']';
    int depth = 0;
    bool includes = false;
    for (; token_.kind() == TokenKind::directive || token_.mark() == '(' || is_open(); step()) {
      depth += is_open() ? 1 : 0;
      includes = includes || token_.kind() == TokenKind::directive;
    }
    const bool numeric = is_number();
    const std::string_view first = token_.text();
    // A struct may hold an array, after a string or as a named member.
    const bool is_struct = depth == 1 && (starts_with(first, "\"") || starts_with(first, ".")) && !numeric;
    const bool is_wanted = braces && initialises && !wanted_.empty() && list.name == wanted_;
    if (!numeric && !is_wanted && (!braces || is_struct || (!initialises && depth == 1))) {
      statement_ = {};
      return;
    }
    const bool is_array = !list.extents.empty() || list.is_std_array || list.type.standard();
    const bool is_table = is_array && !starts_with(first, "\"") && (token_.mark() != '}' || includes);
    const std::int64_t first_value = token_.index();
    bool commas = false;
    bool semicolons = false;
    for (; depth > 0 && token_.kind() != TokenKind::end; step()) {
      depth += (is_open() ? 1 : 0) - (token_.mark() == '}' || token_.mark() == ']' ? 1 : 0);
      commas = commas || token_.mark() == ',';
      semicolons = semicolons || token_.mark() == ';';
    }
    // Square brackets with more on their line are an extent, an index or part of an expression.
    const bool line_continues = token_.kind() != TokenKind::end && token_.line() == previous_line_ &&
                                token_.mark() != ';' && token_.mark() != ',' && token_.mark() != ')';
    if (!braces && line_continues) return;
    statement_.end_list(token_.mark() == ',');
    last_word_line_ = 0;
    if (braces && semicolons && is_source_ && !initialises) return;  // A block of code.
    const bool several = token_.index() > first_value + 2;
    list.by_rows = !is_source_ && (braces ? alone && several && !commas : semicolons);
    if (numeric) found_.numeric.add(list);
    if (!numeric && is_table) found_.others.add(list);
    if (!wanted_.empty() && list.name == wanted_) found_.wanted.add(list);
  }

  bool is_open() const { return token_.mark() == '{' || token_.mark() == '['; }

  TokenCursor token_;
  const std::string& wanted_;
  bool is_source_;
  Statement statement_;
  CType::Aliases aliases_;
  char previous_ = '\0';
  int previous_line_ = 0;
  bool previous_is_array_ = false;
  bool after_array_ = false;  ///< The last tokens were NumPy's `array(`.
  int last_word_line_ = 0;    ///< The last line with a word outside a list.
  FoundLists found_;
};

Declaration named_list(const FoundLists& found, const std::string& name, const std::string& origin) {
  if (found.wanted.count == 1) return found.wanted.first.front();
  if (found.wanted.count > 1) {
    throw error_at(origin, found.wanted.first[1].line,
                   "{} is defined here and on line {}, and Perch does not follow #if or namespaces; keep one, or run "
                   "the preprocessor first",
                   name, found.wanted.first[0].line);
  }
  throw error_in(origin, "has no array with the name {}{}", excerpt(name),
                 found.numeric.count == 0 ? "" : "; its arrays of numbers are " + found.numeric.names());
}

}  // namespace

std::optional<Declaration> choose_list(const TextFile& file, const FileSpec& spec, bool is_source) {
  const FoundLists found = ListFinder(file, spec, is_source).find();
  const std::string& origin = file.name();
  if (!spec.name.empty()) return named_list(found, spec.name, origin);
  if (!is_source && found.row_below) return std::nullopt;  // The list was part of a title.
  if (found.numeric.count == 0) {
    if (found.others.count == 1) return found.others.first.front();  // Parsing it gives the precise error.
    if (!is_source) return std::nullopt;
    throw error_in(origin, "holds no initialiser of numbers, such as {{1, 2, 3}}");
  }
  if (found.numeric.count > 1) {
    throw error_at(origin, found.numeric.first[1].line,
                   "more follows the first list of numbers; choose one with name, or keep one in the file. They are {}",
                   found.numeric.names());
  }
  const Declaration& list = found.numeric.first.front();
  if (found.others.count > 0) {
    throw error_at(origin, list.line,
                   "has several arrays; choose one with name. They are {}, and {}, whose values are no plain numbers",
                   found.numeric.names(), found.others.names());
  }
  if (!is_source && found.row_above > 0) {
    throw error_at(origin, found.row_above,
                   "this line starts with a number, and a list follows; give skip: {} if only the list is meant",
                   list.line - 1);
  }
  return list;
}

}  // namespace perch::app
