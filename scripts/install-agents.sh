#!/usr/bin/env bash
# Installs the agent CLIs that e2e/real tests, from their makers' npm packages, into DIR/bin.
#
#   scripts/install-agents.sh DIR
set -euo pipefail

packages=(
	@anthropic-ai/claude-code@2.1.328
	@openai/codex@0.169.0
	@google/gemini-cli@0.61.0
	@xai-official/grok@1.0.41
	opencode-ai@1.18.33
	@moonshot-ai/kimi-code@2.1.0
)

scripts=$(cd "$(dirname "$0")" && pwd)
"$scripts/isolate.sh" true # or there is no point in the download
mkdir -p "${1:?usage: install-agents.sh DIR}"
dir=$(cd "$1" && pwd)

# Kimi needs Node 22.19 or later.
is_recent() {
	"$1" -e 'const [a, b] = process.versions.node.split(".").map(Number); process.exit(a > 22 || (a == 22 && b >= 19) ? 0 : 1)' 2>/dev/null
}

node=$(node -p process.execPath 2>/dev/null || true)
if ! is_recent "$node" && ! is_recent "$dir/node/bin/node" && command -v micromamba >/dev/null; then
	micromamba create --yes --quiet --prefix "$dir/node" --override-channels --channel conda-forge 'nodejs>=22.19,<23' || true
fi
if is_recent "$dir/node/bin/node"; then
	node=$dir/node/bin/node
elif [ -z "$node" ]; then
	echo "install-agents: Node.js was not found. Install version 22.19 or later." >&2
	exit 1
elif ! is_recent "$node"; then
	echo "install-agents: WARNING: Node.js is older than 22.19, so Kimi is NOT installed and its tests are skipped." >&2
	unset 'packages[-1]'
fi

if [ "$(cat "$dir/installed" 2>/dev/null)" = "${packages[*]}" ] && [ -x "$dir/bin/node" ]; then
	exit 0
fi
rm -rf "${dir:?}"/{installed,bin,lib}
mkdir "$dir/bin"
home=$(mktemp -d)
trap 'rm -rf "$home"' EXIT

ln -s "$node" "$dir/bin/node"
npm=$(command -v npm || echo "$dir/node/bin/npm")
path=$dir/bin:/usr/bin:/bin

# npm is told how to reach its registry and what to trust, and nothing else.
reach=()
for key in registry cafile proxy https-proxy noproxy; do
	value=$(PATH=$PATH:$dir/bin "$npm" config get "$key")
	if [ -n "$value" ] && [ "$value" != null ]; then
		reach+=("npm_config_${key//-/_}=$value")
	fi
done
for name in NODE_EXTRA_CA_CERTS HTTPS_PROXY https_proxy NO_PROXY no_proxy; do
	if [ -n "${!name:-}" ]; then
		reach+=("$name=${!name}")
	fi
done

# No code of the packages runs while the network is there.
options=(--global --prefix "$dir" --no-audit --no-fund --no-update-notifier)
cd "$home"
env -i HOME="$home" PATH="$path" "${reach[@]}" "$npm" install "${options[@]}" --ignore-scripts "${packages[@]}"
"$scripts/isolate.sh" PATH="$path" "$npm" rebuild "${options[@]}" @anthropic-ai/claude-code @xai-official/grok opencode-ai

echo "${packages[*]}" >"$dir/installed"
