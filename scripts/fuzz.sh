#!/usr/bin/env bash
# Runs every fuzz test in turn, since go test takes one at a time.
#
#   scripts/fuzz.sh DURATION
set -euo pipefail

go list -f '{{.Dir}}' ./... | while IFS= read -r dir; do
	for file in "$dir"/*_test.go; do
		[ -e "$file" ] || continue
		sed -n 's/^func \(Fuzz[[:alnum:]_]*\)(.*/\1/p' "$file" | while read -r name; do
			echo "== ${dir#"$PWD"/} $name"
			go test -run '^$' -fuzz "^$name\$" -fuzztime "${1:?usage: fuzz.sh DURATION}" "$dir" </dev/null
		done
	done
done
