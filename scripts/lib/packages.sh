# shellcheck shell=bash
# Installs Debian packages that are missing. Sourced by the other scripts.

say() { printf 'perch: %s\n' "$*" >&2; }

die() {
  say "$*"
  exit 3
}

as_root() {
  if [ "$(id -u)" -eq 0 ]; then
    "$@"
  elif command -v sudo >/dev/null; then
    sudo "$@"
  else
    die "this needs root, and sudo is missing; as root, run: $*"
  fi
}

install_packages() {
  if ! command -v dpkg-query >/dev/null; then
    say "not a Debian system; assuming that the equivalents of these are installed: $*"
    return
  fi
  local package missing=()
  for package in "$@"; do
    if [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" != installed ]; then
      missing+=("$package")
    fi
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  say "installing missing packages: ${missing[*]}"
  as_root apt-get update -qq >&2
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}
