package commits

import (
	"context"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"okstra/internal/code/source"
	"okstra/internal/git"
	"okstra/internal/lang/say"
	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/internal/workspace"
	"okstra/phases/internal/assess/gate"
	"okstra/phases/internal/assess/proof"
	"okstra/phases/internal/ledger"
	"okstra/phases/internal/runner"
	"okstra/phases/internal/worktree"
	"okstra/phases/lead"
	"okstra/schemas"
)

// look returns the facts about the files that differ between the work's start and head.
func look(ctx context.Context, l *lead.Lead, w Work, head string) (f facts, err error) {
	project, tree := worktree.Project(l.Store), git.Repo{Dir: l.Store.Here(w.Place.Dir)}
	f = facts{Work: w, asSetUp: workspace.AsSetUp(tree.Dir)}
	if f.changed, err = proof.ChangedFiles(ctx, project, w.Start, head); err != nil {
		return f, err
	}
	if f.changes(func(c source.Change) bool { return c.Created }) {
		before, err := project.Listing(ctx, w.Start)
		if err != nil {
			return f, err
		}
		f.before = slices.Collect(maps.Keys(before))
		if f.ignored, err = tree.IgnoredInIndex(ctx); err != nil {
			return f, err
		}
	}
	return f, nil
}

// sift returns a commit like head, less the suspects that the checks do not need, and with the ignored sources that they do.
func sift(ctx context.Context, l *lead.Lead, w Work, head string) (m Made, err error) {
	project, dir := worktree.Project(l.Store), l.Store.Here(w.Place.Dir)
	f, err := look(ctx, l, w, head)
	if err != nil {
		return m, err
	}
	found := f.suspects()
	unnamed, unseen := f.unnamed(found), workspace.NewlyIgnored(ctx, dir, w.NotWork)
	if len(found)+len(unnamed)+len(unseen) == 0 {
		return Made{Head: head}, nil
	}
	t := trial{lead: l, change: w.Change, start: w.Start, all: head, never: found.where(sign.certain)}
	if t.change.Head = head; len(unseen) > 0 {
		if t.all, err = l.Workspace().DraftWith(ctx, dir, head, unseen); err != nil {
			return m, err
		}
	}
	doubtful := without(found.paths(), t.never)
	needed, known, err := t.needed(ctx, slices.Concat(doubtful, unseen))
	if err != nil {
		return m, err
	}
	if !known { // the author may still need them, to mend the work
		needed = doubtful
	}
	maps.DeleteFunc(found, func(name string, _ sign) bool { return slices.Contains(needed, name) })
	sifted := t
	sifted.never = found.paths()
	used, _, err := sifted.needed(ctx, unnamed)
	if err != nil {
		return m, err
	}
	m.Scratch = without(unnamed, used)
	if m.Notes = append(found.notes(head), ScratchNote(m.Scratch)...); len(found)+len(unseen) == 0 {
		m.Head = head
		return m, nil
	}
	forced := without(needed, doubtful)
	if len(forced) > 0 {
		if forced, err = m.force(ctx, l, w, t.all, forced); err != nil {
			return m, err
		}
	}
	m.Head, err = project.Rewrite(ctx, project.CurrentName(ctx, w.Place.Branch), w.Start, head, func(c *git.Rewritten) (err error) {
		if c.Tree, err = project.Overlay(ctx, c.Tree, w.Start, found.paths()); err == nil && c.ID == head {
			c.Tree, err = project.Overlay(ctx, c.Tree, t.all, forced)
		}
		return err
	})
	if doubted := without(found.paths(), t.never); err == nil && len(doubted) > 0 {
		var tree string
		if tree, err = project.Overlay(ctx, m.Head, head, doubted); err == nil {
			m.Doubted, err = project.CommitTree(ctx, tree, m.Head, "What no check needed")
		}
	}
	return m, err
}

// force returns the ignored files that are to be committed: all, if they are sources, and none if any is the product of a build or a setting.
func (m *Made) force(ctx context.Context, l *lead.Lead, w Work, all string, files []string) ([]string, error) {
	tracked, err := worktree.Project(l.Store).Listing(ctx, w.Start)
	if err != nil {
		return nil, err
	}
	noSource := func(name string) bool {
		for other := range tracked {
			if stem(other) == stem(name) && path.Ext(other) != path.Ext(name) && source.RoleOf(other) == source.Production {
				return true
			}
		}
		return source.RoleOf(name) == source.Other && !slices.Contains(w.Named, name)
	}
	if !slices.ContainsFunc(files, noSource) {
		m.Notes = append(m.Notes, say.F("git ignores %s, and the checks fail without that, so it is committed.", Listed(files)))
		return files, nil
	}
	m.Notes = append(m.Notes, say.F("git ignores %s, and the checks fail without that. It is not committed: have the checks make it, or take it out of .gitignore. Commit %s has it.",
		Listed(files), ledger.Short(all)))
	return nil, l.Workspace().Keep(ctx, w.Place.Branch+"-ignored", all)
}

