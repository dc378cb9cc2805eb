package proof

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"okstra/internal/code/source"
	"okstra/internal/list"
	"okstra/internal/text"
	"okstra/phases/internal/runner"
)

// A piece is a changed file of tests or harness.
type piece struct {
	source.Change
	harness, inline bool
	// kept is what the changed code is given in place of the file. It is the base's, but for what a manifest says of dependencies.
	kept  string
	edits []*edit
}

// An edit is a part of the change to a piece, which a tree can take or leave. It is whole if the file has no smaller one.
type edit struct {
	of           *piece
	at           source.Edit
	whole        bool
	removed, put string
}

// piecesOf returns what a change does to the tests and to how they are run.
func piecesOf(s split, files []source.Change) (pieces []*piece) {
	tests, harness, named := setOf(s.Tests), setOf(s.Harness), setOf(s.Named)
	inline := setOf(list.Map(s.Inline, func(c source.Change) string { return c.Path }))
	for _, c := range files {
		p := &piece{Change: c, harness: harness[c.Path], inline: inline[c.Path], kept: c.Old}
		if p.harness {
			p.kept = keptOf(c)
		}
		switch {
		case p.inline && (c.Created || c.Deleted), named[c.Path], !p.inline && !p.harness && !tests[c.Path]:
		case p.kept == c.New && c.Old != c.New: // only dependencies changed
		default:
			p.edits, pieces = p.read(), append(pieces, p)
		}
	}
	return pieces
}

func (p *piece) read() (edits []*edit) {
	old, now := slices.Collect(strings.Lines(p.Old)), slices.Collect(strings.Lines(p.New))
	unfit := func(e source.Edit) bool { return e.Old.End > len(old) || e.New.End > len(now) }
	if p.Created || p.Deleted || p.kept != p.Old || len(p.Edits) == 0 || slices.ContainsFunc(p.Edits, unfit) {
		return []*edit{{of: p, whole: true, removed: p.kept, put: p.New}}
	}
	var code source.Patch
	if p.inline {
		code = p.Read()
	}
	for _, at := range p.Edits {
		e := &edit{of: p, at: at, removed: strings.Join(old[at.Old.Start:at.Old.End], ""), put: strings.Join(now[at.New.Start:at.New.End], "")}
		if !p.inline || len(code.Removed(at))+len(code.Put(at)) < codeLines(p.Path, e.removed)+codeLines(p.Path, e.put) {
			edits = append(edits, e)
		}
	}
	return edits
}

func codeLines(file, lines string) (n int) {
	for line := range strings.Lines(source.Blank(file, lines)) {
		n += min(len(strings.TrimSpace(line)), 1)
	}
	return n
}

var (
	dependencies = text.Pattern(`(?:[.-]lock(?:b|\.json|\.yaml)?|(?:^|/)(?:go\.sum|Pipfile|Gemfile|cpanfile|setup\.py|[\w-]*requirements[\w-]*\.txt)|\.gemspec)$`)
	// ownVersion is what a release changes in a build file.
	ownVersion = text.Pattern(`(?i)(version(?:_major|_minor|_patch)?\W{1,8})\d[\d._]*`)
	// In a manifest of sections, these say which tests are run, and how.
	runningSection = text.Pattern(`(?m)^\[+(?:test\]|\S*(?:pytest|tox|nox|hatch\.envs|poe|taskipy|pdm\.scripts))`)
	runningKey     = text.Pattern(`(?m)^(?:test|doctest|harness|autotests|required-features|default-members|default|members|exclude)\s*=`)
	runningKeys    = []string{"scripts", "config", "jest", "mocha", "ava", "tap", "vitest", "jasmine", "nyc", "c8"}
)

// keptOf returns a file of the harness with the base's way of running tests. What the changed code depends on stays as the head has it.
func keptOf(c source.Change) string {
	switch name := path.Base(c.Path); {
	case c.Deleted:
	case dependencies().MatchString(c.Path), name == "go.mod" && !c.Created, c.Created && (name == "package.json" || name == "Cargo.toml"):
		return c.New
	case c.Created:
	case ownVersion().ReplaceAllString(c.Old, "$1") == ownVersion().ReplaceAllString(c.New, "$1"):
		return c.New
	case name == "package.json", name == "composer.json":
		return withKeysOf(c.New, c.Old)
	case name == "pyproject.toml", name == "setup.cfg", name == "Cargo.toml":
		return withSectionsOf(c)
	}
	return c.Old
}

func withKeysOf(head, base string) string {
	var now, was map[string]json.RawMessage
	if json.Unmarshal([]byte(head), &now) != nil || json.Unmarshal([]byte(base), &was) != nil || now == nil {
		return base
	}
	differs := false
	for _, key := range runningKeys {
		differs = differs || !slices.Equal(strings.Fields(string(now[key])), strings.Fields(string(was[key])))
		if now[key] = was[key]; was[key] == nil {
			delete(now, key)
		}
	}
	merged, err := json.Marshal(now)
	if !differs || err != nil {
		return head
	}
	return string(merged)
}

