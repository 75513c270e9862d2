#pragma once

#include <cstddef>
#include <exception>
#include <vector>

namespace perch::app {

/// Calls body(0) to body(count - 1) on all threads. If any calls throw, rethrows the exception of the lowest index.
template <class Body>
void in_parallel(std::size_t count, const Body& body) {
  std::vector<std::exception_ptr> errors(count);
#pragma omp parallel for schedule(dynamic) if (count > 1)
  for (std::size_t i = 0; i < count; ++i) {
    try {
      body(i);
    } catch (...) {
      errors[i] = std::current_exception();
    }
  }
  for (const std::exception_ptr& error : errors) {
    if (error) std::rethrow_exception(error);
  }
}

}  // namespace perch::app
