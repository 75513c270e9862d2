#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/file.h>
#include <sys/inotify.h>
#include <sys/wait.h>
#include <unistd.h>

#include <climits>

#include <perch/engine/cache.hpp>
#include <perch/engine/environment.hpp>

#include "environment.hpp"
#include "support.hpp"

namespace perch::engine {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

struct Cache : testing::Test {
  test::TempDir folder;
  std::filesystem::path path = folder / "tuning.txt";
  std::vector<std::string> warnings;
  const CacheKey key{"problem", "device", "build"};
  const std::vector<std::string> choices{"global", "scratch"};

  TuningCache open() {
    return TuningCache(path.string(), [this](const std::string& message) { warnings.push_back(message); });
  }
};

TEST_F(Cache, ReadsTheSampleOfFormat1) {
  path = test::source_path("tests/samples/tuning-1.txt");
  const CacheKey stored{"tab\there; tables 8x4B; items 1024; kernel Mix", "OpenMP; 16 threads; Kokkos 3.4.1",
                        "Perch 0.1.0; GCC 12.2"};
  EXPECT_EQ(open().find(stored, {"global", "registers"}), 1);
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(Cache, KeepsTheLatestChoiceForEachKey) {
  path = folder / "new/folder/tuning.txt";
  const CacheKey odd{"a\tb\nc\\n", "device", "build"};
  open().store(key, "global");
  open().store(odd, "global");
  open().store(key, "scratch");
  EXPECT_EQ(open().find(key, choices), 1);
  EXPECT_EQ(open().find(odd, choices), 0);
  EXPECT_EQ(open().find({"problem", "other device", "build"}, choices), std::nullopt);
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(Cache, AStaleChoiceCostsOneWarning) {
  open().store(key, "scratch");
  TuningCache cache = open();
  EXPECT_EQ(cache.find({"problem", "device", "other build"}, choices), std::nullopt);
  EXPECT_EQ(cache.find(key, {"global"}), std::nullopt);
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("stale")));
}

TEST_F(Cache, ADamagedFileIsSetAsideAndMended) {
  for (const std::string content : {"perch-tuning 1\nproblem\tdevice\tbuild\tglobal", "perch-tuning x"}) {
    warnings.clear();
    folder.write("tuning.txt", content);
    TuningCache cache = open();
    EXPECT_EQ(cache.find(key, choices), std::nullopt);
    cache.store(key, "scratch");
    EXPECT_EQ(open().find(key, choices), 1);
    EXPECT_THAT(warnings, ElementsAre(HasSubstr("damaged")));
    EXPECT_EQ(test::read_file(folder / "tuning.txt.damaged"), content);
  }
}

TEST_F(Cache, SomeOtherFileIsLeftAlone) {
  for (const std::string content : {"x,y\n1,2\n3,4\n5,6\n", "1"}) {
    warnings.clear();
    folder.write("tuning.txt", content);
    open().store(key, "scratch");
    EXPECT_EQ(test::read_file(path), content);
    EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1);
    EXPECT_THAT(warnings, ElementsAre(HasSubstr("some other file")));
  }
}

TEST_F(Cache, ANewerFormatIsLeftAlone) {
  folder.write("tuning.txt", "perch-tuning 2\nanything\n");
  TuningCache cache = open();
  EXPECT_EQ(cache.find(key, choices), std::nullopt);
  cache.store(key, "scratch");
  EXPECT_EQ(test::read_file(path), "perch-tuning 2\nanything\n");
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("newer")));
}

TEST_F(Cache, AnUnwritablePathIsAWarning) {
  path = folder.write("file", "") / "tuning.txt";
  open().store(key, "scratch");
  path = folder.path();
  open().store(key, "scratch");
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("cannot be written"), HasSubstr("not a regular file")));
}

TEST_F(Cache, ConcurrentProcessesLoseNothing) {
  constexpr int processes = 4;
  constexpr int keys = 40;
  const auto numbered = [](int i) { return CacheKey{std::to_string(i), "device", "build"}; };
  std::vector<pid_t> children;
  for (int process = 0; process < processes; ++process) {
    children.push_back(fork());
    ASSERT_GE(children.back(), 0);
    if (children.back() != 0) continue;
    for (int i = process; i < keys; i += processes) {
      open().store(numbered(i), "scratch");
      if (open().find(numbered(i), choices) != 1) _exit(1);
    }
    _exit(warnings.empty() ? 0 : 2);
  }
  for (const pid_t child : children) {
    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
  }
  for (int i = 0; i < keys; ++i) EXPECT_EQ(open().find(numbered(i), choices), 1) << i;
}

