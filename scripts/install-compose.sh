#!/usr/bin/env bash
# Puts Docker Compose, which e2e/real drives podman with, into DIR/bin. Debian 12 has only version 1.
#
#   scripts/install-compose.sh DIR
set -euo pipefail
dir=${1:?usage: install-compose.sh DIR}

if [ -x "$dir/bin/docker-compose" ]; then
	exit 0
elif command -v micromamba >/dev/null; then
	micromamba create --yes --quiet --prefix "$dir" --override-channels --channel conda-forge --no-deps docker-compose=5.5.1
elif version=$(docker-compose version --short 2>/dev/null) && [[ $version != 1.* ]]; then
	mkdir -p "$dir/bin"
	ln -s "$(command -v docker-compose)" "$dir/bin"
else
	echo "install-compose: WARNING: neither Docker Compose 2 nor micromamba is here, so the test of containers is skipped." >&2
fi
