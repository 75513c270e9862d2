#pragma once

#include <csignal>
#include <functional>
#include <thread>

namespace perch::app {

/// While this object exists, SIGINT, SIGTERM and SIGHUP end the program with exit code 130, and every file being
/// written keeps its old content. A dedicated thread does that, since the others may be blocked for minutes in a
/// kernel, a collective or a system call. Only one instance may exist at a time.
class InterruptWatch {
 public:
  /// `on_interrupt` runs on that thread while the others continue, and is the only code that can still write files.
  explicit InterruptWatch(std::function<void()> on_interrupt);
  InterruptWatch(const InterruptWatch&) = delete;
  InterruptWatch& operator=(const InterruptWatch&) = delete;

  /// Does not return if a signal has arrived.
  ~InterruptWatch();

 private:
  std::thread thread_;
  struct sigaction earlier_interrupt_ {};
  struct sigaction earlier_terminate_ {};
  struct sigaction earlier_hangup_ {};
};

}  // namespace perch::app
