#pragma once

#include <csignal>
#include <functional>
#include <thread>

namespace perch::app {

/// While this lives, SIGINT, SIGTERM and SIGHUP end the program with exit code 130, and every file that is being
/// written keeps its old content. A thread of its own does that, since the others may be in a kernel, a collective or a
/// system call that takes minutes. There can be one at a time.
class InterruptWatch {
 public:
  /// `on_interrupt` runs on that thread, while the others run on. It alone can still write files.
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
