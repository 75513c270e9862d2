#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <perch/engine/result.hpp>

namespace perch::engine {

/// Makes text safe for a terminal: invalid UTF-8 becomes U+FFFD, and control characters become spaces.
std::string printable(std::string_view text);

std::string joined(const std::vector<std::string>& parts, std::string_view separator = ", ");

/// Three significant digits, and no exponent between 0.001 and a billion.
std::string figure_text(double value);

/// "712 µs".
std::string duration_text(double seconds);

/// "93%" for 0.93.
std::string percent_text(double share);

/// "50 MiB".
std::string size_text(std::int64_t bytes);

std::string scalar_text(const Scalar& value);

/// "order=5, precision=float".
std::string parameters_text(const Parameters& parameters);

}  // namespace perch::engine
