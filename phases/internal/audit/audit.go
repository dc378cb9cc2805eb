// Package audit holds each batch to its contract: no forbidden command ran, and the guarded tree is as it was.
package audit

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"okstra/internal/code/shell"
	"okstra/internal/lang/say"
	"okstra/internal/run"
	"okstra/internal/store/recorder"
	"okstra/internal/sys/disk"
	"okstra/internal/text"
	"okstra/internal/workspace"
)

// Step is taken once for each batch.
var Step = run.Step[bool]{Key: "audit"}

// GuardStep records the tree that a run guards.
var GuardStep = run.Step[workspace.Tree]{Key: "guard"}

// A Guard audits the batches of one run.
type Guard struct {
	// Tree is where read-only workers run. It is set between batches, and empty while there is none.
	Tree workspace.Tree

	journal *recorder.Recorder
	// mu keeps a critic's audit apart from that of the round beside it.
	mu sync.Mutex
	// outlines holds the operator's repository as it was before each batch that has a writer.
	outlines map[string]workspace.Outline
}

// New returns a guard with no tree.
func New(journal *recorder.Recorder) *Guard {
	return &Guard{journal: journal, outlines: map[string]workspace.Outline{}}
}

// After audits the closed batch with key. Written says that one of its workers was meant to change the guarded tree.
func (g *Guard) After(ctx context.Context, key string, written bool) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	_, err := recorder.Take(g.journal, Step.For(key), func() (bool, error) {
		batch, _ := g.journal.State().Batch(key)
		if err := errors.Join(g.auditCommands(key), g.auditOperators(ctx, batch)); err != nil || written {
			return true, err
		}
		return true, g.auditTree(ctx, batch)
	})
	return err
}

func (g *Guard) auditCommands(batch string) error {
	for _, d := range g.journal.State().Dispatches {
		for _, command := range d.Commands {
			if deed := shell.Forbidden(command); deed != "" && d.Batch == batch {
				reason := say.F("%s ran a command that %s: %s", d.Worker, deed, text.Head(command, 200))
				if err := g.journal.Violate(reason); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (g *Guard) auditTree(ctx context.Context, batch run.Batch) error {
	if g.Tree.Dir == "" || len(batch.Workers) == 0 {
		return nil
	}
	changes, err := g.Tree.Audit(ctx)
	switch {
	case (err != nil || changes.Destroyed) && g.journal.Store.TreesDeleted():
		return fmt.Errorf("okstra's state folder was deleted during the %s step, and the workers' tree with it", batch.Step)
	case err != nil && ctx.Err() == nil && !g.Tree.Comparable(ctx):
		return errors.New("the commit that the workers read has gone from the repository, as after a reset and `git gc`; have the code that they should read checked out")
	case err != nil:
	case changes.Destroyed:
		return g.journal.Violate(say.F("%s deleted its tree, or the tree's .git. The next run makes it again.", suspects(g.journal.State(), batch)))
	case len(changes.Changed) > 0 || changes.HeadMoved:
		err = g.violateTree(batch, changes)
	case len(changes.Strays) > 0:
		err = g.journal.Notice("Stray files were removed after the %s step: %s.", batch.Step, some(changes.Strays))
	default:
		return nil
	}
	if err != nil {
		return err
	}
	return g.Tree.Restore(ctx)
}

func (g *Guard) violateTree(batch run.Batch, changes workspace.Changes) error {
	path := g.journal.Dir().Path("violation-" + batch.Key + ".diff")
	if err := disk.Write(path, []byte(g.journal.Redact(changes.Diff))); err != nil {
		return err
	}
	if changes.HeadMoved {
		changes.Changed = slices.Insert(changes.Changed, 0, "HEAD")
	}
	return g.journal.Violate(say.F("%s changed %s. The tree was restored, and the diff is in %s.", suspects(g.journal.State(), batch), some(changes.Changed), g.journal.Store.Rel(path)))
}

// suspects names all who had the tree during a batch, which includes a critic beside it.
func suspects(s run.State, batch run.Batch) string {
	names := slices.Clone(batch.Workers)
	began := s.Attempts(batch.Key, names[0])[0].Started
	for _, d := range s.Dispatches {
		if (d.Running() || d.Ended.After(began)) && !slices.Contains(names, d.Worker) {
			names = append(names, d.Worker)
		}
	}
	return say.F("A read-only worker of the %s step (one of %s)", batch.Step, strings.Join(names, ", "))
}

// some lists the first few of names.
func some(names []string) string {
	const few = 8
	if len(names) > few {
		return say.F("%s and %d more", strings.Join(names[:few], ", "), len(names)-few)
	}
	return strings.Join(names, ", ")
}

// BeforeWriter notes the operator's repository as it is before the first writer of the batch with key starts.
func (g *Guard) BeforeWriter(ctx context.Context, key string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if _, noted := g.outlines[key]; !noted {
		if outline, err := g.journal.Store.Workspace().Outline(ctx); err == nil { // a project that is no repository has none
			g.outlines[key] = outline
		}
	}
}

// auditOperators reports what changed in the operator's repository while writers ran. The operator may have been
// working there, so nothing is undone and nobody is blamed.
func (g *Guard) auditOperators(ctx context.Context, batch run.Batch) error {
	before, noted := g.outlines[batch.Key]
	if !noted {
		return nil
	}
	now, err := g.journal.Store.Workspace().Outline(ctx)
	if err != nil {
		return g.journal.Notice("Your repository could not be compared with how it was before the %s step: %v.", batch.Step, err)
	}
	if changes := now.Since(before); changes != nil {
		return g.journal.Notice("Your own repository changed during the %s step: %s. Nothing was undone. If that was not you, read the workers' logs.", batch.Step, some(changes))
	}
	return nil
}