// withSectionsOf returns the head's manifest with the base's sections and keys on running tests, or the base's if that cannot be told line by line.
func withSectionsOf(c source.Change) string {
	part := func(content string) (running, rest string) {
		var in bool
		for line := range strings.Lines(strings.TrimSuffix(content, "\n") + "\n") {
			if strings.HasPrefix(line, "[") {
				in = runningSection().MatchString(line)
			}
			if in {
				running += line
			} else {
				rest += line
			}
		}
		return running, rest
	}
	wasRunning, wasRest := part(c.Old)
	nowRunning, nowRest := part(c.New)
	keyed := func(content string) []string {
		return list.Where(strings.Split(content, "\n"), func(line string) bool { return path.Base(c.Path) == "Cargo.toml" && runningKey().MatchString(line) })
	}
	switch {
	case !slices.Equal(keyed(wasRest), keyed(nowRest)):
		return c.Old
	case slices.Equal(strings.Fields(wasRunning), strings.Fields(nowRunning)):
		return c.New
	default:
		return nowRest + wasRunning
	}
}

func (e *edit) inserts() bool { return strings.TrimSpace(e.removed) == "" }
func (e *edit) deletes() bool { return strings.TrimSpace(e.put) == "" }

var importLine = text.Pattern(`^(?:(?:import|from|use|using|require\w*|source|load|include)\b|#\s*include\b|\. )|\brequire\(|^(?:[\w.]+ )?"[\w./-]+"$|^[\w ]+,$|^[)}]? *(?:from .*)?$`)

// imports reports whether e changes nothing but what its file imports.
func (e *edit) imports() bool {
	other := func(line string) bool { return !importLine().MatchString(strings.TrimSpace(line)) }
	return !e.whole && source.RoleOf(e.of.Path) != source.Other && !slices.ContainsFunc(strings.Split(e.removed+e.put, "\n"), other)
}

// A renaming maps the names that a change gave up to those that took their place.
type renaming map[string]string

func (names renaming) in(lines string) string {
	var out strings.Builder
	from := 0
	for at, word := range source.Words(lines) {
		if name, renamed := names[word]; renamed {
			out.WriteString(lines[from:at] + name)
			from = at + len(word)
		}
	}
	return out.String() + lines[from:]
}

func (names renaming) undone() renaming {
	back := renaming{}
	for old, name := range names {
		back[name] = max(back[name], old) // the same one each time, where two became one
	}
	return back
}

// A blend is the base's tests and harness with some of the change's edits, on the product of one side.
type blend struct {
	onBase bool
	taken  []*edit
	// names are put right in the lines that the change edits, so that those fit the side.
	names renaming
}

func (b blend) with(edits ...*edit) blend {
	b.taken = list.Add(slices.Clone(b.taken), edits...)
	return b
}

// content returns a piece as b has it, and how many of its edits that takes.
func (b blend) content(p *piece) (content string, taken int) {
	var out strings.Builder
	old, from := slices.Collect(strings.Lines(p.Old)), 0
	for _, e := range p.edits {
		lines, isTaken := e.removed, slices.Contains(b.taken, e)
		if isTaken {
			lines, taken = e.put, taken+1
		} else if b.onBase && e.whole {
			lines = p.Old
		}
		if isTaken == b.onBase && !e.whole {
			lines = b.names.in(lines)
		}
		if e.whole {
			return lines, taken
		}
		out.WriteString(strings.Join(old[from:e.at.Old.Start], "") + lines)
		from = e.at.Old.End
	}
	return out.String() + strings.Join(old[from:], ""), taken
}

// tree describes a blend of pieces.
func (r prover) tree(b blend, pieces []*piece) runner.Tree {
	tree := r.at(r.Head)
	if tree.From = r.Base; b.onBase {
		tree.Commit, tree.From = r.Base, r.Head
	}
	tree.Written = map[string]string{}
	for _, p := range pieces {
		content, taken := b.content(p)
		isOld, isNew := taken == 0 && content == p.Old, taken == len(p.edits) && content == p.New
		switch {
		case b.onBase && isOld, !b.onBase && isNew:
			continue
		case p.inline && b.onBase:
			tree.Written[p.Path] = source.WithTestsOf(p.Old, content)
		case p.inline:
			tree.Written[p.Path] = source.WithTestsOf(p.New, content)
		case isOld, isNew:
			tree.Paths = append(tree.Paths, p.Path)
		default:
			tree.Written[p.Path] = content
		}
	}
	if len(tree.Written) == 0 {
		tree.Written = nil
	}
	return tree
}
