#pragma once

#include <stdexcept>

namespace perch {

/// Misuse that only shows at run time: an unknown name, mismatched extents, a table that its placement cannot hold.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Its message gives the bytes that were needed.
class OutOfMemory : public Error {
 public:
  using Error::Error;
};

namespace detail {

/// A launch was turned down before anything ran, so another candidate may be tried in its place.
class Refusal : public Error {
 public:
  using Error::Error;
};

}  // namespace detail
}  // namespace perch
