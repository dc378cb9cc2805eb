// Package publish takes verified work out of okstra's hands: it pushes a branch and opens its pull request,
// or checks the branch out. Every question comes before any effect, so cancelling changes nothing.
package publish

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"okstra/internal/forge"
	"okstra/internal/git"
	"okstra/internal/lang/say"
	"okstra/internal/run"
	"okstra/phases/internal/assess/gate"
	"okstra/phases/internal/ledger"
	"okstra/phases/internal/route"
	"okstra/phases/internal/worktree"
	"okstra/phases/lead"
)

// Work is a verified commit, at the end of a branch of the operator's repository.
type Work struct {
	Branch string
	// Base..Commit is what was verified, and Trunk names what it is meant for.
	Base, Commit, Trunk string
	// VerifiedAt is set if the verdict is on another commit, of which Commit is [assess.OnlyRebased]. Its checks then run again.
	VerifiedAt string
	// Reviewed holds commits beneath Base that were verified too, such as those of the task's earlier stages.
	Reviewed []string
	// Part tells the work from the rest of its task in a branch's name, as "stage-2" does. It is empty for all of it.
	Part string
	// Key tells the work from the rest of its run in the journal, and is empty if there is no other. OneOfSeveral says that more is pushed with it.
	Key          string
	OneOfSeveral bool
	// Create marks a Branch that is to be put at Commit, once the operator has agreed to ship it.
	Create bool
	// Onto, if set, is what the pull request goes into. It need not be pushed yet. Advised is only recommended for that.
	Onto    Target
	Advised string
	// LandsOn, if set, is where the work lands in the end, once the pull requests beneath it have.
	LandsOn Target
	// Checks must pass, with the config's qa, on the merge into a base that has moved.
	Checks gate.Checks
	Story  Story
	// Scratch are new files of the operator's that look like scratch work. Those of workers are known from the journals.
	Scratch []string
	// Gate, if set, is passed once more before any effect, since the operator may have taken hours to answer.
	Gate func(context.Context) error
}

// A Publisher publishes one piece of work.
type Publisher struct {
	Work
	// Branch is the name under which the work ships, and Remote is where to; it is empty when there is no remote.
	Branch, Remote string
	// Shown says that the operator chose to push in a question that had all of [Publisher.Swayed].
	Shown bool
	// Unasked marks a push that the operator is not there for. A branch that they have checked out then stays where it is.
	Unasked bool

	lead *lead.Lead
	repo git.Repo
	// baseRemote has the branch that the work is to be merged into.
	baseRemote string
	// told says that the operator has answered a question which named the conflicts and the scratch work, and cleared that no doubt is left.
	told, cleared bool
}

var (
	destinationStep    = run.Step[destination]{Key: "destination"}
	checkoutIntentStep = run.Step[string]{Key: "checkout/intent"}
	openPRStep         = run.Step[forgeReply]{Key: "pr/before"}
	basesStep          = run.Step[[]string]{Key: "bases"}
	baseStep           = run.Step[string]{Key: "pr/base"}
	probeStep          = run.Step[probe]{Key: "probe", Since: 2}
	draftStep          = run.Step[draft]{Key: "draft", Since: 2}
	pushIntentStep     = run.Step[string]{Key: "push/intent"}
	pushStep           = run.Step[bool]{Key: "push"}
	prIntentStep       = run.Step[forge.NewPR]{Key: "pr/intent"}
	prStep             = run.Step[forgeReply]{Key: "pr"}
)

// Steps lists the steps of publishing, for a task type's own list. That needs those of an assessment too.
func Steps() []run.AnyStep {
	return []run.AnyStep{destinationStep, checkoutIntentStep, openPRStep, basesStep, baseStep, probeStep, mergeStep, latestStep, draftStep, pushIntentStep, pushStep, prIntentStep, prStep}
}

// own returns a step as it is keyed for p's work.
func own[T any](p *Publisher, step run.Step[T]) run.Step[T] {
	if p.Key == "" {
		return step
	}
	return step.For(p.Key)
}

// A destination is where work goes, and under which name.
type destination struct {
	git.Remotes
	Branch string `json:"branch"`
}

