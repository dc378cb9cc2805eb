package source

import (
	"path"
	"strings"
	"sync"

	"okstra/internal/text"
)

// A Family is a group of languages that write their operators and functions alike.
type Family string

// The families, beside those of each [Language].
const (
	Braces  Family = "braces"
	PHP     Family = "PHP"
	Shell   Family = "shell"
	Perl    Family = "Perl"
	Ruby    Family = "Ruby"
	Lua     Family = "Lua"
	Unusual Family = "unusual"
	// Data is settings and markup, which have comments and no code.
	Data Family = "data"
)

// A syntax is how a kind of file writes comments and strings.
type syntax struct {
	family Family
	// names are extensions, the names of files and those of interpreters.
	names string
	// line begins a comment, and block encloses one.
	line  string
	block [2]string
	// quotes enclose a string.
	quotes string
	// aside encloses lines that do nothing, where that is not block.
	aside [2]string
	// indented says that the depth of a line has a meaning.
	indented bool
}

var (
	slashStar = [2]string{"/*", "*/"}
	syntaxes  = []syntax{
		{family: Family(Go), names: ".go", line: "//", block: slashStar},
		{family: Family(Rust), names: ".rs", line: "//", block: slashStar},
		{family: Family(JavaScript), names: ".js .jsx .mjs .cjs .ts .tsx .mts .cts node deno bun", line: "//", block: slashStar},
		{family: Family(Python), names: ".py .pyx .pyi python", line: "#", aside: [2]string{"r'''", "'''"}, indented: true},
		{family: Braces, names: ".c .h .cc .cpp .cxx .hpp .hh .m .mm .cu .cs .java .kt .kts .groovy .gradle .swift .dart .d .sol .v", line: "//", block: slashStar, quotes: `"'`},
		{family: Braces, names: ".scala", line: "//", block: slashStar, quotes: `"'`, indented: true},
		{family: Braces, names: ".zig", line: "//", quotes: `"'`},
		{family: PHP, names: ".php php", line: "//", block: slashStar, quotes: `"'`},
		{family: Shell, names: ".sh .bash .zsh .ksh .bats sh bash dash zsh ksh", line: "#", quotes: `"'`, aside: [2]string{": <<'OKSTRA_ASIDE'", "OKSTRA_ASIDE"}},
		{family: Perl, names: ".pl .pm .t perl", line: "#", quotes: `"'`, aside: [2]string{"=pod\n", "\n=cut"}},
		{family: Ruby, names: ".rb .rake .gemspec Rakefile Gemfile ruby", line: "#", quotes: `"'`, aside: [2]string{"=begin", "=end"}},
		{family: Ruby, names: ".ex .exs .cr .jl", line: "#", quotes: `"`},
		{family: Lua, names: ".lua lua", line: "--", block: [2]string{"--[[", "]]"}, quotes: `"'`},
		{family: Unusual, names: ".r .ps1 .awk .tcl .fish Rscript awk fish", line: "#", quotes: `"'`},
		{family: Unusual, names: ".nim .coffee", line: "#", quotes: `"`, indented: true},
		{family: Unusual, names: ".hs .elm .purs", line: "--", block: [2]string{"{-", "-}"}, quotes: `"`, indented: true},
		{family: Unusual, names: ".fs", line: "//", quotes: `"`, indented: true},
		{family: Unusual, names: ".ml .mli", block: [2]string{"(*", "*)"}, quotes: `"`},
		{family: Unusual, names: ".erl .hrl", line: "%", quotes: `"`},
		{family: Unusual, names: ".clj .cljs .cljc .el .lisp .scm .rkt", line: ";", quotes: `"`},
		{family: Data, names: ".yaml .yml .toml .ini .cfg .conf .properties .env .tf .hcl .nix .cmake .mk .graphql Makefile Dockerfile CMakeLists.txt .gitignore", line: "#", quotes: `"'`, indented: true},
		{family: Data, names: ".css", block: slashStar, quotes: `"'`},
		{family: Data, names: ".jsonc .json5 .proto .scss .less go.mod", line: "//", block: slashStar, quotes: `"'`},
		{family: Data, names: ".sql", line: "--", block: slashStar, quotes: `"'`, indented: true},
		{family: Data, names: ".html .htm .xml .svg .vue .svelte", block: [2]string{"<!--", "-->"}, indented: true},
	}
	syntaxByName = sync.OnceValue(func() map[string]syntax {
		all := map[string]syntax{}
		for _, s := range syntaxes {
			for name := range strings.FieldsSeq(s.names) {
				all[name] = s
			}
		}
		return all
	})
	interpreter = text.Pattern(`^#!\s*\S*/(?:env\s+(?:-\S+\s+)*)?([A-Za-z]+)`)
)

