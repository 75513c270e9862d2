#pragma once

#include <fcntl.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <string>
#include <thread>
#include <vector>

#include "support.hpp"

namespace perch::test {

using Words = std::vector<std::string>;

struct Finished {
  int code = 0;  ///< The exit code, or minus the signal that ended the program.
  std::string out;
  std::string err;
  std::int64_t peak_bytes = 0;
};

/// A program running in a folder. Its words may start with NAME=value, which goes to its environment.
class Process {
 public:
  Process(const std::filesystem::path& folder, Words words) {
    words.insert(words.begin(), {"env", "-C", folder.string()});
    std::vector<char*> argv;
    for (auto& word : words) argv.push_back(word.data());
    argv.push_back(nullptr);

    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, (streams_ / "out").c_str(), O_WRONLY | O_CREAT, 0600);
    posix_spawn_file_actions_addopen(&files, STDERR_FILENO, (streams_ / "err").c_str(), O_WRONLY | O_CREAT, 0600);
    const int error = posix_spawnp(&pid_, argv[0], &files, nullptr, argv.data(), environ);
    posix_spawn_file_actions_destroy(&files);
    if (error != 0) throw std::runtime_error("cannot start " + words[0]);
  }
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process() {
    if (finished_) return;
    kill(pid_, SIGKILL);
    waitpid(pid_, nullptr, 0);
  }

  void signal(int number) const {
    if (!finished_) kill(pid_, number);
  }

  /// Whether the condition comes true while the program still runs.
  template <class Condition>
  bool runs_until(const Condition& condition) {
    poll_until(condition);
    return !finished_;
  }

  bool prints(const std::string& text) {
    return runs_until([&] { return read_file(streams_ / "out").find(text) != std::string::npos; });
  }

  /// How many of the files that it has open are in this folder, with or without a name.
  int open_files_in(const std::filesystem::path& folder) const {
    int count = 0;
    std::error_code gone;
    for (std::filesystem::directory_iterator file("/proc/" + std::to_string(pid_) + "/fd", gone), end; file != end;
         file.increment(gone)) {
      count += std::filesystem::equivalent(std::filesystem::read_symlink(*file, gone).parent_path(), folder, gone);
    }
    return count;
  }

  Finished wait() {
    poll_until([] { return false; });
    const int code = WIFEXITED(status_) ? WEXITSTATUS(status_) : -WTERMSIG(status_);
    return {code, read_file(streams_ / "out"), read_file(streams_ / "err"), usage_.ru_maxrss * 1024};
  }

 private:
  /// Returns once the condition holds or the program has ended.
  template <class Condition>
  void poll_until(const Condition& condition) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(3);
    while (!finished_ && !condition()) {
      if (std::chrono::steady_clock::now() > deadline) throw std::runtime_error("the program hangs");
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
      finished_ = wait4(pid_, &status_, WNOHANG, &usage_) == pid_;
    }
  }

  TempDir streams_;
  pid_t pid_ = 0;
  bool finished_ = false;
  int status_ = 0;
  rusage usage_{};
};

}  // namespace perch::test
