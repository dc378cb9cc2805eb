package fix

import (
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"okstra/internal/list"
	"okstra/internal/report"
	"okstra/phases/internal/assess"
	"okstra/phases/internal/assess/gate"
	"okstra/phases/internal/claimcheck"
	"okstra/phases/lead"
	"okstra/schemas"
)

// owed returns the proved findings whose checks every candidate of this attempt must pass: those that a review handed
// over in the brief and, for a repair, those on any candidate of the attempt before.
func (f *fixer) owed(g goal, repair bool) (owed []gate.Blocker) {
	s := f.State()
	for _, b := range list.Where(g.Owed, func(b gate.Blocker) bool { return len(b.Checks) > 0 }) {
		b.ID = fmt.Sprintf("R-%03d", len(owed)+1)
		owed = append(owed, b)
	}
	if g.Change == "" {
		for i, handed := range report.ChecksIn(s.Brief) {
			owed = append(owed, gate.Blocker{ID: fmt.Sprintf("R-%03d", i+1), Title: handed.Title, Checks: handed.Checks})
		}
	}
	before, err := nth(attemptStep, f.attempts-1).Result(s)
	if err != nil || !repair {
		return owed
	}
	for _, finding := range s.Findings {
		// A disputed check stays owed, until the vote on it.
		finding.Checks = list.Map(finding.Checks, func(c schemas.CheckRun) schemas.CheckRun {
			c.Disputed = ""
			return c
		})
		about := slices.ContainsFunc(before.Candidates, func(c candidate) bool { return c.ID == finding.Candidate })
		if b := gate.BlockerOf(finding); about && finding.MayBlock() && finding.Waiver == nil && len(b.Checks) > 0 {
			owed = append(owed, b)
		}
	}
	return owed
}

// besides returns those of owed that have a check which none of listed has, and each check once.
func besides(owed, listed []gate.Blocker) (more []gate.Blocker) {
	for _, b := range owed {
		b.Checks = list.Where(b.Checks, func(c schemas.ClaimCheck) bool {
			return !slices.ContainsFunc(slices.Concat(listed, more), func(other gate.Blocker) bool { return slices.ContainsFunc(other.Checks, c.Same) })
		})
		if len(b.Checks) > 0 {
			more = append(more, b)
		}
	}
	return more
}

// takeDisputes puts on record what the attempt's authors say against the checks that they were given.
func (f *fixer) takeDisputes(g goal, repair bool) error {
	s := f.State()
	var disputes []schemas.Dispute
	for round := 1; ; round++ {
		answers := lead.Answers[solution](s, executeKey(f.attempts, round))
		if len(answers) == 0 {
			return assess.Dispute(f.Lead, f.attempts, f.owed(g, repair), disputes)
		}
		for _, a := range answers {
			disputes = append(disputes, a.Value.Disputes...)
		}
	}
}

// addTests puts the owed checks that fit the suite in an author's tree, so that they ship as regression tests. It replaces no file.
func addTests(dir string, owed []gate.Blocker) (added []string, err error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, root.Close()) }()
	taken := func(file schemas.CheckFile) bool {
		there, err := root.ReadFile(file.Path)
		return !errors.Is(err, os.ErrNotExist) && string(there) != file.Content
	}
	for _, b := range owed {
		for _, check := range b.Checks {
			if !claimcheck.OnlyTests(check) || slices.ContainsFunc(check.Files, taken) {
				continue
			}
			for _, file := range check.Files {
				mode := os.FileMode(0o644)
				if strings.HasPrefix(file.Content, "#!") {
					mode = 0o755
				}
				if err := errors.Join(root.MkdirAll(path.Dir(file.Path), 0o755), root.WriteFile(file.Path, []byte(file.Content), mode)); err != nil {
					return nil, err
				}
				added = append(added, path.Clean(file.Path))
			}
		}
	}
	return added, nil
}
