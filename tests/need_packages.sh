#!/usr/bin/env bash
# Usage: need_packages.sh PROGRAM=PACKAGE...
# Installs the Debian package of each missing program when run as root, and names it otherwise.
set -euo pipefail

missing=()
for pair in "$@"; do
    command -v "${pair%=*}" > /dev/null || missing+=("${pair#*=}")
done
((${#missing[@]})) || exit 0

if ((EUID != 0)) || ! command -v apt-get > /dev/null; then
    echo "Install these system packages first (Debian's names): ${missing[*]}" >&2
    exit 1
fi
apt-get update -qq
DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
