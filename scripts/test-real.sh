#!/usr/bin/env bash
# Runs e2e/real in isolation, with the agent CLIs that install-agents.sh put in AGENTS.
#
#   scripts/test-real.sh AGENTS [go test flags]...
set -euo pipefail
cd "$(dirname "$0")/.."
agents=${1:?usage: test-real.sh AGENTS [go test flags]...}
shift

# Not under /tmp: Codex lets any command write there, which would hide a fault in what okstra grants it.
work=$(mktemp -d /var/tmp/real.XXXXXX)
trap 'rm -rf "$work"' EXIT

# The tests see the system's programs, but no agent CLI that is installed on this machine, nor gh, glab or docker.
mkdir "$work/bin"
ln -s /usr/bin/* "$work/bin"
rm -f "$work"/bin/{claude,codex,gemini,grok,kimi,agy,opencode,copilot,gh,glab,docker,docker-compose}

# They build okstra with no network, so its modules must be here by then.
go mod download
environment=(
	"PATH=$agents/bin:$agents/compose/bin:$(go env GOROOT)/bin:$work/bin" "TMPDIR=$work" "AGENTS=$agents"
	"GOCACHE=$(go env GOCACHE)" "GOMODCACHE=$(go env GOMODCACHE)" GOPROXY=off
	"GOFLAGS=$(go env GOFLAGS) -buildvcs=false" # the same flags share the build cache
)
go test -tags real -count 1 -timeout 40m -exec "$(printf '"%s" ' "$PWD/scripts/isolate.sh" "${environment[@]}")" ./e2e/real "$@"
