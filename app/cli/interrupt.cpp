#include "cli/interrupt.hpp"

#include <semaphore.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <exception>
#include <string>
#include <system_error>

#include <perch/engine/atomic_file.hpp>

#include "model/error.hpp"

namespace perch::app {
namespace {

/// The exit code that shells report after SIGINT.
constexpr int interrupted_code = 130;

/// The time limit for `on_interrupt`, which may block on a pipe that nobody reads.
constexpr unsigned on_interrupt_seconds = 5;

sem_t wake_watch;  // sem_post is async-signal-safe, unlike a condition variable.
std::atomic<bool> signal_arrived{false};
static_assert(std::atomic<bool>::is_always_lock_free, "A signal handler may use only lock-free atomics.");

void note_signal(int /*signal*/) {
  signal_arrived = true;
  sem_post(&wake_watch);
}

/// Runs no destructors, since other threads still use the objects.
[[noreturn]] void exit_interrupted(int /*signal*/ = 0) { std::_Exit(interrupted_code); }

void await_signal(const std::function<void()>& on_interrupt) {
  while (sem_wait(&wake_watch) != 0 && errno == EINTR) {
  }
  if (!signal_arrived) return;
  engine::abandon_atomic_files();
  std::signal(SIGALRM, exit_interrupted);
  alarm(on_interrupt_seconds);
  try {
    on_interrupt();
  } catch (const std::exception&) {
    exit_interrupted();
  }
  exit_interrupted();
}

}  // namespace

InterruptWatch::InterruptWatch(std::function<void()> on_interrupt) {
  sem_init(&wake_watch, 0, 0);
  try {
    thread_ = std::thread(await_signal, std::move(on_interrupt));
  } catch (const std::system_error& error) {
    throw SystemError(std::string("cannot start a thread: ") + error.what());
  }
  // The handler stays installed, because `timeout` and batch systems send two signals at once.
  struct sigaction action {};
  action.sa_handler = note_signal;
  action.sa_flags = SA_RESTART;
  sigemptyset(&action.sa_mask);
  sigaction(SIGINT, &action, &earlier_interrupt_);
  sigaction(SIGTERM, &action, &earlier_terminate_);
  sigaction(SIGHUP, nullptr, &earlier_hangup_);
  if (earlier_hangup_.sa_handler != SIG_IGN) sigaction(SIGHUP, &action, nullptr);  // nohup ignores SIGHUP.
}

InterruptWatch::~InterruptWatch() {
  sem_post(&wake_watch);
  thread_.join();
  sigaction(SIGINT, &earlier_interrupt_, nullptr);
  sigaction(SIGTERM, &earlier_terminate_, nullptr);
  sigaction(SIGHUP, &earlier_hangup_, nullptr);
}

}  // namespace perch::app
