#!/usr/bin/env bash
# Runs a command in a network namespace that has only loopback, with an emptied
# environment and a HOME that is deleted afterwards.
#
#   scripts/isolate.sh [NAME=value]... COMMAND [ARG]...
set -euo pipefail

for program in unshare ip; do
	if ! PATH=$PATH:/usr/sbin:/sbin command -v "$program" >/dev/null; then
		echo "isolate: $program was not found. Real CLIs run only on Linux, with util-linux and iproute2 installed." >&2
		exit 1
	fi
done

namespace=(unshare --net) user=()
if [ "$(id -u)" != 0 ]; then
	namespace+=(--map-root-user)
	user=(unshare "--map-user=$(id -u)" "--map-group=$(id -g)") # back again, since one sandbox cannot start inside another for root
fi
if ! "${namespace[@]}" true; then
	echo "isolate: cannot make a network namespace. Run as root, or allow unprivileged user namespaces." >&2
	exit 1
fi

home=$(mktemp -d)
trap 'rm -rf "$home"' EXIT

# shellcheck disable=SC2016 # the inner shell expands its own arguments
env -i HOME="$home" LANG=C.UTF-8 PATH=/usr/sbin:/usr/bin:/sbin:/bin "$(command -v unshare)" "${namespace[@]:1}" \
	sh -c '"$0" link set lo up && exec "$@"' "$(PATH=$PATH:/usr/sbin:/sbin command -v ip)" "${user[@]}" env "$@"
