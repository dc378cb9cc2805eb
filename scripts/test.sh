#!/bin/sh
# Runs go test, and says what this machine leaves untested.
set -eu
cd "$(dirname "$0")/.."

warnings=
programs="tmux fish gh glab socat"
[ "$(uname)" != Linux ] || programs="$programs bwrap"
for program in $programs; do
	command -v $program >/dev/null || warnings="$warnings*** WARNING: $program is not installed: the tests that need it are SKIPPED. ***
"
done
printf %s "$warnings" >&2
if [ -n "$warnings" ] && [ "${CI:-}" = true ]; then
	echo "test: CI skips nothing. Install what is missing, as .ci/run does." >&2
	exit 1
fi
trap 'printf %s "$warnings" >&2' EXIT

export OKSTRA_TEST_SEED="${OKSTRA_TEST_SEED:-$(scripts/seed.sh)}"
echo "Random crashes follow OKSTRA_TEST_SEED=$OKSTRA_TEST_SEED"

# Many tests sit out one of okstra's grace periods, so more run at once than there are cores. `make lint` does the vetting.
# The compiler and the linker are faster when they collect less garbage.
cores=$(getconf _NPROCESSORS_ONLN)
GOGC=${GOGC:-400} go test -vet=off -p $((cores + 2)) -parallel $((cores + 2)) "$@"
