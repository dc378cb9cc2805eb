package toolchain

import (
	"slices"
	"strings"

	"okstra/internal/code/shell"
	"okstra/internal/text"
)

var writesOrWatches = text.Pattern(`^(?:--(?:fix|fix-only|write|apply|apply-unsafe|in-place|update|updateSnapshot|update-snapshots|watch|watchAll|auto-?correct(?:-all)?)(?:=true)?|watch|nodemon)$`)

// writingWords are those that mean the same with one program only: jest's -w counts workers, and mocha's -u names a style.
var writingWords = map[string]string{
	"jest": "-u", "vitest": "-u -w --ui dev", "playwright": "-u --ui", "ava": "-u -w", "mocha": "-w", "tsc": "-w", "prettier": "-w",
	"gofmt": "-w", "goimports": "-w", "gofumpt": "-w", "shfmt": "-w", "clang-format": "-i", "rubocop": "-a -A",
}

// formatters rewrite the sources unless they are told to check.
var formatters = []string{"go fmt", "cargo fmt", "ruff format", "deno fmt", "terraform fmt", "black", "isort", "rustfmt", "phpcbf"}

// onlyChecks reports whether a script, by its own words, ends by itself and leaves the sources alone.
func onlyChecks(script string) bool {
	return !slices.ContainsFunc(shell.Calls(script), func(words []string) bool {
		has := func(wanted string) bool {
			return slices.ContainsFunc(words[1:], func(word string) bool { return slices.Contains(strings.Fields(wanted), word) })
		}
		formats := slices.ContainsFunc(formatters, func(call string) bool { return strings.HasPrefix(strings.Join(words, " ")+" ", call+" ") })
		return slices.ContainsFunc(words, writesOrWatches().MatchString) || has(writingWords[words[0]]) ||
			formats && !has("--check --check-only --diff -check -c")
	})
}
