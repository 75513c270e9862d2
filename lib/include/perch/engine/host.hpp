#pragma once

// Queries about the host machine.

#include <cstdint>
#include <iosfwd>
#include <string>

namespace perch::engine {

const char* perch_version();

/// The processor's model name.
const std::string& cpu_name();

/// The same from the text of /proc/cpuinfo.
std::string cpu_name(std::istream& cpuinfo);

/// The total size of the last-level caches of all cores.
std::int64_t cpu_cache_bytes();

/// The bytes that this process can still allocate, under MemAvailable, its cgroups and its address-space limit.
std::int64_t free_host_bytes();

/// Requests huge pages for memory that has not been touched yet. The system may decline.
void advise_huge_pages(void* memory, std::int64_t bytes);

/// The build id of the program or shared library that contains `address`, or else its file's size and date. An address
/// outside all of them selects the program.
std::string binary_id(const void* address);

/// A number that no other call in this process returns.
std::uint64_t unique_number();

}  // namespace perch::engine
