#pragma once

namespace perch::app {

/// Replaces this process by the program built for the widest vectors that both the CPU and PERCH_ISA allow, or returns
/// if there is none. `programs` is their folder, relative to this executable's. Throws InputError for an unknown
/// PERCH_ISA.
void run_widest_program(const char* programs, char** argv);

}  // namespace perch::app
