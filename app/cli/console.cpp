#include "cli/console.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <iostream>

namespace perch::app {
namespace {

/// A longer line would wrap, and could then not be overwritten.
constexpr int progress_columns = 79;
constexpr std::chrono::milliseconds progress_interval{100};

std::string blank_progress() { return '\r' + std::string(progress_columns, ' ') + '\r'; }

}  // namespace

Console::Console(std::ostream& out, std::ostream& err, bool enabled)
    : out_(out), err_(err), enabled_(enabled), on_terminal_(&err == &std::cerr && isatty(STDERR_FILENO) != 0) {}

void Console::print(const std::string& text) {
  clear_progress();
  if (!enabled_ || quiet_ || out_.fail()) return;
  errno = 0;
  out_ << text << std::flush;
  pipe_closed_ = out_.fail() && errno == EPIPE;
}

void Console::message(const std::string& text) {
  clear_progress();
  if (enabled_) err_ << text + '\n' << std::flush;
}

void Console::last_message(const std::string& text) const {
  if (!enabled_) return;
  const std::string line = (on_terminal_ ? blank_progress() : "") + text + '\n';
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, line.data(), line.size());
}

void Console::progress(const std::string& what, double fraction) {
  if (!enabled_ || quiet_ || !on_terminal_) return;
  const auto now = std::chrono::steady_clock::now();
  if (progress_shown_ && now - last_progress_ < progress_interval) return;
  const std::string line = fmt::format("{:3.0f}% {}", 100 * std::clamp(fraction, 0.0, 1.0), what);
  err_ << fmt::format("\r{:<{}}", line.substr(0, progress_columns), progress_columns) << std::flush;
  progress_shown_ = true;
  last_progress_ = now;
}

void Console::clear_progress() {
  if (progress_shown_) err_ << blank_progress() << std::flush;
  progress_shown_ = false;
}

}  // namespace perch::app
