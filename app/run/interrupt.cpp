#include "run/interrupt.hpp"

#include <atomic>
#include <csignal>
#include <initializer_list>

namespace perch::app {
namespace {

std::atomic<bool> signal_arrived{false};
static_assert(std::atomic<bool>::is_always_lock_free, "A signal handler may use only lock-free atomics.");

void note_signal(int) { signal_arrived = true; }

}  // namespace

void catch_interrupts() {
  struct sigaction action {};
  action.sa_handler = note_signal;
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  sigemptyset(&action.sa_mask);
  for (const int number : {SIGINT, SIGTERM}) sigaction(number, &action, nullptr);
  std::signal(SIGXFSZ, SIG_IGN);  // A write past `ulimit -f` then fails like one to a full disk.
}

void throw_if_interrupted() {
  if (signal_arrived.exchange(false)) throw Interrupted();
}

}  // namespace perch::app
