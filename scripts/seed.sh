#!/bin/sh
# Prints the seed of the tests' random crashes: the commit or, outside a checkout, a checksum of the code.
cd "$(dirname "$0")/.." || exit
if ! [ -e .git ] || ! git rev-parse --short=12 HEAD 2>/dev/null; then
	find . -name '.?*' -prune -o -name '*.go' -exec cksum {} + | LC_ALL=C sort | cksum | cut -d ' ' -f 1
fi
