#pragma once

#include <string>
#include <vector>

#include <perch/engine/result.hpp>

namespace perch::engine {

struct Comparison {
  std::string text;
  std::vector<std::string> warnings;
  bool regression = false;
  bool inconclusive = false;  ///< No regression was found, but one cannot be ruled out.
};

/// Matches cases and variants by name. `threshold` is the least change that counts, as a share: 0.05 is 5%.
Comparison compare(const Results& before, const Results& after, double threshold);

}  // namespace perch::engine
