// Package cite checks citations against the files of a tree, and never looks outside it.
package cite

import (
	"slices"
	"strings"

	"okstra/internal/run"
	"okstra/internal/secret"
	"okstra/schemas"
)

// A Tree reads each cited file once. Make a new one after the files may have changed.
type Tree struct {
	dir, folder string
	redactor    secret.Scanner
	files       map[string]*file
	change      Change
	calls       []run.ToolCall
}

// In returns the tree at dir. A path that is not found from there is also tried from its subfolder folder.
func In(dir, folder string, redactor secret.Scanner) *Tree {
	return &Tree{dir: dir, folder: folder, redactor: redactor, files: map[string]*file{}}
}

// After tells t the change that led to it, so that what the change removed can be cited.
func (t *Tree) After(change Change) *Tree {
	t.change = change
	return t
}

// CheckAll checks each of citations.
func (t *Tree) CheckAll(citations []schemas.Citation) []schemas.Evidence {
	evidence := make([]schemas.Evidence, len(citations))
	for i, c := range citations {
		evidence[i] = t.Check(c)
	}
	return evidence
}

// Check looks for a citation's quote in its file, and among the lines that the change removed from it.
// The evidence has the path, the line and the quote without what the worker put around them.
func (t *Tree) Check(c schemas.Citation) schemas.Evidence {
	e := t.check(c)
	if e.Holds() || IsQuery(c) {
		return e
	}
	// A worker reads the file itself, and may quote a part of a secret, which no scan knows for one. The line's mark then stands for it.
	if at, found := t.locate(c.Path, c.Line); found && at.now != nil {
		for _, s := range at.now.plain.find(c.Quote, at.line) {
			if hidden := at.now.lines[s.first].text; s.near() && hidden != s.file.lines[s.first].text {
				c.Quote = hidden
				return t.check(c)
			}
		}
	}
	return e
}

func (t *Tree) check(c schemas.Citation) schemas.Evidence {
	if IsQuery(c) {
		return t.checkQuery(c)
	}
	at, found := t.locate(c.Path, c.Line)
	if !found {
		if exists, inside := t.Exists(c.Path); exists && inside && c.Quote == "" && strings.TrimSpace(c.Path) != "" {
			return schemas.Evidence{Citation: c, Check: schemas.CheckPlaceOnly}
		}
		return schemas.Evidence{Citation: c, Check: schemas.CheckNotFound}
	}
	c.Path, c.Line = at.path, at.line
	all := readings(c.Quote)
	telling := slices.DeleteFunc(slices.Clone(all), reading.trivial)
	if all[len(all)-1].trivial() { // the barest reading, so that a line number does not make "}" telling
		// A whole file, such as a version number, could stand nowhere else.
		if i := slices.IndexFunc(all, func(r reading) bool { return at.now.is(r.text) }); i >= 0 && at.exists() {
			return sighting{file: at.now, quote: all[i].text}.evidence(c)
		}
		return at.placeOnly(c)
	}
	sightings := at.sight(telling)
	for _, good := range []func(sighting) bool{sighting.near, sighting.unmistakable} {
		if i := slices.IndexFunc(sightings, good); i >= 0 {
			return sightings[i].evidence(c)
		}
	}
	if len(sightings) == 0 && !at.resembles(telling) {
		return schemas.Evidence{Citation: c, Check: schemas.CheckNotFound}
	}
	if !at.exists() {
		c.Line, at.line = 0, 0
	}
	return at.placeOnly(c)
}

// A place is a cited line of a file, as the file is now and as it was. One of the two may be nil.
type place struct {
	path        string
	line        int
	now, before *file
}

func (p place) exists() bool { return p.line <= max(p.now.lastLine(), p.before.lastLine()) }

func (p place) placeOnly(c schemas.Citation) schemas.Evidence {
	if !p.exists() {
		return schemas.Evidence{Citation: c, Check: schemas.CheckNotFound}
	}
	e := schemas.Evidence{Citation: c, Check: schemas.CheckPlaceOnly}
	if p.line > 0 && p.line <= p.now.lastLine() {
		e.ExcerptLine, e.Excerpt = p.now.excerpt(p.line-1, p.line-1)
	}
	return e
}

// sight returns where each reading occurs, the likeliest meaning first.
func (p place) sight(readings []reading) []sighting {
	var sightings []sighting
	for _, r := range readings {
		if r.replaces != "" && p.before != nil && len(p.before.find(r.replaces, p.line)) == 0 {
			continue
		}
		sides := []*file{p.now, p.before}
		if r.removed {
			sides = sides[1:]
		}
		for _, f := range sides {
			for _, s := range f.find(r.text, p.line) {
				s.quote = r.text
				sightings = append(sightings, s)
			}
		}
	}
	return sightings
}

// resembles reports whether a quote is real but for lines that it leaves out without a mark.
// That is not invented, and yet no proof: what it leaves out may be what matters.
func (p place) resembles(readings []reading) bool {
	return slices.ContainsFunc(readings, func(r reading) bool {
		return r.replaces == "" && len(p.now.find(strings.ReplaceAll(r.text, "\n", "\n…\n"), p.line)) > 0
	})
}
