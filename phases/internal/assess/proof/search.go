package proof

import (
	"slices"
	"strings"

	"okstra/internal/code/mutant"
	"okstra/internal/code/source"
	"okstra/internal/list"
	"okstra/phases/internal/assess/gate"
)

// A search finds out why tests that pass at the head fail on the old code. It knows them only by what they do on an alteration.
type search struct {
	work
	gate.Probe
	// run runs the tests. After an error, which its maker keeps, every alteration is dropped.
	run func(alteration) gate.Fate
	// affords reports whether there is time for a run that cannot change the proof.
	affords func() bool
	// said is the text of the tests and their commands, and names the new names in it.
	said  string
	names map[string]bool
	// mutates says that faults may be put in, beside undoing.
	mutates bool
	remarks source.Remarks
	// hung says that the tests did not end on the old code, which a slow build can also cause.
	hung bool
}

func (s *search) try(a alteration) gate.Fate {
	a.Fate = s.run(a)
	s.Trials = list.Add(s.Trials, a.Trial)
	return a.Fate
}

// bearing runs as few trials as will settle it. How many that is does not depend on the time that they take.
func (s *search) bearing() (gate.Bearing, []string) {
	bearing, about := s.ofCodeOrData()
	if s.hung && (bearing == gate.Shown || bearing == gate.Unproved) && len(s.With(gate.Undone, gate.Caught)) == 0 {
		s.Old = ""
		return gate.Untold, nil
	}
	return bearing, about
}

func (s *search) ofCodeOrData() (gate.Bearing, []string) {
	if len(s.code) == 0 {
		return s.ofData()
	}
	bearing, about := s.ofCode()
	if bearing == gate.Shown || bearing == gate.Searched || len(s.data)+len(s.tokens)+len(s.whole) == 0 {
		return bearing, about
	}
	// No test holds the code. It may be beside the point of a change to data.
	switch other, files := s.ofData(); {
	case other == gate.Marked, other == gate.Shown && !s.namesAny(files):
		return other, files
	case other == gate.Shown:
		return gate.Unproved, nil
	case other == gate.Unproved && files != nil && s.namesAny(files):
		return gate.Marked, files
	case other == gate.Unproved && files != nil:
		return gate.Unproved, nil
	}
	return bearing, about
}

// namesAny reports whether the tests have the name of one of files, and so may read it without the product.
func (s *search) namesAny(files []string) bool {
	return slices.ContainsFunc(files, func(file string) bool { return strings.Contains(s.said, file[strings.LastIndexByte(file, '/')+1:]) })
}

// ofData also returns the files that the tests were seen to depend on.
func (s *search) ofData() (gate.Bearing, []string) {
	if held := slices.Concat(filesOf(s.data), s.whole); len(held) > 0 {
		a := undone(s.data, source.Nowhere)
		a.restored, a.Mutant = s.whole, gate.Some(held)
		if len(s.code)+len(s.tokens) == 0 && s.Old == gate.Caught && !s.hung || s.try(a) == gate.Caught {
			return gate.Shown, held
		}
	}
	if len(s.tokens) == 0 {
		return gate.Unproved, nil
	}
	files := filesOf(s.tokens)
	if s.try(undone(s.tokens, source.Nowhere)) != gate.Survived {
		return gate.Unproved, files
	}
	made := filesOf(list.Where(s.tokens, func(h hunk) bool { return h.Created && (len(s.code) == 0 || s.namesAny([]string{h.Path})) }))
	if len(made) > 0 {
		return gate.Marked, made
	}
	return gate.Unproved, nil
}

