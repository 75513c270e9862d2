#pragma once

#include <perch/study.hpp>

#include "library/support.hpp"

namespace perch::test {

/// One with set-up in scratch, one with set-up in the thread, and two without.
using Four = Placements<placement::Global, placement::Scratch, placement::ByValue, placement::Private>;

inline StudyOptions briefly() {
  StudyOptions options;
  options.measure = {0.5, 0.01, 2, 2};
  return options;
}

/// Calls `launch_and_check(where)` with a tag, each Choice that can run, and a Tuner until it settles. Returns the
/// names of the placements that ran.
template <class Check>
std::vector<std::string> every_way(const std::string& label, const Check& launch_and_check) {
  const placement::Global tag;
  launch_and_check(tag);
  std::vector<std::string> ran;
  for (const Choice& choice : all_choices()) {
    SCOPED_TRACE(choice.name());
    try {
      launch_and_check(choice);
      ran.emplace_back(choice.name());
    } catch (const Error& error) {
      EXPECT_THAT(error.what(), HasSubstr("cannot use placement"));
    }
  }
  const Tuner tuner;
  for (int launch = 0; launch < 100 && !tuner.settled(label); ++launch) launch_and_check(tuner);
  EXPECT_TRUE(tuner.settled(label));
  return ran;
}

inline Table<int> squares_table(int count) {
  return {"squares", tabulate<int>(count, [](std::int64_t i) { return i * i; })};
}

}  // namespace perch::test
