#pragma once

// What the operating system says of the host.

#include <cstdint>
#include <iosfwd>
#include <string>

namespace perch::engine {

const char* perch_version();

/// The processor's model name.
const std::string& cpu_name();

/// The same from the text of /proc/cpuinfo.
std::string cpu_name(std::istream& cpuinfo);

/// The last-level caches of all cores together.
std::int64_t cpu_cache_bytes();

/// What this process can still use: the least of MemAvailable, its cgroups' limits and its address-space limit.
std::int64_t free_host_bytes();

/// Asks for large pages behind memory that has not been touched yet. The system may decline.
void advise_huge_pages(void* memory, std::int64_t bytes);

/// Tells one build from another: the build id of the program or shared library that holds `address`, or where that has
/// none, its file's size and date. An address outside all of them stands for the program.
std::string binary_id(const void* address);

/// A number that no other call in this process returns.
std::uint64_t unique_number();

}  // namespace perch::engine
