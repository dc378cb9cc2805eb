#!/bin/sh
# Runs go test, with the race detector where that works, and says what this machine leaves untested.
set -eu

warnings=
warn() { warnings="$warnings*** WARNING: $1 ***
"; }

for program in tmux fish gh; do
	command -v $program >/dev/null || warn "$program is not installed: the tests that need it are SKIPPED."
done

race=-race
if [ "$(go env CGO_ENABLED)" != 1 ] || ! echo '#include <stdlib.h>' | $(go env CC) -E -x c - >/dev/null 2>&1; then
	warn "no C compiler, or cgo is off: the tests run WITHOUT the race detector."
	export CGO_ENABLED=0
	race=
fi

printf %s "$warnings" >&2
if [ -n "$warnings" ] && [ "${CI:-}" = true ]; then
	echo "test: CI skips nothing. Install what is missing, as .ci/run does." >&2
	exit 1
fi
trap 'printf %s "$warnings" >&2' EXIT
go test $race "$@"