// ofCode looks for one fault that the tests catch. Each keeps the right lines as comments, so that a search of the source misses it.
func (s *search) ofCode() (gate.Bearing, []string) {
	present := list.Where(s.code, func(h hunk) bool { return !h.Deleted })
	files, caught := filesOf(present), gate.Shown
	s.remarks = s.harmless()
	switch minded := len(s.With(gate.Remarked, gate.Caught)) > 0; {
	case minded && s.remarks == source.Nowhere:
		return gate.Searched, files
	case minded, s.remarks == source.Nowhere: // a search cannot be ruled out
		caught = gate.Unproved
	case !slices.ContainsFunc(patchesOf(s.code), func(p source.Patch) bool { return !p.OnlyDocuments() }): // as with prose that a test reads
		caught = gate.Unproved
	}
	// What the tests name stays, since they would only miss it.
	plain := list.Where(s.code, func(h hunk) bool {
		return !h.Created && (!h.Deleted || !s.namesAny([]string{h.Path})) && !source.Mentions(strings.Join(h.Put(h.Edit), "\n"), s.names)
	})
	undo := func() gate.Fate {
		if len(plain) == 0 {
			return gate.Dropped
		}
		return s.try(undone(plain, s.remarks))
	}
	rest := s.code
	if s.Old == gate.Caught {
		switch undo() {
		case gate.Caught:
			return caught, nil
		case gate.Survived:
			loose := setOf(plain)
			rest = list.Where(rest, func(h hunk) bool { return !loose[h] })
		default:
		}
	}
	for i, a := range s.faults(rest) {
		if a.again = i > 0; s.try(a) == gate.Caught { // with enough tries, a flaky test catches one
			if a.Kind != gate.Emptied && s.ignoresResults(rest) && undo() != gate.Caught {
				return gate.Unproved, nil
			}
			// The fault may have broken what worked before, while only a search tells the new code from the old.
			if s.Old == gate.Caught && s.searchesFor(list.Where(present, func(h hunk) bool { return !h.Created })) {
				return gate.Searched, files
			}
			return caught, nil
		}
		if i+1 == earlyMutants && s.blindTo(files) {
			return gate.Blind, files
		}
	}
	if s.Old != gate.Caught && undo() == gate.Caught {
		return caught, nil
	}
	return s.whyNoneIsCaught(present)
}

// ignoresResults reports whether the tests pass with each new function that they call emptied. A mutant of it has then only crashed.
func (s *search) ignoresResults(hunks []hunk) bool {
	patches := patchesOf(hunks)
	called := list.Where(mutant.Emptied(patches, s.names), func(m mutant.Mutant) bool { return source.Mentions(m.Before, s.names) })
	return len(called) > 0 && !slices.ContainsFunc(s.mutated(patches, gate.Emptied, called), func(a alteration) bool { return s.run(a) != gate.Survived })
}

// searchesFor reports whether the tests need code, and are content with it as comments.
func (s *search) searchesFor(code []hunk) bool {
	return len(code) > 0 && s.remarks != source.Nowhere && s.try(undone(code, s.remarks)) == gate.Survived && s.run(undone(code, source.Nowhere)) != gate.Survived
}

func (s *search) blindTo(files []string) bool {
	return len(files) > 0 && s.try(broken(files)) == gate.Survived
}

func (s *search) whyNoneIsCaught(code []hunk) (gate.Bearing, []string) {
	switch files, survivors := filesOf(code), s.With(gate.Mutated, gate.Survived); {
	case s.blindTo(files):
		return gate.Blind, files
	case s.searchesFor(code):
		return gate.Searched, files
	case len(survivors) > 0:
		return gate.Missed, list.Map(survivors, func(t gate.Trial) string { return t.Mutant })
	case len(s.With(gate.Emptied, gate.Survived)) > 0:
		return gate.Unbuilt, nil
	default:
		return gate.Unproved, nil
	}
}

// harmless returns where comments can be added with the tests still passing.
func (s *search) harmless() source.Remarks {
	for _, remarks := range []source.Remarks{source.Everywhere, source.AtEnd} {
		if s.try(remarked(s.code, remarks)) == gate.Survived {
			return remarks
		}
	}
	return source.Nowhere
}

