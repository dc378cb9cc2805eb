#!/bin/sh
# Lists the packages that a kind of test is run on. They are found by what they hold, so that no new one is forgotten.
set -eu
cd "$(dirname "$0")/.."

holding() {
	pattern=$1
	shift
	find "$@" -name testdata -prune -o -name '*.go' -exec grep -lE "$pattern" {} + | sed 's|/[^/]*$||' | sort -u
}

case ${1:-} in
concurrent) # those with goroutines or locks, and the end-to-end tests that give okstra itself the race detector
	holding '^[[:space:]]*go [a-z]|\.Go\(|AfterFunc\(|sync\.(RW)?Mutex|atomic\.' ./*/ | sed 's|//|/|' | grep -v '^\./e2e/'
	holding 'rig\.Race\(\)' ./e2e
	;;
soak) holding '^//go:build soak' ./*/ | sed 's|//|/|' ;;
*)
	echo "usage: packages.sh concurrent|soak" >&2
	exit 2
	;;
esac
