#pragma once

namespace perch::app {

/// Replaces the process by the program that was built for the widest vectors that this CPU has, or that PERCH_ISA
/// allows. `programs` is their folder, from that of this one. It returns where there is none. Throws InputError for an
/// unknown PERCH_ISA.
void run_widest_program(const char* programs, char** argv);

}  // namespace perch::app
