package proof

import (
	"slices"

	"okstra/internal/code/source"
	"okstra/internal/list"
	"okstra/phases/internal/assess/gate"
)

// A hunk is a part of a change that can be undone by itself.
type hunk struct {
	*source.Patch
	source.Edit
}

func (h hunk) lines() gate.Lines {
	return gate.Lines{File: h.Path, First: h.New.Start + 1, Last: max(h.New.End, h.New.Start+1)}
}

// A work is what a change does to the product, comments aside.
type work struct {
	// code is in a program's text. Of that, production leaves out examples, tools, generated code and deleted files.
	code, production []hunk
	// data is in the settings, templates and the like that were there before.
	data []hunk
	// tokens are in new files that hold no code, and in prose. A test that finds one has found no behaviour.
	tokens []hunk
	// whole are the files that change in a way that no text can undo: their mode, or a link.
	whole []string
}

func (w work) idle() bool { return len(w.code)+len(w.data)+len(w.tokens)+len(w.whole) == 0 }

// patches reads the changed files that have names, each once.
func (r prover) patches(names []string) (patches []*source.Patch) {
	files, _ := r.files() // the names came from them
	wanted := setOf(names)
	for _, c := range files {
		if !wanted[c.Path] {
			continue
		}
		if r.read[c.Path] == nil {
			r.read[c.Path] = new(c.Read())
		}
		patches = append(patches, r.read[c.Path])
	}
	return patches
}

func setOf[T comparable](items []T) map[T]bool {
	set := make(map[T]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}

func (r prover) work(names []string) work { return workOf(r.patches(names)) }

func workOf(patches []*source.Patch) (w work) {
	for _, p := range patches {
		hunks := list.Map(p.Hunks, func(e source.Edit) hunk { return hunk{p, e} })
		if changesMode(p) {
			w.whole = append(w.whole, p.Path)
		}
		switch {
		case !isFile(p.OldMode) || !isFile(p.NewMode):
		case p.Created && len(hunks) == 0:
			w.tokens = append(w.tokens, hunk{Patch: p})
		case p.IsCode():
			if w.code = append(w.code, hunks...); p.Role() == source.Production && !p.Deleted {
				w.production = append(w.production, hunks...)
			}
		case p.Created, p.Deleted, source.IsProse(p.Path):
			w.tokens = append(w.tokens, hunks...)
		default:
			w.data = append(w.data, hunks...)
		}
	}
	return w
}

func isFile(m source.Mode) bool { return m == "" || m == source.Plain || m == source.Executable }

// changesMode also holds for a link or a submodule that changes at all.
func changesMode(p *source.Patch) bool {
	return !isFile(p.OldMode) || !isFile(p.NewMode) || !p.Created && !p.Deleted && p.OldMode != p.NewMode
}

// byFile yields hunks in runs that share a file.
func byFile(hunks []hunk, each func(*source.Patch, []source.Edit)) {
	for len(hunks) > 0 {
		n := slices.IndexFunc(hunks, func(h hunk) bool { return h.Patch != hunks[0].Patch })
		if n < 0 {
			n = len(hunks)
		}
		each(hunks[0].Patch, list.Map(hunks[:n], func(h hunk) source.Edit { return h.Edit }))
		hunks = hunks[n:]
	}
}

func filesOf(hunks []hunk) (files []string) {
	byFile(hunks, func(p *source.Patch, _ []source.Edit) { files = append(files, p.Path) })
	return files
}

// patchesOf returns the files of hunks, with no other hunk.
func patchesOf(hunks []hunk) (patches []source.Patch) {
	byFile(hunks, func(p *source.Patch, edits []source.Edit) {
		patches = append(patches, *p)
		patches[len(patches)-1].Hunks = edits
	})
	return patches
}

// An alteration is the head with some files written anew, and others as they are on the base.
type alteration struct {
	gate.Trial
	files    map[string]string
	restored []string
	// again asks that a failure be run again, where one might be chance.
	again bool
}

func placesOf(hunks []hunk) string {
	const few = 4 // more than are listed
	places := make([]string, len(hunks))
	for i, h := range hunks[:min(few, len(hunks))] {
		places[i] = h.lines().String()
	}
	return gate.Some(places)
}

// undone takes hunks back. A new file stays, with no code or with nonsense, since a test that misses it has not judged it.
func undone(hunks []hunk, remarks source.Remarks) alteration {
	a := alteration{Trial: gate.Trial{Kind: gate.Undone, Mutant: placesOf(hunks)}, files: map[string]string{}}
	byFile(hunks, func(p *source.Patch, edits []source.Edit) {
		switch {
		case p.Created && (!p.IsCode() || len(p.Hunks) == 0):
			a.files[p.Path] = source.Broken(p.Path)
		case p.Deleted:
			a.files[p.Path] = p.Old
		default:
			a.files[p.Path] = p.Undone(edits, remarks)
		}
	})
	return a
}

func broken(files []string) alteration {
	a := alteration{Trial: gate.Trial{Kind: gate.Broken, Mutant: gate.Some(files)}, files: map[string]string{}}
	for _, file := range files {
		a.files[file] = source.Broken(file)
	}
	return a
}

// remarked adds comments to the files of hunks, and changes nothing else.
func remarked(hunks []hunk, remarks source.Remarks) alteration {
	a := alteration{Trial: gate.Trial{Kind: gate.Remarked, Mutant: gate.Some(filesOf(hunks))}, files: map[string]string{}, again: true}
	byFile(hunks, func(p *source.Patch, _ []source.Edit) {
		if !p.Deleted {
			a.files[p.Path] = p.Remarked(remarks)
		}
	})
	return a
}
