# Debian's Trilinos binaries hold a Serial-only Kokkos whose target names a missing folder. This hides it from
# find_package.
if(EXISTS /usr/include/trilinos/Kokkos_Core.hpp)
  file(GLOB perch_debian_kokkos /usr/lib/*/cmake/Kokkos* /lib/*/cmake/Kokkos*)
  list(APPEND CMAKE_IGNORE_PATH ${perch_debian_kokkos})
endif()
