#pragma once

namespace perch::app {

/// Replaces the process by the program that was built for the widest vectors that this CPU has, or that PERCH_ISA
/// allows. It returns where there is none. Throws InputError for an unknown PERCH_ISA.
void run_widest_program(char** argv);

}  // namespace perch::app
