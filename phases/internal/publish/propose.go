package publish

import (
	"context"
	"path"
	"slices"
	"strings"

	"okstra/internal/forge"
	"okstra/internal/git"
	"okstra/internal/lang/say"
	"okstra/internal/store"
	"okstra/internal/text"
	"okstra/phases/internal/ledger"
	"okstra/phases/internal/route"
	"okstra/phases/lead"
	"okstra/schemas"
)

// A Proposal is the pull request that a push would open or update.
type Proposal struct {
	// Open is the one that the branch has already, if any.
	Open *forge.PR
	Base string
	probe
	draft
}

// A probe is what merging the commit into a base would come to.
type probe struct {
	// At is the base's commit on the remote.
	At        string   `json:"at"`
	Conflicts []string `json:"conflicts,omitempty"`
	// Unseen says, a line each, what the push would hold that was not reviewed, or point at that is not published.
	Unseen []string `json:"unseen,omitempty"`
}

// Merges says whether the work merges into its base.
func (o Proposal) Merges() string {
	if len(o.Conflicts) == 0 {
		return say.F("It merges cleanly into %s (%s).", o.Base, ledger.Short(o.At))
	}
	return say.F("It conflicts with %s (%s) in: %s.", o.Base, ledger.Short(o.At), strings.Join(o.Conflicts, ", "))
}

// A forgeReply is what the forge had to say: a pull request, none, or its trouble.
type forgeReply struct {
	PR      *forge.PR `json:"pr,omitempty"`
	Trouble string    `json:"trouble,omitempty"`
}

// Propose looks at the remote and drafts the pull request. It publishes nothing. Pick chooses the base where --base does not.
func (p *Publisher) Propose(ctx context.Context, pick func(context.Context, *Publisher) (string, error)) (o Proposal, err error) {
	if p.Remote == "" {
		return o, errNoRemote()
	}
	open, err := lead.Do(p.lead, own(p, openPRStep), func() (forgeReply, error) { return p.findPR(ctx), ctx.Err() })
	if err != nil {
		return o, err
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
		return found, Stopf(schemas.Done, "Branch %s of %s already has this work, so there is nothing to hand off.", base, p.baseRemote)
	}
	if found.Conflicts, err = p.repo.Conflicts(ctx, found.At, p.Commit); err != nil {
		return found, Stopf(route.Handoff, "The work cannot be merged into %s, so nothing was pushed: %v", base, err)
	}
	found.Unseen, err = p.unseen(ctx)
	return found, err
}

// mostUnseen bounds the commits that are named one by one.
const mostUnseen = 20

func (p *Publisher) unseen(ctx context.Context) ([]string, error) {
	commits, err := p.repo.Unpublished(ctx, p.Base)
	if err != nil {
		return nil, err
	}
	commits = slices.DeleteFunc(commits, func(c git.Commit) bool { return c.Merge || slices.Contains(p.Reviewed, c.ID) })
	var lines []string
	for _, c := range commits[:min(len(commits), mostUnseen)] {
		lines = append(lines, say.F("Commit %s (%s) is unpushed, lies beneath the work, and was not reviewed.", ledger.Short(c.ID), p.lead.Redact(text.Line(c.Subject))))
	}
	if more := len(commits) - mostUnseen; more > 0 {
		lines = append(lines, say.F("So are %d more.", more))
	}
	links, err := p.repo.DanglingLinks(ctx, p.Base, p.Commit)
	for _, link := range links {
		lines = append(lines, say.F("Submodule %s points at %s, which its own remote is not seen to have: nobody else could check the branch out.", link.Path, ledger.Short(link.Commit)))
	}
	return lines, err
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
	return p.reply(forge.FindPR(ctx, p.repo.Dir, p.head(ctx)))
}

func (p *Publisher) reply(pr *forge.PR, err error) forgeReply {
	if err != nil {
		return forgeReply{Trouble: p.lead.Redact(err.Error())}
	}
	return forgeReply{PR: pr}
}

// protected are never published, and neither is a remote's default branch.
var protected = []string{"main", "master", "prod", "preprod", "staging", "dev"}

// Protected reports whether a branch has one of the names that shared branches usually have.
func Protected(branch string) bool { return slices.Contains(protected, branch) }

// name returns the name that the branch ships under: that of --branch, or of the config's pattern, or its own.
// A branch that the operator made or has renamed keeps its name.
func (p *Publisher) name(ctx context.Context, current string) (string, error) {
	s := p.lead.State()
	name, ours := p.lead.Option("branch"), strings.HasPrefix(current, p.lead.Store.BranchPrefix(s.Task))
	if name != "" && p.OneOfSeveral {
		name += "-" + p.Part
	} else if pattern := p.lead.Config.Branch; name == "" && pattern != "" && ours {
		name = fromPattern(pattern, s.Task, issueOf(s.Brief).number, p.Part)
	}
	if name == "" || name == current {
		return current, nil
	}
	if err := p.repo.CheckBranchName(ctx, name); err != nil {
		return "", Stopf(route.Handoff, "%v.", err)
	}
	switch _, err := p.repo.Resolve(ctx, "refs/heads/"+name); {
	case !ours:
		return "", Stopf(route.Handoff, "Branch %s is yours, so okstra does not rename it. To ship it as %s: git branch -m %[1]s %[2]s", current, name)
	case Protected(name):
		return "", Stopf(route.Handoff, "okstra does not push to %s. Name another branch with --branch.", name)
	case err == nil:
		return "", Stopf(route.Handoff, "There is a branch %s already. Name another with --branch.", name)
	default:
		return name, nil
	}
}

// fromPattern fills in a pattern such as fix/{issue}-{id}. With no issue, the sign after {issue} goes too.
func fromPattern(pattern, task, issue, part string) string {
	words := []string{"{group}", store.Group(task), "{id}", path.Base(task)}
	if issue == "" {
		words = append(words, "{issue}-", "", "{issue}_", "", "{issue}/", "", "-{issue}", "")
	}
	name := strings.NewReplacer(append(words, "{issue}", issue)...).Replace(pattern)
	if part != "" {
		name += "-" + part
	}
	return name
}