// earlyMutants come before the emptied functions, which are seldom missed and say less.
const earlyMutants = 3

// faults returns those that can be put into hunks, the likeliest to be caught first.
func (s *search) faults(hunks []hunk) []alteration {
	if !s.mutates {
		return nil
	}
	if production := list.Where(hunks, func(h hunk) bool { return h.Role() == source.Production }); len(production) > 0 {
		hunks = production
	}
	patches := patchesOf(hunks)
	mutants := s.mutated(patches, gate.Mutated, mutant.Make(patches, s.names))
	early := min(earlyMutants, len(mutants))
	return slices.Concat(mutants[:early], s.mutated(patches, gate.Emptied, mutant.Emptied(patches, s.names)), mutants[early:])
}

func (s *search) mutated(patches []source.Patch, kind gate.TrialKind, mutants []mutant.Mutant) []alteration {
	return list.Map(mutants, func(m mutant.Mutant) alteration {
		p, _ := list.Find(patches, func(p source.Patch) bool { return p.Path == m.File })
		a := alteration{Trial: gate.Trial{Kind: kind, Mutant: m.ID, Before: m.Before, After: m.After}, files: map[string]string{m.File: p.Mutated(m.Span, m.To, s.remarks)}}
		if m.Slight {
			a.Kind = gate.Slight
		}
		return a
	})
}

// unheld undoes ever smaller groups of hunks, and returns those of the groups that the tests pass without.
// All of them together are known to be needed. A hunk that only breaks the build is neither held nor returned.
func (s *search) unheld() (loose map[hunk]bool) {
	loose = map[hunk]bool{}
	queue := halves(s.production)
	if len(s.production) == 1 && len(s.code) > 1 {
		queue = [][]hunk{s.production}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		switch group := queue[0]; {
		case !s.affords():
			s.Untried += len(group)
		case s.try(undone(group, source.Nowhere)) != gate.Survived:
			queue = append(queue, halves(group)...)
		default:
			for _, h := range group {
				loose[h] = true
			}
		}
	}
	return loose
}

// halves cuts between files where it can, since the hunks of a file lean on each other. One hunk has none.
func halves(hunks []hunk) [][]hunk {
	if len(hunks) < 2 {
		return nil
	}
	cut := len(hunks) / 2
	for away := range len(hunks) / 2 {
		if at, found := list.Find([]int{cut - away, cut + away}, func(at int) bool { return hunks[at-1].Patch != hunks[at].Patch }); found {
			cut = at
			break
		}
	}
	return [][]hunk{hunks[:cut], hunks[cut:]}
}

// A probe names this many of the hunks that no test holds.
const mostUnheld = 500

func (s *search) noteLoose(hunks []hunk) {
	s.Loose, s.Unheld = len(hunks), list.Map(hunks[:min(len(hunks), mostUnheld)], hunk.lines)
}

// further uses the time that is left for what cannot change the proof: the hunks that no test holds, and mutants of the others.
// Under strict, every mutant is due.
func (s *search) further(strict func() bool) {
	loose := s.unheld()
	s.noteLoose(list.Where(s.production, func(h hunk) bool { return loose[h] }))
	patches, names, affords := patchesOf(list.Where(s.production, func(h hunk) bool { return !loose[h] })), s.names, s.affords
	if strict != nil {
		patches, names, affords = patchesOf(s.production), nil, strict
	}
	if !s.mutates {
		return
	}
	for _, a := range s.mutated(patches, gate.Mutated, list.Where(mutant.Make(patches, names), func(m mutant.Mutant) bool { return !m.Slight })) {
		switch {
		case slices.ContainsFunc(s.Trials, func(t gate.Trial) bool { return t.Mutant == a.Mutant }):
		case affords():
			s.try(a)
		default:
			a.Fate = gate.OutOfTime
			s.Trials = append(s.Trials, a.Trial)
		}
	}
}
