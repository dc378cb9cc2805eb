package ship

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"okstra/internal/lang/say"
	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/phases/internal/ledger"
	"okstra/phases/internal/publish"
	"okstra/phases/internal/questions"
	"okstra/phases/lead"
	"okstra/schemas"
)

var (
	beneathStep = run.Step[beneath]{Key: "beneath"}

	takeAlong = schemas.Choice{ID: "along", Label: "along: review those commits with the branch, and ship them too"}
	stopHere  = schemas.Choice{ID: "halt", Label: "halt: stop here, before any worker starts"}
)

// beneath is what the pull request would hold besides the work: commits of the operator's own main that are not pushed,
// or commits of the branch that were merged by a squash.
type beneath struct {
	Lines []string `json:"lines,omitempty"`
	// Last is the newest of them, and Onto names the remote's base.
	Last string `json:"last,omitempty"`
	Onto string `json:"onto,omitempty"`
	// Base is where the pull request's diff begins, and Files counts what that touches.
	Base  string `json:"base,omitempty"`
	Files int    `json:"files,omitempty"`
}

// mayPush is false for a run that is told to push nothing.
func mayPush(options map[string]string) bool {
	action := options[actionOption]
	return action != publish.ActionLocal.ID && action != publish.ActionSkip.ID && options[run.RecheckOption] == ""
}

// takeBeneath makes such commits part of the work, or ends the run. It comes first, so that one review covers just what is pushed.
func (s *shipper) takeBeneath(ctx context.Context) error {
	b, err := lead.Do(s.Lead, beneathStep, func() (beneath, error) { return s.findBeneath(ctx) })
	if err != nil || b.Last == "" {
		return err
	}
	rebase := "git rebase --autostash --onto " + text.ShellQuote(b.Onto) + " " + ledger.Short(b.Last)
	if target := s.Option(targetOption); target != "" {
		rebase += " " + text.ShellQuote(target)
	}
	remedy := say.F("To leave those commits out: %s", rebase)
	answer, err := s.Ask(ctx, schemas.Clarification{Key: "beneath", Scope: schemas.ScopeRun, Form: schemas.FormOne, Detail: say.Join(b.Lines, "\n"), Question: schemas.Question{
		Statement:   say.F("The pull request from %s would hold commits besides its own work. Ship them too?", s.Branch()),
		Recommended: stopHere.Label, Why: remedy,
	}}.Offering(stopHere, takeAlong), questions.Pause)
	if err != nil {
		return err
	}
	if !answer.Took(takeAlong) {
		return run.Refuse(schemas.Blocked, "%s\n%s", say.F("Nothing was changed."), remedy)
	}
	s.Base, s.work.Files = b.Base, b.Files
	return nil
}

// findBeneath goes by what admission has fetched.
func (s shipper) findBeneath(ctx context.Context) (b beneath, err error) {
	if s.work.Files == 0 || !mayPush(s.State().Request.Options) {
		return b, nil
	}
	remotes, err := s.repo.RemotesFor(ctx, s.Branch(), s.Trunk)
	b.Onto = remotes.Base + "/" + strings.TrimPrefix(s.Trunk, remotes.Base+"/")
	trunk, _ := s.repo.Resolve(ctx, "refs/remotes/"+b.Onto) // without it, the push says what is wrong
	if err != nil || trunk == "" || trunk == s.Base {
		return b, err
	}
	if b.Base, err = s.repo.MergeBase(ctx, trunk, s.Base); err != nil || b.Base == "" {
		return b, err
	}
	if b.Lines, err = publish.Beneath(ctx, s.Lead, s.repo, s.Base); len(b.Lines) > 0 {
		b.Last = s.Base
	} else if err == nil {
		pushed, _ := s.repo.Resolve(ctx, "refs/remotes/"+remotes.Push+"/"+s.Branch()) // it may be new there
		b.Base = s.Base
		b.Last, err = s.lastLanded(ctx, trunk, pushed)
		b.Lines = []string{say.F("Its commits up to %s are in %s already, as after a squash.", ledger.Short(b.Last), b.Onto)}
	}
	if err != nil || b.Last == "" {
		return beneath{}, err
	}
	b.Files, err = s.repo.CountChanged(ctx, b.Base, s.Head)
	return b, err
}

// mostSearched bounds the commits that are looked for in the base, the newest first.
const mostSearched = 30

// lastLanded returns the newest commit up to which trunk has the work, or "". One that has been pushed on from needs no word.
func (s shipper) lastLanded(ctx context.Context, trunk, pushed string) (string, error) {
	theirs, err := s.repo.DiffNames(ctx, s.Base, trunk)
	ours, unread := s.repo.DiffNames(ctx, s.Base, s.Head)
	isTheirs := func(file string) bool { return slices.Contains(theirs, file) }
	if err = cmp.Or(err, unread); err != nil || !slices.ContainsFunc(ours, isTheirs) {
		return "", err
	}
	log, err := s.repo.Log(ctx, s.Base, s.Tip)
	for _, c := range slices.Backward(log[max(0, len(log)-mostSearched):]) {
		// What git cannot show has not landed.
		if files, _ := s.repo.DiffNames(ctx, s.Base, c.ID); len(files) > 0 && len(list.Where(files, isTheirs)) == len(files) {
			if landed, _ := s.repo.Contains(ctx, trunk, s.Base, c.ID); landed {
				return c.ID, nil
			}
		}
		if c.ID == pushed {
			break
		}
	}
	return "", cmp.Or(err, ctx.Err())
}
