# shellcheck shell=bash
# shellcheck disable=SC2034 # The lists are for the scripts that source this file.
# Installs the Debian or Ubuntu packages that are missing. Sourced by the other scripts.

build_packages=(g++ cmake ninja-build libcli11-dev libfmt-dev libyaml-cpp-dev nlohmann-json3-dev libpng-dev
  libjpeg-dev libexif-dev libgtest-dev libgmock-dev librapidcheck-dev)
# To build Kokkos Kernels, which asks a Fortran compiler how BLAS names its routines.
kokkos_packages=(gfortran libopenblas-openmp-dev ca-certificates)
mpi_packages=(libopenmpi-dev openmpi-bin)
# NumPy reads the files that Perch writes, and Chromium its page. Ubuntu has Chromium only as a snap.
test_packages=(python3-numpy)
if grep -qsx ID=debian /etc/os-release; then test_packages+=(chromium); fi

say() { printf 'perch: %s\n' "$*" >&2; }

die() {
  say "$*"
  exit 3
}

as_root() {
  if [ "$(id -u)" -eq 0 ]; then
    "$@"
  else
    command -v sudo >/dev/null && sudo "$@"
  fi
}

missing_packages() {
  local package
  for package in "$@"; do
    [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || echo "$package"
  done
}

# Fails, with the command for root to run, if some stay missing.
install_packages() {
  local missing
  mapfile -t missing < <(missing_packages "$@")
  [ ${#missing[@]} -gt 0 ] || return 0
  if ! command -v apt-get >/dev/null; then
    say "no apt here; assuming that the equivalents of these are installed: ${missing[*]}"
    return
  fi
  say "installing missing packages: ${missing[*]}"
  # One unreachable repository fails the update, though the others may hold the packages.
  as_root env DEBIAN_FRONTEND=noninteractive sh -c \
    'apt-get update -qq; apt-get install -y -qq --no-install-recommends "$@"' sh "${missing[@]}" >&2 && return
  say "could not install them; as root, with a network, run: apt-get install ${missing[*]}"
  return 3
}

# For what is optional, or may be there without its package.
try_packages() { install_packages "$@" || say "going on with what is there"; }
