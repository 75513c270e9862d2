#pragma once

#include <stdexcept>

namespace perch {

/// Misuse that only shows at run time: an unknown name, mismatched extents, a table that its placement cannot hold.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace perch
