package publish

import (
	"cmp"
	"context"
	"strings"

	"okstra/internal/forge"
	"okstra/internal/git"
	"okstra/internal/lang/say"
	"okstra/phases/internal/ledger"
	"okstra/phases/internal/route"
	"okstra/phases/lead"
)

// A Proposal is the pull request that a push would open or update.
type Proposal struct {
	// Open is the one that the branch has already, if any.
	Open *forge.PR
	Base string
	// noForge says why none can be opened, if that is known.
	noForge string
	probe
	draft
	landing landing
}

// A probe is what merging the commit into a base would come to.
type probe struct {
	// At is the base's commit on the remote.
	At        string   `json:"at"`
	Conflicts []string `json:"conflicts,omitempty"`
	// Unseen says, a line each, what the push would hold that was not reviewed, or point at that is not published.
	Unseen []string `json:"unseen,omitempty"`
	// Forced are the files that it would add though git ignores them, and Scratch those that look like scratch work.
	Forced  []string `json:"forced,omitempty"`
	Scratch []string `json:"scratch,omitempty"`
}

// conflicts returns the files that keep the work from its base, or from where its stack lands, and that branch.
func (o Proposal) conflicts() (into string, files []string) {
	if len(o.Conflicts) > 0 {
		return o.Base, o.Conflicts
	}
	return o.landing.into.Branch, o.landing.Conflicts
}

// Merges says whether the work merges into its base, and what was run on that merge.
func (o Proposal) Merges() string {
	merges := say.F("It merges cleanly into %s (%s).", o.Base, ledger.Short(o.At))
	if len(o.Conflicts) > 0 {
		merges = say.F("It conflicts with %s (%s) in: %s.", o.Base, ledger.Short(o.At), strings.Join(o.Conflicts, ", "))
	}
	if tested := o.landing.tested(); tested != "" {
		return say.F("%s %s", merges, tested)
	}
	return merges
}

// A forgeReply is what the forge had to say: a pull request, none, or its trouble.
type forgeReply struct {
	PR      *forge.PR `json:"pr,omitempty"`
	Trouble string    `json:"trouble,omitempty"`
	// Lasting marks trouble that trying again does not get past.
	Lasting bool `json:"lasting,omitempty"`
}

// Propose looks at the remote, tests what would land, and drafts the pull request. It publishes nothing. Pick chooses the base where --base does not.
func (p *Publisher) Propose(ctx context.Context, pick func(context.Context, *Publisher) (string, error)) (o Proposal, err error) {
	if p.Remote == "" {
		return o, errNoRemote()
	}
	open, err := lead.Do(p.lead, own(p, openPRStep), func() (forgeReply, error) { return p.findPR(ctx), ctx.Err() })
	if err != nil {
		return o, err
	}
	if open.Lasting {
		o.noForge = open.Trouble
	}
	o.Base, err = lead.Do(p.lead, own(p, baseStep).For(p.Commit), func() (string, error) {
		switch flag := p.baseFlag(); {
		case open.PR != nil:
			return open.PR.Base, nil
		case p.Onto.Branch != "":
			return p.Onto.Branch, nil
		case flag != "":
			return flag, nil
		default:
			return pick(ctx, p)
		}
	})
	if o.Open = open.PR; err != nil {
		return o, err
	}
	if o.probe, err = lead.Do(p.lead, own(p, probeStep).For(p.Commit), func() (probe, error) { return p.probe(ctx, o.Base) }); err != nil {
		return o, err
	}
	if o.landing, err = p.tryMerge(ctx, cmp.Or(p.LandsOn, Target{o.Base, o.At})); err != nil {
		return o, err
	}
	o.draft, err = lead.Do(p.lead, own(p, draftStep).For(p.Commit), func() (draft, error) { return p.draft(ctx, Target{o.Base, o.At}) })
	return o, err
}

func errNoRemote() error {
	return Stopf(route.Handoff, "The repository has no remote to push to. Add one with `git remote add origin URL`.")
}

func (p *Publisher) baseFlag() string {
	return strings.TrimPrefix(p.lead.Option("base"), p.baseRemote+"/")
}

func (p *Publisher) probe(ctx context.Context, base string) (found probe, err error) {
	if base == p.Branch && p.baseRemote == p.Remote {
		return found, Stopf(route.Handoff, "A pull request cannot go from %s into itself. Pick another base.", base)
	}
	if found.At = p.Onto.Commit; base != p.Onto.Branch || found.At == "" {
		if found.At, err = p.fetch(ctx, base); err != nil {
			return found, err
		}
	}
	if p.Branch == p.remoteDefault(ctx, p.Remote) {
		return found, Stopf(route.FinalVerification, "%s is the default branch of %s, which okstra does not push to. "+
			"Put the work on a branch of its own (git switch -c NAME), and verify that.", p.Branch, p.Remote)
	}
	if landed, err := p.repo.Contains(ctx, found.At, p.Base, p.Commit); err != nil {
		return found, err
	} else if landed {
		return found, p.errLanded(base)
	}
	if found.Conflicts, err = p.repo.Conflicts(ctx, found.At, p.Commit); err != nil {
		return found, errUnmergeable(base, err)
	}
	if found.Unseen, err = p.unseen(ctx); err != nil {
		return found, err
	}
	if found.Forced, err = p.forced(ctx); err == nil {
		found.Scratch, err = p.scratch(ctx)
	}
	return found, err
}

// Head is a branch as the forge must be told it, which for a fork is with its owner.
func Head(ctx context.Context, repo git.Repo, remotes git.Remotes, branch string) string {
	if fork, known := forge.RepositoryOf(ctx, repo.Dir, remotes.Push); known && remotes.Push != remotes.Base {
		return fork.Owner + ":" + branch
	}
	return branch
}

func (p *Publisher) head(ctx context.Context) string {
	return Head(ctx, p.repo, git.Remotes{Push: p.Remote, Base: p.baseRemote}, p.Branch)
}

func (p *Publisher) findPR(ctx context.Context) forgeReply {
	var pr *forge.PR
	err := Patiently(ctx, p.lead, func() (err error) {
		pr, err = forge.FindPR(ctx, p.repo.Dir, p.head(ctx))
		return err
	})
	return p.reply(pr, err)
}

func (p *Publisher) reply(pr *forge.PR, err error) forgeReply {
	if err != nil {
		return forgeReply{Trouble: p.lead.Redact(err.Error()), Lasting: !forge.MayPass(err)}
	}
	return forgeReply{PR: pr}
}
