#!/usr/bin/env bash
# Builds e2e/real outside the isolation, where modules can be fetched, and runs it inside.
#
#   scripts/test-real.sh AGENTS [go test flags]...
set -euo pipefail
cd "$(dirname "$0")/.."
agents=${1:?usage: test-real.sh AGENTS [go test flags]...}
shift

# Codex lets any command write under /tmp, which would hide a fault in what okstra grants it.
work=$(mktemp -d /var/tmp/okstra-real.XXXXXX)
trap 'rm -rf "$work"' EXIT

CGO_ENABLED=0 go build -o "$work/okstra" ./cmd/okstra
go test -tags real -count 1 -timeout 30m "$@" \
	-exec "'$PWD/scripts/isolate.sh' 'TMPDIR=$work' 'REAL_OKSTRA=$work/okstra' 'REAL_AGENTS=$agents/bin'" ./e2e/real
