#include <perch/engine/names.hpp>

#include <algorithm>
#include <numeric>

namespace perch::engine {
namespace {

constexpr std::size_t longest_quoted_name = 64;

bool is_separator(char c) { return c == '_' || c == '-'; }

// Not std::tolower, which depends on the locale.
char to_lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t replaced = diagonal + (to_lower(letter) != to_lower(b[j - 1]));
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

bool same_name(std::string_view a, std::string_view b) {
  for (std::size_t i = 0, j = 0;; ++i, ++j) {
    while (i > 0 && i < a.size() && is_separator(a[i])) ++i;
    while (j > 0 && j < b.size() && is_separator(b[j])) ++j;
    if (i == a.size() || j == b.size()) return i == a.size() && j == b.size();
    if (to_lower(a[i]) != to_lower(b[j])) return false;
  }
}

std::string unknown_name(std::string_view what, std::string_view name, const std::vector<std::string>& choices) {
  const bool cut = name.size() > longest_quoted_name;
  name = name.substr(0, longest_quoted_name);
  std::string list;
  const std::string* closest = nullptr;
  std::size_t best = std::max<std::size_t>(2, name.size() / 3) + 1;
  for (const auto& choice : choices) {
    list += (list.empty() ? "" : ", ") + choice;
    const std::size_t distance = edit_distance(name, choice);
    if (distance < best && distance < choice.size()) {
      best = distance;
      closest = &choice;
    }
  }
  std::string message = "unknown " + std::string(what) + " \"" + std::string(name) + (cut ? "...\"" : "\"");
  message += closest != nullptr ? "; did you mean \"" + *closest + "\"?" : ".";
  return message + " Choices: " + list;
}

}  // namespace perch::engine