// New returns the publisher of work. The run's options action, base, pr-text and branch stand in for its questions.
func New(ctx context.Context, l *lead.Lead, work Work) (*Publisher, error) {
	endOrphanedPushes(l)
	p := &Publisher{Work: work, lead: l, repo: worktree.Project(l.Store)}
	to, err := lead.Do(l, own(p, destinationStep).For(work.Commit), func() (d destination, err error) {
		current := p.repo.CurrentName(ctx, work.Branch)
		if d.Branch, err = p.name(ctx, current); err != nil {
			return d, err
		}
		d.Remotes, err = p.repo.RemotesFor(ctx, current, work.Trunk)
		return d, err
	})
	p.Branch, p.Remote, p.baseRemote = to.Branch, to.Push, to.Base
	if err == nil && work.VerifiedAt != "" {
		err = p.checkRebased(ctx)
	}
	return p, err
}

// A Stop is work that cannot be published as things are, with the task type that can mend the cause.
type Stop struct {
	Mend string `json:"mend"`
	Why  string `json:"why"`
	// Landed says that the base has the work already, which is no fault. See [Publisher.Settled].
	Landed bool `json:"-"`
	// OnMerge says that the checks fail on the merge with the base, which a revision can mend.
	OnMerge bool `json:"-"`
}

func (s Stop) Error() string { return s.Why }

// Stopf returns a [Stop].
func Stopf(mend, format string, args ...any) error {
	return Stop{Mend: mend, Why: say.F(format, args...)}
}

// intend passes the gate, journals what is about to be done, and gives the branch the name that it ships under.
func (p *Publisher) intend(ctx context.Context, intent run.Step[string]) error {
	_, err := lead.Do(p.lead, own(p, intent), func() (string, error) {
		if p.Gate == nil {
			return p.Commit, nil
		}
		return p.Commit, p.Gate(ctx)
	})
	if err != nil {
		return err
	}
	current := p.repo.CurrentName(ctx, p.Work.Branch)
	if p.Create && p.Unasked {
		err := p.lead.Notice("Branch %s is checked out, so only the remote's gets this repair. To catch up: git pull --ff-only %s %[1]s", current, p.Remote)
		return cmp.Or(err, p.lead.Enter("ship"))
	}
	if p.Create {
		if err := p.create(ctx, current); err != nil {
			return Stopf(route.Handoff, "Branch %s could not be put at %s: %v", current, ledger.Short(p.Commit), err)
		}
		worktree.DropAside(ctx, p.lead.Store, p.lead.State().Task, p.Commit)
	}
	if current != p.Branch {
		if err := p.repo.RenameBranch(ctx, current, p.Branch); err != nil {
			return Stopf(route.Handoff, "Branch %s could not be named %s: %v", current, p.Branch, err)
		}
	}
	return p.lead.Enter("ship")
}

// create puts branch at the work's commit. One that is there already only moves forward, with the operator's checkout if that is on it.
func (p *Publisher) create(ctx context.Context, branch string) error {
	if tip, err := p.repo.Resolve(ctx, "refs/heads/"+branch); err == nil {
		if within, err := p.repo.IsAncestor(ctx, tip, p.Commit); err != nil || tip == p.Commit {
			return err
		} else if !within {
			return errors.New("it has got commits of its own since this run began")
		}
	}
	if holder := p.repo.HolderOf(ctx, branch); holder != "" {
		_, err := git.Repo{Dir: holder}.Merge(ctx, "", p.Commit) // git refuses if that would overwrite uncommitted or ignored files
		return err
	}
	return p.repo.MoveBranch(ctx, branch, p.Commit)
}

// CheckOut moves the branch from its worktree to the operator's checkout.
func (p *Publisher) CheckOut(ctx context.Context) (Result, error) {
	done := p.result(CheckedOut, say.F("Your checkout is on branch %s, at %s. Nothing was pushed.", p.Branch, ledger.Short(p.Commit)))
	if err := p.intend(ctx, checkoutIntentStep); err != nil {
		return done, err
	}
	if current, err := p.repo.Branch(ctx); err != nil || current == p.Branch {
		return done, err
	}
	if dirty, err := p.repo.DirtyFiles(ctx, p.lead.Config.Worktree.Copy); err != nil {
		return done, err
	} else if len(dirty) > 0 {
		return done, Stopf(route.Handoff, "Your checkout has uncommitted work (%s), so it was left as it is. Commit or stash that first.", strings.Join(dirty, ", "))
	}
	if err := worktree.Release(ctx, p.lead.Store, p.lead.State().Task, p.Branch, func() error { return p.repo.Switch(ctx, p.Branch) }); err != nil {
		return done, Stopf(route.Handoff, "Branch %s could not be checked out: %v", p.Branch, err)
	}
	return done, nil
}