TEST_F(Cache, ThousandsOfChoicesRewriteTheFileOnlyAFewTimes) {
  const int watch = inotify_init1(IN_NONBLOCK);
  ASSERT_GE(inotify_add_watch(watch, folder.path().c_str(), IN_MOVED_TO), 0);
  const auto numbered = [](int i) { return CacheKey{std::to_string(i), "device", "build"}; };
  TuningCache cache = open();
  int rewrites = 0;
  for (int i = 0; i < 3 * 5000; ++i) {
    cache.store(numbered(i % 5000), choices[i / 5000 % 2]);
    alignas(inotify_event) char event[sizeof(inotify_event) + NAME_MAX + 1];
    rewrites += read(watch, event, sizeof(event)) > 0 ? 1 : 0;
  }
  close(watch);
  EXPECT_EQ(rewrites, 3);
  TuningCache reader = open();
  for (int i = 0; i < 5000; ++i) ASSERT_EQ(reader.find(numbered(i), choices), 0) << i;
  cache.store(numbered(7), "scratch");
  EXPECT_EQ(reader.find(numbered(7), choices), 1);
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(Cache, TwoWritersSeeEachOthersChoicesAndAnyOtherChange) {
  TuningCache first = open();
  TuningCache second = open();
  for (int i = 0; i < 200; ++i) {
    const CacheKey each{std::to_string(i % 30), "device", "build"};
    (i % 3 == 0 ? first : second).store(each, choices[i / 30 % 2]);
    ASSERT_EQ((i % 3 == 0 ? second : first).find(each, choices), i / 30 % 2) << i;
  }
  folder.write("tuning.txt", "perch-tuning 1\nproblem\tdevice\tbuild\tscratch\n");
  EXPECT_EQ(first.find(key, choices), 1);
  EXPECT_EQ(first.find({"0", "device", "build"}, choices), std::nullopt);
  EXPECT_THAT(warnings, IsEmpty());
}

/// Holds the cache's lock, as another process would.
struct OtherWriter {
  int file;
  explicit OtherWriter(const std::filesystem::path& cache)
      : file(::open((cache.string() + ".lock").c_str(), O_RDWR | O_CREAT, 0666)) {
    EXPECT_EQ(flock(file, LOCK_EX), 0);
  }
  ~OtherWriter() { close(file); }
};

TEST_F(Cache, AChoiceWaitsForABusyFileButItsLaunchDoesNot) {
  const CacheKey second{"second", "device", "build"};
  TuningCache cache = open();
  {
    const OtherWriter other(path);
    cache.store(key, "scratch");
    EXPECT_FALSE(std::filesystem::exists(path));
  }
  cache.store(second, "global");
  EXPECT_EQ(open().find(key, choices), 1);
  EXPECT_EQ(open().find(second, choices), 0);
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(Cache, ALockThatIsNeverReleasedLosesNoChoice) {
  const OtherWriter other(path);
  open().store(key, "scratch");
  EXPECT_EQ(open().find(key, choices), 1);
}

// Another node's lock may be unseen here, so two writers may be at work at once.
TEST_F(Cache, WritersShareNoTemporaryFile) {
  const int watch = inotify_init1(IN_NONBLOCK);
  ASSERT_GE(inotify_add_watch(watch, folder.path().c_str(), IN_MOVED_FROM), 0);
  const auto name_of_a_temporary = [&] {
    open().store(key, "scratch");
    alignas(inotify_event) char event[sizeof(inotify_event) + NAME_MAX + 1] = {};
    EXPECT_GT(read(watch, event, sizeof(event)), 0);
    return std::string(event + sizeof(inotify_event));
  };
  EXPECT_NE(name_of_a_temporary(), name_of_a_temporary());
  close(watch);
}

TEST(CachePath, FollowsTheEnvironment) {
  const test::ScopedVariable unset("PERCH_CACHE", ""), home("HOME", "/home/me"), relative("XDG_CACHE_HOME", "cache");
  EXPECT_EQ(cache_path(), "/home/me/.cache/perch/tuning.txt");
  const test::ScopedVariable absolute("XDG_CACHE_HOME", "/cache");
  EXPECT_EQ(cache_path(), "/cache/perch/tuning.txt");
  EXPECT_EQ(cache_path(true, "mine.txt"), "mine.txt");
  EXPECT_EQ(cache_path(false, "mine.txt"), "");
  const test::ScopedVariable named("PERCH_CACHE", "theirs.txt");
  EXPECT_EQ(cache_path(true, "mine.txt"), "theirs.txt");
  const test::ScopedVariable off("PERCH_CACHE", "OFF");
  EXPECT_EQ(cache_path(true, "mine.txt"), "");
}

}  // namespace
}  // namespace perch::engine
