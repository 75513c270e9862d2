# shellcheck shell=bash
# Provides Kokkos and Kokkos Kernels with OpenMP. Debian's binaries are Serial only, so they are built from its source
# package trilinos. Sourced after packages.sh.

# Succeeds if the user's environment already names a Kokkos.
user_names_kokkos() {
  [ -z "${Kokkos_ROOT:-}${Kokkos_DIR:-}" ] || return 0
  local prefix prefixes
  IFS=':;' read -ra prefixes <<<"${CMAKE_PREFIX_PATH:-}"
  for prefix in "${prefixes[@]}"; do
    if [ -n "$(find "$prefix/" -maxdepth 5 -name KokkosConfig.cmake -print -quit 2>/dev/null)" ]; then
      return 0
    fi
  done
  return 1
}

# Prints a deb-src line for each of the system's own Debian repositories.
source_repositories() {
  local keyring=/usr/share/keyrings/debian-archive-keyring.gpg options=''
  [ ! -f "$keyring" ] || options="[signed-by=$keyring] "
  # shellcheck disable=SC2016 # apt expands the fields.
  apt-get indextargets --format "deb-src $options"'$(REPO_URI) $(RELEASE) main' \
    'Created-By: Packages' 'Origin: Debian' 'Component: main' | sort -u
}

# Unpacks the two libraries into $1. apt works on private lists there, so the system's settings stay as they are.
download_sources() {
  local work=$1
  command -v apt-get >/dev/null || die "no apt here; name an installed Kokkos with Kokkos_ROOT"
  mkdir -p "$work/lists/partial" "$work/cache/archives/partial" "$work/no-parts"
  [ -n "$(source_repositories)" ] || as_root apt-get update -qq
  source_repositories >"$work/sources.list"
  [ -s "$work/sources.list" ] || die "apt lists no Debian repository; name an installed Kokkos with Kokkos_ROOT"
  local apt=(apt-get -qq -o "Dir::Etc::SourceList=$work/sources.list" -o "Dir::Etc::SourceParts=$work/no-parts"
    -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work/cache" -o "APT::Sandbox::User=$(id -un)")
  "${apt[@]}" update
  (cd "$work" && "${apt[@]}" source --download-only trilinos)
  tar -xf "$work"/trilinos_*.orig.tar.* -C "$work" --strip-components=2 --wildcards \
    '*/packages/kokkos/*' '*/packages/kokkos-kernels/*'
}

install_library() {
  local source=$1 prefix=$2
  shift 2
  cmake -S "$source" -B "$source-build" -G Ninja -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_STANDARD=17 \
    -DCMAKE_POSITION_INDEPENDENT_CODE=ON -DCMAKE_INSTALL_PREFIX="$prefix" "$@"
  cmake --build "$source-build" --target install
}

build_kokkos() {
  local prefix=$1 work=$1.work
  say "building Kokkos and Kokkos Kernels from Debian's source package into $prefix (once; log: $prefix.log)"
  rm -rf "$prefix" "$work"
  (
    trap 'tail -n 20 "$prefix.log" >&3' ERR
    download_sources "$work"
    install_library "$work/kokkos" "$prefix" -DKokkos_ENABLE_OPENMP=ON -DKokkos_ENABLE_SERIAL=OFF
    install_library "$work/kokkos-kernels" "$prefix" -DKokkos_ROOT="$prefix" -DKokkosKernels_ADD_DEFAULT_ETI=OFF \
      -DKokkosKernels_ENABLE_TPL_BLAS=ON -DBLAS_LIBRARIES=openblas
  ) 3>&2 >"$prefix.log" 2>&1
  rm -rf "$work"
  touch "$prefix/complete"
}

# Leaves a Kokkos where CMake finds it: the user's own, or the cached build.
provide_kokkos() {
  if user_names_kokkos; then
    return
  fi
  local cache=${PERCH_DEPS_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/perch}
  mkdir -p "$cache"
  export Kokkos_ROOT=$cache/kokkos-openmp
  (
    flock 9
    [ -f "$Kokkos_ROOT/complete" ] || build_kokkos "$Kokkos_ROOT"
  ) 9>"$cache/kokkos-openmp.lock"
}
