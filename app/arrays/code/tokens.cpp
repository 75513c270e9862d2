#include "arrays/code/tokens.hpp"

#include <algorithm>

#include "arrays/code/c_type.hpp"
#include "arrays/scan/literal.hpp"

namespace perch::app {
namespace {

bool is_code_mark(char c) { return std::string_view(",{}[]();=").find(c) != std::string_view::npos; }

/// A backslash counts as white space, since it only joins lines.
bool is_code_space(char c) { return is_space(c) || c == '\\'; }

std::string_view take_identifier(std::string_view& text) {
  text = trim(text);
  const std::string_view word =
      text.substr(0, std::find_if_not(text.begin(), text.end(), is_identifier_part) - text.begin());
  text.remove_prefix(word.size());
  return word;
}

std::string without_characters(std::string_view text, std::string_view characters) {
  std::string kept;
  std::copy_if(text.begin(), text.end(), std::back_inserter(kept),
               [&](char c) { return characters.find(c) == std::string_view::npos; });
  return kept;
}

}  // namespace

TokenCursor::TokenCursor(const TextFile& file, const FileSpec& spec, bool is_source)
    : line_(file, spec.skip.value_or(0), is_source ? CommentStyle::source : CommentStyle::list), wanted_(spec.name) {
  advance();
}

void TokenCursor::advance() {
  ++index_;
  for (;;) {
    while (!rest_.empty() && is_code_space(rest_.front())) rest_.remove_prefix(1);
    if (!rest_.empty()) break;
    if (!next_line()) return;
  }
  std::size_t length = quoted_length(rest_);
  kind_ = length > 0 ? Kind::string : is_code_mark(rest_.front()) ? Kind::mark : Kind::word;
  if (length == 0) length = 1;
  while (kind_ == Kind::word && length < rest_.size() && !is_code_space(rest_[length]) &&
         !is_code_mark(rest_[length]) && rest_[length] != '"') {
    ++length;
  }
  text_ = rest_.substr(0, length);
  rest_.remove_prefix(length);
}

/// Moves to the next line. False at the end of the file, or if the whole line is a directive token.
bool TokenCursor::next_line() {
  if (!line_.next()) {
    kind_ = Kind::end;
    text_ = rest_ = {};
    return false;
  }
  rest_ = line_.text();
  if (!line_.is_directive()) return true;
  text_ = trim(rest_);
  std::string_view arguments = text_.substr(1);
  const std::string_view keyword = take_identifier(arguments);
  rest_ = {};
  if (keyword == "define") define(arguments);
  kind_ = Kind::directive;
  return !starts_with(keyword, "if") && !starts_with(keyword, "el") && keyword != "include" && keyword != "embed";
}

void TokenCursor::define(std::string_view definition) {
  constexpr std::size_t max_macros = 1 << 16;
  const std::string name(take_identifier(definition));
  const bool is_function = starts_with(definition, "(");
  // A macro whose body may be a list is rewritten as `name = body`: the wanted one, and any that spans lines.
  if (!is_function && !definition.empty() && (name == wanted_ || definition.back() == '\\')) {
    rest_ = rewritten_ = name + " = " + std::string(definition);
    if (trim(definition) == "\\" && name != wanted_) rest_ = {};
    return;
  }
  if (values_.size() + functions_.size() >= max_macros) return;
  if (!is_function) {
    const auto number = parse_literal(without_characters(definition, "() \t"), {true});
    if (!number || number->kind != Literal::Kind::integer) return;
    const auto value = static_cast<std::int64_t>(number->magnitude);
    if (auto& known = values_.emplace(name, value).first->second; known != value) known.reset();
    return;
  }
  definition.remove_prefix(1);
  const std::string parameter(take_identifier(definition));
  const std::string body = without_characters(definition, "() \t");
  const std::size_t outer = body.size() - std::min(body.size(), parameter.size());
  const bool suffixed = starts_with(body, parameter + "##") &&
                        body.find_first_not_of("uUlLiI64", parameter.size() + 2) == std::string::npos;
  const bool wrapped = body.substr(outer) == parameter && (outer == 0 || is_constant_macro(body.substr(0, outer)));
  bool& constant = functions_.emplace(name, true).first->second;
  constant = constant && !parameter.empty() && (suffixed || wrapped);
}

bool TokenCursor::is_constant_macro(std::string_view word) const {
  const auto defined = functions_.find(word);
  return constant_macro_type(word) || (defined != functions_.end() && defined->second);
}

std::optional<std::int64_t> TokenCursor::macro_value(std::string_view word) const {
  const auto defined = values_.find(word);
  return defined == values_.end() ? std::nullopt : defined->second;
}

}  // namespace perch::app
