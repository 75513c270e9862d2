#pragma once

#include <stdexcept>

namespace perch {

/// Misuse that only shows at run time: an unknown name, mismatched extents, a table that its placement cannot hold.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A failed allocation. The message gives the bytes that were needed.
class OutOfMemory : public Error {
 public:
  using Error::Error;
};

/// A launch cannot run in the placement or team shape that it was given. Nothing has run, so another may be tried.
class UnsupportedLaunch : public Error {
 public:
  using Error::Error;
};

}  // namespace perch
