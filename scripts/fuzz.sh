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
			# Go would spend up to a minute, and so all of the time, on shortening the first input that reaches new code.
			go test -run '^$' -fuzz "^$name\$" -fuzzminimizetime 5x -fuzztime "${1:?usage: fuzz.sh DURATION}" "$dir" </dev/null
		done
	done
done
