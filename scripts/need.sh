#!/bin/sh
# Usage: need.sh WHAT "DEBIAN PACKAGES" PROGRAM...      A PROGRAM may list alternatives: a|b
# Installs the packages if a program is missing, or fails saying how to get them.
what=$1 packages=$2
shift 2

found() {
    for alternatives in "$@"; do
        have=no
        for program in $(echo "$alternatives" | tr '|' ' '); do
            PATH="$PATH:/usr/sbin" command -v "$program" >/dev/null && have=yes
        done
        [ $have = yes ] || return 1
    done
}

found "$@" && exit 0
if command -v apt-get >/dev/null; then
    [ "$(id -u)" = 0 ] && sudo="" || sudo="sudo -n"
    echo "Installing $what"
    # shellcheck disable=SC2086
    $sudo apt-get update -qq && $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $packages >/dev/null
fi
found "$@" && exit 0
echo "Missing: $what. Put these on PATH: $*. On Debian: sudo apt-get install $packages" >&2
exit 1
