#include "inspect/process.hpp"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

namespace perch::engine {
namespace {

struct FileCloser {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using Capture = std::unique_ptr<std::FILE, FileCloser>;

std::string captured(const Capture& file) {
  std::rewind(file.get());
  std::string text;
  std::array<char, 1 << 16> block{};
  while (const std::size_t count = std::fread(block.data(), 1, block.size(), file.get()))
    text.append(block.data(), count);
  return text;
}

std::string system_message(int code) { return std::generic_category().message(code); }

}  // namespace

ProcessOutput run_process(const std::filesystem::path& program, std::vector<std::string> arguments) {
  // Files, not pipes: neither stream can then fill up and block the program.
  const Capture out(std::tmpfile());
  const Capture err(std::tmpfile());
  if (!out || !err) return {"", "no temporary file: " + system_message(errno)};

  std::string name = program.string();
  std::vector<char*> argv{name.data()};
  for (auto& argument : arguments) argv.push_back(argument.data());
  argv.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, fileno(out.get()), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, fileno(err.get()), STDERR_FILENO);
  pid_t child = 0;
  const int spawn_error = posix_spawn(&child, name.c_str(), &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (spawn_error != 0) return {"", system_message(spawn_error)};

  int status = 0;
  while (waitpid(child, &status, 0) < 0) {
    if (errno != EINTR) return {"", system_message(errno)};
  }
  if (WIFSIGNALED(status)) return {"", "ended by signal " + std::to_string(WTERMSIG(status))};
  if (WEXITSTATUS(status) == 0) return {captured(out), ""};
  std::string errors = captured(err);
  errors.erase(errors.find_last_not_of('\n') + 1);
  const std::string last_line = errors.substr(errors.rfind('\n') + 1, 300);
  return {"", "exit code " + std::to_string(WEXITSTATUS(status)) + (errors.empty() ? "" : ": " + last_line)};
}

}  // namespace perch::engine
