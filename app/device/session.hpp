#pragma once

#include <string>
#include <vector>

namespace perch::app {

/// Kokkos, from its start with these --kokkos-* flags to its end. Throws InputError, or ends the program with a message
/// and its exit code, if Kokkos refuses a flag or one of its variables.
class KokkosSession {
 public:
  KokkosSession(std::vector<std::string> flags, int local_rank, int local_ranks);
  KokkosSession(const KokkosSession&) = delete;
  KokkosSession& operator=(const KokkosSession&) = delete;
  ~KokkosSession();
};

}  // namespace perch::app
