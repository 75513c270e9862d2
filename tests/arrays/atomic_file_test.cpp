#include <perch/engine/atomic_file.hpp>

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <csignal>

#include <perch/core/error.hpp>

#include "arrays/memory.hpp"
#include "arrays/open.hpp"
#include "arrays/output.hpp"
#include "arrays/values.hpp"

namespace perch::app {
namespace {

using namespace engine;

namespace fs = std::filesystem;

std::ptrdiff_t files_in(const TempDir& dir) { return std::distance(fs::directory_iterator(dir.path()), {}); }

TEST(AtomicFile, KeepsTheOldFileUntilCommitted) {
  for (const auto mode : {AtomicFile::Mode::exclusive, AtomicFile::Mode::shared}) {
    const TempDir dir;
    const auto path = dir.write("out", "old");
    AtomicFile(path, mode).write_at(0, "lost", 4);
    EXPECT_EQ(files_in(dir), 1);
    AtomicFile file(path, mode);
    file.write_at(1, "ew", 2);
    file.write_at(0, "n", 1);
    EXPECT_EQ(test::read_file(path), "old");
    file.commit();
    EXPECT_EQ(test::read_file(path), "new");
    EXPECT_EQ(files_in(dir), 1);
  }
}

TEST(AtomicFileDeathTest, AKillLeavesTheOldFile) {
  const TempDir dir;
  const auto path = dir.write("out", "old");
  const auto die_writing = [&] {
    AtomicFile file(path);
    file.write_at(0, "new", 3);
    std::raise(SIGKILL);
  };
  EXPECT_EXIT(die_writing(), testing::KilledBySignal(SIGKILL), "");
  EXPECT_EQ(test::read_file(path), "old");
}

TEST(AtomicFile, AFailedWriteLeavesTheOldFile) {
  const TempDir dir;
  const auto path = dir.write("out", "old");
  rlimit before{};
  getrlimit(RLIMIT_FSIZE, &before);
  const rlimit small{100, before.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &small);
  const auto message =
      test::message_of<std::runtime_error>([&] { write_file_atomically(path, std::string(200, 'x')); });
  setrlimit(RLIMIT_FSIZE, &before);
  std::signal(SIGXFSZ, handler);
  EXPECT_THAT(message, HasSubstr("out: cannot write: File too large"));
  EXPECT_EQ(test::read_file(path), "old");
  EXPECT_EQ(files_in(dir), 1);
}

TEST(AtomicFile, FollowsLinksAndKeepsPermissions) {
  const TempDir dir;
  fs::create_symlink("real", dir / "link");
  write_file_atomically(dir / "link", "first");
  fs::permissions(dir / "real", fs::perms(0640));
  write_file_atomically(dir / "link", "second");
  EXPECT_TRUE(fs::is_symlink(dir / "link"));
  EXPECT_EQ(test::read_file(dir / "real"), "second");
  EXPECT_EQ(fs::status(dir / "real").permissions(), fs::perms(0640));
}

TEST(AtomicFile, NoTemporaryFileIsMoreReadableThanItsTarget) {
  const TempDir dir;
  fs::permissions(dir.write("secret", "old"), fs::perms(0600));
  const mode_t before = umask(0);
  for (const auto mode : {AtomicFile::Mode::shared, AtomicFile::Mode::scratch})
    EXPECT_EQ(fs::status(AtomicFile(dir / "secret", mode).temporary()).permissions(), fs::perms(0600));
  umask(before);
}

TEST(AtomicFile, WritesThroughPipesAndDescriptors) {
  const TempDir dir;
  ASSERT_EQ(mkfifo((dir / "pipe").c_str(), 0600), 0);
  const Descriptor reader(open((dir / "pipe").c_str(), O_RDONLY | O_NONBLOCK));
  write_file_atomically(dir / "pipe", "abc");
  std::string received(3, '\0');
  EXPECT_EQ(read(reader.get(), received.data(), 3), 3);
  EXPECT_EQ(received, "abc");

  // As with `--json /dev/stdout >> log`.
  const Descriptor log(open(dir.write("log", "before ").c_str(), O_WRONLY | O_APPEND));
  write_file_atomically("/dev/fd/" + std::to_string(log.get()), "after");
  EXPECT_EQ(test::read_file(dir / "log"), "before after");
}

TEST(AtomicFile, ChecksATargetWithoutTouchingIt) {
  const TempDir dir;
  check_writable(dir / "new");
  EXPECT_EQ(files_in(dir), 0);
  EXPECT_THAT(test::message_of<Error>([&] { check_writable(dir / "none/out"); }), HasSubstr("none does not exist"));
  EXPECT_THAT(test::message_of<Error>([&] { check_writable(dir.path()); }), HasSubstr("Is a directory"));
  fs::create_symlink("loop", dir / "loop");
  EXPECT_THAT(test::message_of<Error>([&] { check_writable(dir / "loop"); }), HasSubstr("symbolic links"));
}

TEST(Output, AnOpenInputOutlivesItsReplacement) {
  const TempDir dir;
  const ArrayPtr old = open_array({dir.write("a.bin", "AB"), DType::uint8});
  write_array(dir / "a.bin", *make_array<char>(DType::uint8, {1}, {'C'}, "x"));
  EXPECT_THAT(doubles_of(old), ElementsAre('A', 'B'));
  EXPECT_THAT(doubles_of(open_array({dir / "a.bin", DType::uint8})), ElementsAre('C'));
}

TEST(Output, TextHasARowForEachRunOfTheLastAxis) {
  const TempDir dir;
  write_array(dir / "a.CSV", *make_array<float>(DType::float32, {2, 1, 2}, {1, 0.1F, -3, 1e20F}, "x"));
  EXPECT_EQ(test::read_file(dir / "a.CSV"), "1.0,0.1\n-3.0,1e+20\n");
}

}  // namespace
}  // namespace perch::app
