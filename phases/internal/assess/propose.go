package assess

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"okstra/internal/config"
	"okstra/internal/lang/say"
	"okstra/internal/run"
	"okstra/internal/toolchain"
	"okstra/phases/internal/questions"
	"okstra/phases/lead"
	"okstra/schemas"
)

const proposalKey = "proposal"

var proposalStep = run.Step[bool]{Key: proposalKey}

var (
	useProposal     = schemas.Choice{ID: "yes", Label: "yes: run these, and save them in .okstra/config.yaml"}
	declineProposal = schemas.Choice{ID: "no", Label: "no: go on without them"}
)

// propose offers the setup and qa commands that suit the project. A run that nobody attends goes on without them.
func propose(ctx context.Context, l *lead.Lead) (accepted bool, err error) {
	root := l.Store.Root()
	p := toolchain.Recognise(ctx, root)
	// A proposal that was saved just before a crash is still this run's to adopt.
	if c, _ := l.State().Asked(proposalKey); !c.Took(useProposal) {
		if p, err = p.Undeclined(root).Unset(root); err != nil || p.Empty() || slices.ContainsFunc(l.History, declined) {
			return false, err
		}
	}
	why := "Without them a checkout may lack its dependencies, and the project's own tests are not run."
	if len(p.QA) == 0 {
		why = "Without them a checkout may lack its dependencies. If your checks need none, answer no, or set worktree.setup to \"\" to stop this question."
	}
	answer, err := l.Ask(ctx, schemas.Clarification{
		Key: proposalKey, Form: schemas.FormOne, Detail: say.Join(p.Lines(), "\n"),
		Question: schemas.Question{
			Statement:   say.F("This looks like a %s project. Should okstra prepare and check each fresh checkout with these commands?", strings.Join(p.Kinds, " and ")),
			Recommended: useProposal.Label, Why: why,
		},
	}.Offering(useProposal, declineProposal), questions.Withdraw)
	switch {
	case err != nil:
		return false, err
	case answer.Status != schemas.Answered:
		return false, l.Notice("These commands suit the project, and were not run; `okstra init` saves them: %s.", strings.Join(p.Lines(), "; "))
	case answer.Took(declineProposal):
		return false, config.Decline(root, p)
	case !answer.Took(useProposal):
		return false, nil
	}
	if err := config.Accept(root, p); err != nil {
		return false, err
	}
	cfg := l.Config
	if cfg.Worktree.Setup = cmp.Or(cfg.Worktree.Setup, p.Setup); len(cfg.QA) == 0 {
		cfg.QA = p.QA
	}
	return true, l.Adopt(cfg)
}

func declined(s run.State) bool {
	c, _ := s.Asked(proposalKey)
	return c.Took(declineProposal)
}
