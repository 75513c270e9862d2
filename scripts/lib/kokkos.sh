# shellcheck shell=bash
# Finds the user's Kokkos, or provides Kokkos and Kokkos Kernels with OpenMP. The distribution's binaries are Serial
# only, so they are built from its source package trilinos. Sourced after packages.sh.

own_kokkos_cure="name an installed Kokkos with Kokkos_ROOT=/its/prefix"

# Prints the folder of the first KokkosConfig.cmake under a list of prefixes.
find_kokkos() {
  local prefix prefixes folder
  IFS=':;' read -ra prefixes <<<"$1"
  for prefix in "${prefixes[@]}"; do
    [ -n "$prefix" ] || continue
    for folder in "$prefix" "$prefix"/{.,lib*,lib/*,share}/{[cC][mM]ake/,}[kK]okkos*; do
      if [ -f "$folder/KokkosConfig.cmake" ]; then
        realpath --no-symlinks "$folder"
        return
      fi
    done
  done
  return 1
}

# Exports Kokkos_ROOT as an absolute path if the environment names a Kokkos. Call it before changing directory.
locate_kokkos() {
  local named=${Kokkos_ROOT:-${Kokkos_DIR:-}}
  if [ -n "$named" ]; then
    Kokkos_ROOT=$(find_kokkos "$named") ||
      die "no KokkosConfig.cmake under $named; $own_kokkos_cure, or unset Kokkos_ROOT and Kokkos_DIR to have one built"
  else
    Kokkos_ROOT=$(find_kokkos "${CMAKE_PREFIX_PATH:-}") || return 0
  fi
  export Kokkos_ROOT
}

# Prints a variable of the located Kokkos's CMake package, such as DEVICES.
kokkos_setting() { sed -n "s/^ *set(Kokkos_$1 \"\?\([^\")]*\).*/\1/Ip" "$Kokkos_ROOT"/KokkosConfig*.cmake; }

# Prints the preset for the located Kokkos.
kokkos_preset() {
  local devices=OPENMP
  [ -z "${Kokkos_ROOT:-}" ] || devices=$(kokkos_setting DEVICES)
  case $devices in
    *CUDA*) echo cuda ;;
    OPENMP | 'OPENMP;SERIAL' | 'SERIAL;OPENMP') echo openmp ;;
    *) echo other ;;
  esac
}

# Prints a deb-src line for each of the distribution's own repositories. The arguments go to apt-get.
source_repositories() {
  local entry origin component keyring options
  for entry in Debian:main Ubuntu:universe; do
    origin=${entry%:*} component=${entry#*:} options=''
    keyring=/usr/share/keyrings/${origin,,}-archive-keyring.gpg
    [ ! -f "$keyring" ] || options="[signed-by=$keyring] "
    apt-get "$@" indextargets --format "deb-src $options\$(REPO_URI) \$(RELEASE) $component" \
      'Created-By: Packages' "Origin: $origin" 'Component: main'
  done | sort -u
}

# Unpacks the two libraries into $1. apt works on private lists there, so it needs no root and changes no settings.
download_sources() {
  local work=$1
  command -v apt-get >/dev/null || die "no apt here to fetch Kokkos's source; $own_kokkos_cure"
  mkdir -p "$work/lists/partial" "$work/cache/archives/partial" "$work/no-parts"
  local private=(-qq -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work/cache" -o "APT::Sandbox::User=$(id -un)")
  source_repositories >"$work/sources.list"
  if [ ! -s "$work/sources.list" ]; then # The system has never fetched its lists.
    apt-get "${private[@]}" update >&2 || true
    source_repositories "${private[@]}" >"$work/sources.list"
  fi
  [ -s "$work/sources.list" ] || die "apt reaches no Debian or Ubuntu repository; check the network, or $own_kokkos_cure"
  private+=(-o "Dir::Etc::SourceList=$work/sources.list" -o "Dir::Etc::SourceParts=$work/no-parts")
  apt-get "${private[@]}" update >&2 || true
  (cd "$work" && apt-get "${private[@]}" source --download-only trilinos >&2) ||
    die "apt could not fetch the source package trilinos; check the network, or $own_kokkos_cure"
  tar -xf "$work"/trilinos_*.orig.tar.* -C "$work" --strip-components=2 --wildcards \
    '*/packages/kokkos/*' '*/packages/kokkos-kernels/*' || die "could not unpack Kokkos from trilinos; $own_kokkos_cure"
}

install_library() {
  local source=$1 prefix=$2
  shift 2
  {
    cmake -S "$source" -B "$source-build" -G Ninja -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_STANDARD=17 \
      -DCMAKE_POSITION_INDEPENDENT_CODE=ON -DCMAKE_INSTALL_PREFIX="$prefix" "$@" &&
      cmake --build "$source-build" --target install
  } >>"$prefix.log" 2>&1 && return
  grep -m 3 -A 8 -E 'CMake Error|error:|command not found' "$prefix.log" >&2 || tail -n 20 "$prefix.log" >&2
  die "could not build ${source##*/} (log: $prefix.log); install any package named above, or $own_kokkos_cure"
}

build_kokkos() {
  local prefix=$1 work=$1.work
  say "building Kokkos and Kokkos Kernels from the source package trilinos into $prefix (once)"
  rm -rf "$prefix" "$prefix.log" "$work"
  mkdir "$prefix"
  download_sources "$work"
  # Kokkos 3.4 forgets a header that GCC 13 no longer brings in by itself.
  install_library "$work/kokkos" "$prefix" -DKokkos_ENABLE_OPENMP=ON -DKokkos_ENABLE_SERIAL=OFF \
    "-DCMAKE_CXX_FLAGS=${CXXFLAGS:-} -include cstdint"
  install_library "$work/kokkos-kernels" "$prefix" -DKokkos_ROOT="$prefix" -DKokkosKernels_ADD_DEFAULT_ETI=OFF \
    -DKokkosKernels_ENABLE_TPL_BLAS=ON -DBLAS_LIBRARIES=openblas
  rm -rf "$work"
  touch "$prefix/complete"
}

provided_kokkos=${PERCH_DEPS_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/perch}/kokkos-openmp
provided_kokkos=$(realpath --canonicalize-missing --no-symlinks "$provided_kokkos")

# Exports Kokkos_ROOT for the scripts' own Kokkos, which is built on first use.
provide_kokkos() {
  mkdir -p "${provided_kokkos%/*}" || die "cannot keep Kokkos there; name a writable folder with PERCH_DEPS_DIR"
  (
    flock 9
    [ -f "$provided_kokkos/complete" ] || build_kokkos "$provided_kokkos"
  ) 9>"$provided_kokkos.lock"
  export Kokkos_ROOT=$provided_kokkos
}
