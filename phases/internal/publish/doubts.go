package publish

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"okstra/internal/git"
	"okstra/internal/lang/say"
	"okstra/internal/list"
	"okstra/internal/text"
	"okstra/phases/internal/commits"
	"okstra/phases/internal/ledger"
	"okstra/phases/internal/questions"
	"okstra/phases/internal/route"
	"okstra/phases/lead"
	"okstra/schemas"
)

// askDoubts reports whether works may be pushed. It asks once about all that no flag may wave through.
func (p *Publisher) askDoubts(ctx context.Context, works ...Ready) (bool, error) {
	var doubts, unseen, branches []string
	question := schemas.Question{Recommended: textCancel.Label}
	for _, w := range works {
		if w.cleared || w.pushBegun() {
			continue
		}
		doubts, unseen, branches = list.Add(doubts, w.doubts()...), list.Add(unseen, w.Proposal.Unseen...), append(branches, w.Branch)
		w.cleared = true // a no ends the run
	}
	switch {
	case len(doubts) == 0:
		return true, nil
	case len(unseen) > 0:
		question.Why = say.F("Push those commits yourself first, or rebase the branch onto the remote's %s and verify again.", works[0].Proposal.Base)
	default:
		question.Why = say.F("To have it mended instead, cancel, and then: okstra revise %s 'what should change'", p.lead.State().Task)
	}
	question.Statement = say.F("okstra does not push %s unasked, for the reasons below. Push all the same?", strings.Join(branches, ", "))
	answer, err := p.lead.Ask(ctx, schemas.Clarification{
		Key: "unseen/" + p.Commit, Scope: schemas.ScopeRun, Form: schemas.FormOne, Detail: say.Join(doubts, "\n"), Question: question,
	}.Offering(textCancel, unseenInclude), questions.Pause)
	if err != nil || !answer.Took(unseenInclude) || len(unseen) == 0 {
		return err == nil && answer.Took(unseenInclude), err
	}
	return true, p.lead.Notice("You had this pushed although nobody reviewed it: %s", say.Join(unseen, " "))
}

// doubts says, a line each, why the push needs the operator's own word.
func (r Ready) doubts() []string {
	o := r.Proposal
	lines := slices.Clone(o.Unseen)
	if len(o.Forced) > 0 {
		lines = append(lines, say.F("It would publish files that git ignores: %s.", commits.Listed(o.Forced)))
	}
	if r.told {
		return lines
	}
	if into, files := o.conflicts(); len(files) > 0 && !r.Unasked { // a follower has that settled next
		lines = append(lines, say.F("Branch %s conflicts with %s in %s, so what would land is not tested.", r.Branch, into, commits.Listed(files)))
	}
	return append(lines, commits.ScratchNote(o.Scratch)...)
}

// mostUnseen bounds the commits that are named one by one.
const mostUnseen = 20

// Beneath says, a line each, which commits up to base are on no remote, and are not among those that were reviewed.
func Beneath(ctx context.Context, l *lead.Lead, repo git.Repo, base string, reviewed ...string) (lines []string, _ error) {
	beneath, err := repo.Unpublished(ctx, base)
	beneath = slices.DeleteFunc(beneath, func(c git.Commit) bool { return c.Merge || slices.Contains(reviewed, c.ID) })
	for _, c := range beneath[:min(len(beneath), mostUnseen)] {
		lines = append(lines, say.F("Commit %s (%s) is unpushed, lies beneath the work, and was not reviewed.", ledger.Short(c.ID), l.Redact(text.Line(c.Subject))))
	}
	if more := len(beneath) - mostUnseen; more > 0 {
		lines = append(lines, say.F("So are %d more.", more))
	}
	return lines, err
}

func (p *Publisher) unseen(ctx context.Context) ([]string, error) {
	lines, err := Beneath(ctx, p.lead, p.repo, p.Base, p.Reviewed...)
	if err != nil {
		return nil, err
	}
	links, err := p.repo.DanglingLinks(ctx, p.Base, p.Commit)
	for _, link := range links {
		lines = append(lines, say.F("Submodule %s points at %s, which its own remote is not seen to have: nobody else could check the branch out.", link.Path, ledger.Short(link.Commit)))
	}
	return lines, err
}

// published lists the files that the remote's branch has already, or for a new one the base.
func (p *Publisher) published(ctx context.Context) (map[string]string, error) {
	pushed, _ := p.repo.Resolve(ctx, "refs/remotes/"+p.Remote+"/"+p.Branch)
	return p.repo.Listing(ctx, cmp.Or(pushed, p.Base))
}

// scratch lists the new code that the push would publish though nothing names it, whichever of the task's runs committed it.
func (p *Publisher) scratch(ctx context.Context) ([]string, error) {
	suspects, err := commits.Scratch(append(slices.Clone(p.lead.History), p.lead.State()))
	if suspects = append(suspects, p.Scratch...); err != nil || len(suspects) == 0 {
		return nil, err
	}
	changed, err := p.repo.DiffNames(ctx, p.Base, p.Commit)
	held, unlisted := p.repo.Listing(ctx, p.Commit)
	published, unread := p.published(ctx)
	return list.Where(changed, func(name string) bool {
		return slices.Contains(suspects, name) && held[name] != "" && published[name] == ""
	}), cmp.Or(err, unlisted, unread)
}

// forced lists the ignored files that workers' commits would publish. Those beside one that the project has are its habit,
// and those under a changed .gitignore are the change's own business.
func (p *Publisher) forced(ctx context.Context) ([]string, error) {
	if s := p.lead.State(); s.Type != route.Fix && !strings.HasPrefix(p.Work.Branch, p.lead.Store.BranchPrefix(s.Task)) {
		return nil, nil
	}
	ignored, err := p.repo.IgnoredIn(ctx, p.Commit)
	if err != nil || len(ignored) == 0 {
		return nil, err
	}
	changed, err := p.repo.DiffNames(ctx, p.Base, p.Commit)
	published, unread := p.published(ctx)
	return slices.DeleteFunc(slices.Clone(ignored), func(name string) bool {
		return !slices.Contains(changed, name) ||
			commits.IsHabit(name, ignored, func(other string) bool { return published[other] != "" }) ||
			slices.ContainsFunc(changed, func(rules string) bool {
				return path.Base(rules) == ".gitignore" && strings.HasPrefix(name, strings.TrimSuffix(rules, ".gitignore"))
			})
	}), cmp.Or(err, unread)
}
