#pragma once

#include <stdexcept>
#include <string>

namespace perch::app {

enum class ExitCode { success = 0, wrong_result = 1, bad_input = 2, failure = 3 };

/// A place in a deck or data file. Lines and columns count from 1; 0 means unknown.
struct Location {
  std::string file;
  int line = 0;
  int column = 0;
};

/// `deck.yaml:7:12`, without the parts that are unknown.
inline std::string to_string(const Location& where) {
  std::string text = where.file;
  if (where.line > 0) text += ":" + std::to_string(where.line);
  if (where.line > 0 && where.column > 0) text += ":" + std::to_string(where.column);
  return text;
}

/// An error that ends the program with one message and an exit code.
class Failure : public std::runtime_error {
 public:
  Failure(ExitCode code, const std::string& message) : std::runtime_error(message), code_(code) {}
  ExitCode code() const { return code_; }

 private:
  ExitCode code_;
};

/// Bad usage, deck or data.
class InputError : public Failure {
 public:
  explicit InputError(const std::string& message) : Failure(ExitCode::bad_input, message) {}
  InputError(const Location& where, const std::string& key, const std::string& cause)
      : InputError(to_string(where) + ": " + (key.empty() ? "" : key + ": ") + cause) {}
};

/// Out of memory, or a device or I/O failure.
class SystemError : public Failure {
 public:
  explicit SystemError(const std::string& message) : Failure(ExitCode::failure, message) {}
};

}  // namespace perch::app
