#!/usr/bin/env bash
# Installs the Debian or Ubuntu packages that are missing, through sudo unless run as root.
# Usage: scripts/install_packages.sh [tests] [lint] [fuzz] [package] [bundle] [debootstrap] [arm]
#                                    [fashion_mnist]
# What the program itself needs is always included.
set -euo pipefail

packages=(
  g++ cmake ninja-build ccache
  libcli11-dev libfmt-dev libspdlog-dev nlohmann-json3-dev libyaml-cpp-dev libicu-dev libxxhash-dev
  libpugixml-dev libdnnl-dev libhwy-dev
  libprotobuf-dev protobuf-compiler libleveldb-dev libisal-dev zlib1g-dev
  libjpeg-dev libturbojpeg0-dev libpng-dev libgif-dev libopencv-imgcodecs-dev
  libtiff-dev libheif-dev
  libcurl4-openssl-dev libarchive-dev libonnx-dev libflatbuffers-dev flatbuffers-compiler
  libopenmpi-dev openmpi-bin
)
for group in "$@"; do
  case "$group" in
    tests)
      packages+=(libgtest-dev libgmock-dev librapidcheck-dev libboost-context-dev python3-venv)
      # Ubuntu has Chromium only as a snap. The tests that need it are skipped there.
      if grep -qsx ID=debian /etc/os-release; then packages+=(chromium); fi
      ;;
    lint) packages+=(git clang-format-19 clang-tidy-22 libomp-22-dev shellcheck python3-venv) ;;
    fuzz) packages+=(clang-22 libclang-rt-22-dev libomp-22-dev llvm-22) ;;
    package) packages+=(dpkg-dev file) ;;
    bundle) packages+=(xz-utils icu-devtools) ;;
    debootstrap) packages+=(debootstrap git) ;;
    arm) packages+=(g++-aarch64-linux-gnu qemu-user) ;;
    fashion_mnist) packages+=(dataset-fashion-mnist) ;;
    *)
      echo "error: '$group' is no group of packages. See the top of $0" >&2
      exit 2
      ;;
  esac
done

if ! command -v dpkg-query >/dev/null; then
  echo "warning: this is not Debian or Ubuntu. Install the equivalents of: ${packages[*]}" >&2
  exit 0
fi

missing=()
for package in "${packages[@]}"; do
  status=$(dpkg-query --show --showformat='${db:Status-Status}\n' "$package" 2>/dev/null || true)
  grep -qx installed <<<"$status" || missing+=("$package")
done
((${#missing[@]} > 0)) || exit 0

as_root=()
if ((EUID != 0)); then
  if ! command -v sudo >/dev/null; then
    echo "error: there is no sudo. As root, run: apt-get install ${missing[*]}" >&2
    exit 1
  fi
  as_root=(sudo)
fi

echo "Installing ${missing[*]}"
apt_get=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq
  -o Acquire::Retries=3 -o DPkg::Lock::Timeout=300)
# One unreachable third-party repository should not stop us; a missing package will say so below.
"${apt_get[@]}" update || true
"${apt_get[@]}" install --yes --no-install-recommends "${missing[@]}"