// syntaxOf goes by the file's extension, its name or its first line. It has no family for a file that it does not know.
func syntaxOf(file, content string) syntax {
	names := []string{strings.ToLower(path.Ext(file))}
	if base := path.Base(file); base != strings.ToLower(base) || strings.Contains(base, ".") {
		names = append(names, base)
	}
	if strings.HasPrefix(content, "#!") {
		if match := interpreter().FindStringSubmatch(content); match != nil {
			names = append(names, match[1])
		}
	}
	for _, name := range names {
		if s, known := syntaxByName()[name]; known {
			return s
		}
	}
	return syntax{indented: true}
}

func (c Change) syntax() syntax {
	if c.Deleted {
		return syntaxOf(c.Path, c.Old)
	}
	return syntaxOf(c.Path, c.New)
}

// Family returns that of the file's language, or "".
func (c Change) Family() Family { return c.syntax().family }

// IsCode reports whether the file is a program's text, as against what a program reads.
func (c Change) IsCode() bool { return c.Family() != "" && c.Family() != Data }

var hereDocument = text.Pattern(`^<<(?:<|[-~])? ?["']?([A-Z_][A-Z0-9_]*)\b`)

// tabledComment is [blanker.comment] for a language that okstra knows only from the table. In doubt there is none.
func (b *blanker) tabledComment(i int) int {
	rest, s := b.in[i:], b.syntax
	scripted := s.family == Perl || s.family == Ruby
	switch {
	case s.block[0] != "" && strings.HasPrefix(rest, s.block[0]) && !strings.HasPrefix(rest, "{-#"):
		return b.past(i+len(s.block[0]), s.block[1])
	case s.line != "" && strings.HasPrefix(rest, s.line) && (i == 0 || b.in[i-1] <= ' ' || b.in[i-1] == ';' && s.line == "//"),
		s.family == PHP && strings.HasPrefix(rest, "# ") && (i == 0 || b.in[i-1] <= ' '):
		return b.past(i, "\n")
	case scripted && rest[0] == '=' && (i == 0 || b.in[i-1] == '\n') && len(rest) > 1 && 'a' <= rest[1] && rest[1] <= 'z':
		return b.past(b.past(i, "\n"+strings.TrimSpace(s.aside[1])), "\n")
	}
	return i
}

// tabledLiteral returns the end of the string that starts at i, or i.
func (b *blanker) tabledLiteral(i int) int {
	rest, s := b.in[i:], b.syntax
	switch {
	case strings.IndexByte(s.quotes, rest[0]) >= 0 && (i == 0 || b.in[i-1] != '\\' && b.in[i-1] != '$'):
		if s.family != Shell && strings.HasPrefix(rest, `"""`) {
			return b.quoted(i, `"""`, true)
		}
		return b.quoted(i, rest[:1], false)
	case strings.HasPrefix(rest, "<<") && s.family != Braces:
		if match := hereDocument().FindStringSubmatch(rest[:min(len(rest), 80)]); match != nil {
			at := b.past(i, "\n")
			for line := range strings.Lines(b.in[at:]) {
				if at += len(line); strings.Trim(line, " \t\r\n;,)") == match[1] {
					return at - len(line) + strings.Index(line, match[1]) + len(match[1])
				}
			}
		}
	}
	return i
}
