#!/bin/sh
# Usage: base-image.sh FOLDER      Makes a Debian root file system with Python, for building without a registry.
# The release and the mirror are this machine's own.
set -eu
[ -e "$1/.complete" ] && exit 0
. /etc/os-release
mirror() {
    apt-get indextargets --format '$(REPO_URI)' "Origin: Debian" "Release: $VERSION_CODENAME" | head -n 1
}
[ -n "$(mirror)" ] || apt-get update -qq
[ -n "$(mirror)" ] || { echo "This needs Debian's apt sources." >&2; exit 1; }
rm -rf "$1"
mkdir -p "$1"
echo "Making a base image in $1"
debootstrap --variant=minbase --include=python3,python3-venv "$VERSION_CODENAME" "$1" "$(mirror)" >/dev/null
rm -rf "$1"/var/cache/apt/archives/*.deb "$1"/var/lib/apt/lists/* "$1"/usr/share/doc "$1"/usr/share/locale
touch "$1/.complete"
