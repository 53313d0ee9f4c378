# Shared by the scripts beside it, which run from the root of the checkout.

tools="$PWD/.tools"
export PATH="$tools/bin:$PATH"

has() { command -v "$1" >/dev/null; }

has_conda() { has micromamba || has mamba || has conda; }

as_root() { if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi; }

# system_install PACKAGE... uses the system's package manager.
system_install() {
  echo "Installing $*"
  if has apt-get; then
    as_root apt-get update -qq
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
  elif has dnf; then
    as_root dnf install -y "$@"
  elif has pacman; then
    as_root pacman -S --needed --noconfirm "$@"
  elif has brew; then
    brew install "$@"
  else
    echo "Install these with your package manager, then run this again: $*" >&2
    return 1
  fi
}

# conda_install NAME SPEC PROGRAM... puts a conda-forge package in a folder of
# its own under .tools, and only the named programs on the PATH.
conda_install() {
  local name=$1 spec=$2 conda program
  shift 2
  conda=$(command -v micromamba || command -v mamba || command -v conda) || {
    echo "Install $spec, or install micromamba so that this script can." >&2
    return 1
  }
  echo "Installing $spec in .tools"
  rm -rf "${tools:?}/$name"
  # With -q, micromamba would not say why it failed.
  "$conda" create -y -p "$tools/$name" -c conda-forge --override-channels "$spec" >/dev/null
  mkdir -p "$tools/bin"
  for program in "$@"; do
    printf '#!/bin/sh\nexec "%s" "$@"\n' "$tools/$name/bin/$program" >"$tools/bin/$program"
    chmod +x "$tools/bin/$program"
  done
}
