package publish

import (
	"context"

	"okstra/internal/forge"
	"okstra/internal/run"
	"okstra/phases/internal/route"
	"okstra/phases/lead"
)

// A Target is a branch that pull requests go into, and its commit.
type Target struct {
	Branch string `json:"branch"`
	Commit string `json:"commit"`
}

var (
	bottomStep      = run.Step[Target]{Key: "stack/base"}
	stackIntentStep = run.Step[[]string]{Key: "stack/intent"}
	linkIntentStep  = run.Step[string]{Key: "link/intent"}
	linkStep        = run.Step[forgeReply]{Key: "link"}
)

// StackSteps lists the steps that several pull requests of one run take besides [Steps].
func StackSteps() []run.AnyStep {
	return []run.AnyStep{bottomStep, stackIntentStep, linkIntentStep, linkStep}
}

// Bottom returns the branch that a stack goes into in the end, as --base or the operator names it.
func (p *Publisher) Bottom(ctx context.Context) (Target, error) {
	if p.Remote == "" {
		return Target{}, errNoRemote()
	}
	return lead.Do(p.lead, bottomStep, func() (t Target, err error) {
		if t.Branch = p.baseFlag(); t.Branch == "" {
			if t.Branch, err = AskBase(ctx, p); err != nil {
				return t, err
			}
		}
		t.Commit, err = p.fetch(ctx, t.Branch)
		return t, err
	})
}

func (p *Publisher) fetch(ctx context.Context, base string) (at string, err error) {
	err = Patiently(ctx, p.lead, func() error {
		at, err = p.repo.Fetch(ctx, p.baseRemote, base)
		return err
	})
	if err != nil {
		return "", Stopf(route.Handoff, "Branch %s of %s could not be fetched, so nothing was pushed: %v", base, p.baseRemote, err)
	}
	return at, nil
}

// CanStack reports whether a pull request can go into a branch that was pushed as p's is. One on a fork cannot be a base.
func (p *Publisher) CanStack() bool { return p.Remote == p.baseRemote }

// Published returns a branch as the remote has it now, or nothing if a pull request cannot go into it.
func (p *Publisher) Published(ctx context.Context, branch string) Target {
	if !p.CanStack() {
		return Target{}
	}
	at, err := p.repo.Fetch(ctx, p.baseRemote, branch)
	if err != nil { // it was deleted when it was merged
		return Target{}
	}
	return Target{branch, at}
}

// A Ready is a pull request whose text the operator has accepted.
type Ready struct {
	*Publisher
	Proposal Proposal
	Words    string
}

// BeginStack asks once about all that is in doubt in a stack, and records that its pushes begin. It reports whether they may.
func (p *Publisher) BeginStack(ctx context.Context, stack []Ready) (bool, error) {
	var branches []string
	var works []*Publisher
	for _, r := range stack {
		if err := r.refuseSecrets(ctx); err != nil {
			return false, err
		}
		branches, works = append(branches, r.Branch), append(works, r.Publisher)
	}
	if agreed, err := p.askDoubts(ctx, stack...); err != nil || !agreed {
		return false, err
	}
	if agreed, err := p.askSwayed(ctx, works...); err != nil || !agreed {
		return false, err
	}
	_, err := lead.Do(p.lead, stackIntentStep, func() ([]string, error) { return branches, nil })
	return true, err
}

// Link has the pull request at address carry what edit makes of its body. It reads the body as it is
// now, so that what anyone has written there stays, and a resumed run finds nothing left to change.
func (p *Publisher) Link(ctx context.Context, name, address string, edit func(body string) string) error {
	if _, err := lead.Do(p.lead, linkIntentStep.For(name), func() (string, error) { return address, nil }); err != nil {
		return err
	}
	reply, err := lead.Do(p.lead, linkStep.For(name), func() (forgeReply, error) {
		body, err := forge.PRBody(ctx, p.repo.Dir, address)
		if linked := edit(body); err == nil && linked != body {
			err = p.poster().SetPRBody(ctx, address, linked)
		}
		return p.reply(nil, err), ctx.Err()
	})
	if err != nil || reply.Trouble == "" {
		return err
	}
	return p.lead.Notice("%s did not get the links to its neighbours: %s.", address, reply.Trouble)
}
