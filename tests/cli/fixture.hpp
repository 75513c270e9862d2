#pragma once

#include <gmock/gmock.h>

#include <set>

#include "arrays/memory.hpp"
#include "arrays/open.hpp"
#include "arrays/output.hpp"
#include "cli/process.hpp"

namespace perch::test {

#ifdef PERCH_MPIEXEC
inline Words on_ranks(int count) {
  // Open MPI needs these in a container, and with more ranks than cores.
  return {"OMPI_ALLOW_RUN_AS_ROOT=1",
          "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1",
          "OMPI_MCA_rmaps_base_oversubscribe=1",
          "OMP_NUM_THREADS=1",
          "ASAN_OPTIONS=detect_leaks=0",  // Open MPI does not free all it allocates.
          PERCH_MPIEXEC,
          "-n",
          std::to_string(count)};
}
#endif

/// Starts the real program in a fresh folder.
class Program : public testing::Test {
 protected:
  static constexpr const char* briefly = "measure: {budget: 0.02, max_samples: 3}\n";

  /// `before` may hold NAME=value words and a launcher.
  static Words command(const Words& arguments, const Words& before = {}) {
    const char* moved = std::getenv("PERCH_BINARY");
    Words words{"PERCH_CACHE=off", "OMP_NUM_THREADS=2", "OMP_PROC_BIND=false"};
    words.insert(words.end(), before.begin(), before.end());
    words.push_back(std::filesystem::absolute(moved != nullptr ? moved : PERCH_BINARY));
    words.insert(words.end(), arguments.begin(), arguments.end());
    return words;
  }

  Finished perch(const Words& arguments, const Words& before = {}) const {
    return Process(dir.path(), command(arguments, before)).wait();
  }

  /// The standard output of a command that must succeed.
  std::string output_of(const Words& arguments, const Words& before = {}) const {
    const Finished finished = perch(arguments, before);
    EXPECT_EQ(finished.code, 0) << finished.err;
    return finished.out;
  }

  /// The message of a command that must be refused before it prints a result.
  std::string refusal_of(const Words& arguments) const {
    const Finished finished = perch(arguments);
    EXPECT_EQ(finished.code, 2) << finished.err;
    EXPECT_EQ(finished.out, "");
    return finished.err;
  }

  template <class T>
  void save(const std::string& name, app::DType dtype, const app::Shape& shape, const std::vector<T>& values) const {
    app::write_array(dir / name, *app::make_array(dtype, shape, values, name));
  }

  template <class T>
  std::vector<T> load(const std::string& name, app::DType dtype, const app::Shape& shape) const {
    const app::ArrayPtr array = app::open_array({dir / name});
    EXPECT_EQ(array->dtype(), dtype);
    EXPECT_EQ(array->shape(), shape);
    return app::read_all<T>(*array);
  }

  std::set<std::string> files() const {
    std::set<std::string> names;
    for (const auto& entry : std::filesystem::directory_iterator(dir.path())) names.insert(entry.path().filename());
    return names;
  }

  TempDir dir;
};

}  // namespace perch::test
