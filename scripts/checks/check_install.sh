#!/usr/bin/env bash
# Tries the project as a new user would, in a minimal Debian made with debootstrap under
# build-debian/. An ordinary user with sudo clones the last commit, runs the README's two commands,
# and installs it. Then a second minimal Debian gets only the .deb. Run it as root.
# Usage: scripts/checks/check_install.sh [SUITE [MIRROR]]
# The scripts in single quotes are for the shell inside.
# shellcheck disable=SC2016
set -euo pipefail
cd "$(dirname "$0")/../.."
suite=${1:-bookworm}
work=$PWD/build-debian

if ((EUID != 0)); then
  echo "error: debootstrap and chroot need root. Run: sudo $0" >&2
  exit 1
fi
scripts/install_packages.sh debootstrap

# inside ROOT USER SCRIPT. What it mounts is gone when it ends.
inside() {
  unshare --mount --pid --fork --mount-proc="$1/proc" bash -ec '
    mount --rbind /dev "$1/dev"
    mount --rbind /sys "$1/sys"
    exec chroot "$1" su --login "$2" --command "set -euo pipefail; $3"' - "$@"
}

rm -rf --one-file-system "$work"
mkdir "$work"
debootstrap --variant=minbase --include=sudo,git,ca-certificates "$suite" "$work/bare" "${@:2}" \
  >"$work/debootstrap.log"
# It reaches package servers as this machine does, and trusts what this machine trusts.
cp /etc/hosts /etc/resolv.conf "$work/bare/etc/"
cp /etc/ssl/certs/ca-certificates.crt "$work/bare/usr/local/share/ca-certificates/host.crt"
printf '[global]\ncert = /etc/ssl/certs/ca-certificates.crt\n' >"$work/bare/etc/pip.conf"
echo 'user ALL=(ALL) NOPASSWD: ALL' >"$work/bare/etc/sudoers.d/user"
inside "$work/bare" root 'update-ca-certificates; useradd --create-home --shell /bin/bash user'

cp -a "$work/bare" "$work/source"
git clone --quiet --bare . "$work/source/home/user/project.git"
# The compiler's cache holds only for the same compiler, flags and headers. It saves a quarter hour.
mkdir "$work/source/home/user/.cache"
if [[ -d ~/.cache/ccache ]]; then cp -a ~/.cache/ccache "$work/source/home/user/.cache/"; fi
inside "$work/source" root 'chown -R user: /home/user'

trains='cd "$(mktemp -d)"
  train_image_classifier --version
  train_image_classifier --recipe=fashion_mnist_five_layers --max_number_of_steps=20 --train_dir=run
  eval_image_classifier --checkpoint_path=run --max_num_batches=2
  train_image_classifier export --checkpoint_path=run --output_file=model.onnx'

inside "$work/source" user '
  git clone "file://$HOME/project.git" project
  cd project
  export CCACHE_BASEDIR=$PWD CCACHE_NOHASHDIR=1
  scripts/quickstart.sh
  scripts/test.sh
  scripts/package.sh
  sudo cmake --install build
  mv build/*.deb ~
  cd && rm -rf project'
inside "$work/source" user "$trains"

cp "$work/source/home/user/"*.deb "$work/bare/tmp/"
inside "$work/bare" user '
  sudo apt-get -qq update
  sudo apt-get -qq install --yes /tmp/*.deb dataset-fashion-mnist >/dev/null'
inside "$work/bare" user "$trains"
echo "The README's commands, cmake --install and the .deb all work on Debian $suite"
