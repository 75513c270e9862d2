#pragma once

#include <exception>

namespace perch::app {

struct Interrupted : std::exception {
  const char* what() const noexcept override { return "interrupted"; }
};

/// From now on SIGINT and SIGTERM only leave a note for throw_if_interrupted. A second signal ends the program.
void catch_interrupts();

/// Throws Interrupted, once, if a signal has arrived.
void throw_if_interrupted();

}  // namespace perch::app