// Listed names files, as many as a line or two takes.
func Listed(files []string) string { return text.Head(text.Line(strings.Join(files, ", ")), 400) }

// notes names what was left out of the commit whole.
func (s suspects) notes(whole string) (notes []string) {
	for why := range unaccounted + 1 {
		if files := s.where(func(has sign) bool { return has == why }); len(files) > 0 {
			notes = append(notes, why.note(Listed(files)))
		}
	}
	if len(s.where(func(has sign) bool { return has != bySetUp })) > 0 {
		notes = append(notes, say.F("Commit %s still has what was left out.", ledger.Short(whole)))
	}
	return notes
}

func (s sign) note(files string) string {
	switch s {
	case bySetUp:
		return say.F("Left out, as the work of worktree.setup: %s.", files)
	case leadsOutside:
		return say.F("Left out, as a link that leads out of the project: %s.", files)
	case ignored:
		return say.F("Left out, since git ignores it and no check needs it: %s.", files)
	case onlyEndings:
		return say.F("Left out, since only its line endings changed: %s.", files)
	default:
		return say.F("Left out, since nothing names it and no check needs it: %s.", files)
	}
}

// mostTrials bounds the runs of the checks that tell one needed file from the rest.
const mostTrials = 6

// A trial runs a change's checks with some files as they were at the start. The gate finds the last result in the journal.
type trial struct {
	lead   *lead.Lead
	change proof.Change
	// all is the commit with every file in it, and never are those that no trial has.
	start, all string
	never      []string
}

// errUnknown means that the checks could not be run.
var errUnknown = errors.New("the checks show nothing")

func (t trial) without(ctx context.Context, files []string) (gate.Checks, error) {
	checks, err := proof.Try(ctx, t.lead, t.change, runner.Tree{Commit: t.all, From: t.start, Paths: slices.Concat(t.never, files)})
	if refusal, _ := errors.AsType[run.Refusal](err); runner.IsStopped(err) || refusal.Status == schemas.Blocked {
		return nil, errUnknown // as when the set-up needs one of the files. What fails with them too does so again at the gate.
	}
	return checks, err
}

// needed returns those of files without which the checks do worse. Known is false if the change's own tests fail either way.
func (t trial) needed(ctx context.Context, files []string) (needed []string, known bool, err error) {
	if len(files) == 0 {
		return nil, true, nil
	}
	bare, err := t.without(ctx, files)
	if err == nil && !slices.ContainsFunc(bare, failed) {
		return nil, true, nil
	}
	if err != nil && !errors.Is(err, errUnknown) {
		return nil, false, err
	}
	best, unrun := t.without(ctx, nil)
	switch {
	case errors.Is(unrun, errUnknown), unrun == nil && slices.ContainsFunc(best, func(c gate.Check) bool { return c.Kind == gate.Green && failed(c) }):
		return nil, false, nil
	case unrun != nil:
		return nil, false, unrun
	case err == nil && !worse(bare, best):
		return nil, true, nil
	}
	spare, err := spare(files, func(files []string) (bool, error) {
		checks, err := t.without(ctx, files)
		if errors.Is(err, errUnknown) {
			return false, nil
		}
		return err == nil && !worse(checks, best), err
	})
	return without(files, spare), true, err
}

func failed(c gate.Check) bool { return c.Result != gate.Passed }

func worse(checks, best gate.Checks) bool {
	for i, c := range checks {
		if failed(c) && (!failed(best[i]) || len(c.Failing) > len(best[i].Failing)) {
			return true
		}
	}
	return false
}

// spare returns the files that can go, of some that cannot all go. It halves them, and keeps what its trials do not reach.
func spare(files []string, canGo func([]string) (bool, error)) (spared []string, _ error) {
	halves := func(files []string) [][]string {
		return list.Where([][]string{files[:len(files)/2], files[len(files)/2:]}, func([]string) bool { return len(files) > 1 })
	}
	for queue, trials := halves(files), 0; len(queue) > 0 && trials < mostTrials; queue, trials = queue[1:], trials+1 {
		can, err := canGo(slices.Concat(spared, queue[0]))
		if err != nil {
			return nil, err
		}
		if can {
			spared = append(spared, queue[0]...)
		} else {
			queue = append(queue, halves(queue[0])...)
		}
	}
	return spared, nil
}
