#pragma once

#include <chrono>
#include <ostream>
#include <string>

namespace perch::app {

/// Prints results to `out`, and messages to `err`. Progress goes to `err` only if that is a terminal.
class Console {
 public:
  /// A console that is not `enabled` prints nothing. Only rank 0's is enabled.
  Console(std::ostream& out, std::ostream& err, bool enabled);

  /// From now on, only messages are printed.
  void be_quiet() { quiet_ = true; }

  void print(const std::string& text);
  void message(const std::string& text);

  /// Prints from any thread as the program ends. It bypasses the streams, in which the main thread may be blocked.
  void last_message(const std::string& text) const;

  /// Shows one line, which the next call or any other output replaces.
  void progress(const std::string& what, double fraction);
  void clear_progress();

  /// Whether results were lost, as on a full disk. A pipe that its reader closed, as `head` does, is not a failure.
  bool failed() const { return out_.fail() && !pipe_closed_; }

 private:
  std::ostream& out_;
  std::ostream& err_;
  bool enabled_;
  bool on_terminal_;
  bool quiet_ = false;
  bool pipe_closed_ = false;
  bool progress_shown_ = false;
  std::chrono::steady_clock::time_point last_progress_;
};

}  // namespace perch::app
