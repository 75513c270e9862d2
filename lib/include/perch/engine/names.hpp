#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace perch::engine {

/// Whether two names differ at most in letter case, hyphens and underscores: `RandomAccess` is `random_access`.
bool same_name(std::string_view a, std::string_view b);

/// `unknown value "scrach"; did you mean "scratch"? Choices: a, b`, with `what` in place of "value".
std::string unknown_name(std::string_view what, std::string_view name, const std::vector<std::string>& choices);

}  // namespace perch::engine
