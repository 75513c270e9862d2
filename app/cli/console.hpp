#pragma once

#include <chrono>
#include <ostream>
#include <string>

namespace perch::app {

/// Results go to one stream; messages, and progress if it is a terminal, to the other.
class Console {
 public:
  /// A console that is not `enabled` prints nothing at all: that of every rank but the first.
  Console(std::ostream& out, std::ostream& err, bool enabled);

  /// From now on, only messages are printed.
  void be_quiet() { quiet_ = true; }

  void print(const std::string& text);
  void message(const std::string& text);

  /// A message from any thread, as the program ends. It goes past the streams, in which the main thread may be stuck.
  void last_message(const std::string& text) const;

  /// Shows one line, which the next call or any other output replaces.
  void progress(const std::string& what, double fraction);
  void clear_progress();

  /// Whether results were lost, as on a full disk. A reader that has left, such as `head`, wanted no more.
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
