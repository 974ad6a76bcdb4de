#!/bin/sh
# Installs those of the named Debian packages that are missing, and says so first.
# On other systems it does nothing.
set -eu
command -v apt-get >/dev/null || exit 0

missing=""
for package in "$@"; do
    dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q "ok installed" ||
        missing="$missing $package"
done
[ -n "$missing" ] || exit 0

echo "Installing these Debian packages, which are missing:$missing"
as_root=$([ "$(id -u)" = 0 ] || echo sudo)
$as_root apt-get update -qq
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends $missing >/dev/null
