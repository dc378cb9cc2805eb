#!/bin/sh
# Runs go test with the race detector where that works. It needs cgo, and so a C compiler.
set -eu

compiler=$(go env CC)
if [ "$(go env CGO_ENABLED)" = 1 ] && echo '#include <stdlib.h>' | $compiler -E -x c - >/dev/null 2>&1; then
	exec go test -race "$@"
fi
if [ "${CI:-}" = true ]; then
	echo "test: CI must run the race detector, which needs cgo. Install a C compiler, and leave CGO_ENABLED unset." >&2
	exit 1
fi

warn() { echo "*** WARNING: no C compiler, or cgo is off: these tests run WITHOUT the race detector. ***" >&2; }
warn
trap warn EXIT
CGO_ENABLED=0 go test "$@"
