#include <perch/engine/contention.hpp>

#include <algorithm>
#include <fstream>
#include <utility>

namespace perch::engine {

ContentionWatch::ContentionWatch(std::filesystem::path threads)
    : threads_(std::move(threads)), before_(seconds_waited()) {}

std::map<std::filesystem::path, double> ContentionWatch::seconds_waited() const {
  std::map<std::filesystem::path, double> waited;
  std::error_code ignored;
  for (const auto& thread : std::filesystem::directory_iterator(threads_, ignored)) {
    double running_ns = 0;
    double waiting_ns = 0;
    if (std::ifstream(thread.path() / "schedstat") >> running_ns >> waiting_ns) waited[thread] = waiting_ns * 1e-9;
  }
  return waited;
}

double ContentionWatch::lost_share() const {
  constexpr double least_seconds = 0.05;
  constexpr double least_share = 0.15;
  double longest = 0;
  for (const auto& [thread, seconds] : seconds_waited()) {
    const auto earlier = before_.find(thread);
    longest = std::max(longest, seconds - (earlier == before_.end() ? 0 : earlier->second));
  }
  const double elapsed = std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  return longest >= std::max(least_seconds, least_share * elapsed) ? std::min(1.0, longest / elapsed) : 0;
}

}  // namespace perch::engine
