package lead

import (
	"context"
	"strings"

	"okstra/internal/config"
	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/phases/internal/frozen"
	"okstra/phases/internal/questions"
	"okstra/phases/internal/supervisor"
	"okstra/schemas"
)

// NewCommands are the config's qa and set-up, where they are no longer those that a resumed run began with.
type NewCommands struct {
	Config config.Config
	// Steps are those whose results rest on the commands.
	Steps []run.AnyStep
}

// offerCommands lets the operator choose between the old commands and the new. What workers have made is kept, and checked again.
func offerCommands(ctx context.Context, l *Lead) error {
	if l.NewCommands == nil {
		return nil
	}
	cfg := l.NewCommands.Config
	lines := func(c config.Config) string {
		return l.Redact(strings.Join(config.Proposal{Setup: c.Worktree.Setup, QA: c.QA}.Lines(), "\n"))
	}
	key := "commands/" + text.Digest(lines(l.Config)+"\x00"+lines(cfg))
	if _, asked := l.State().Asked(key); l.supervisor.Woken && !asked { // the run never stopped
		return nil
	}
	answer, err := l.Ask(ctx, schemas.Clarification{
		Key: key, Form: schemas.FormOne, Detail: lines(cfg),
		Question: schemas.Question{
			Statement:   "The config's qa or worktree.setup has changed since this run began. Should it run the new commands from here on?",
			Recommended: supervisor.Allow.Label, Why: "The workers' changes are kept, and checked again. Otherwise the run keeps the commands that it began with.",
		},
	}.Offering(supervisor.Allow, supervisor.Decline), questions.Pause)
	if err != nil || !answer.Took(supervisor.Allow) {
		return err
	}
	l.Config.QA, l.Config.Worktree.Setup = cfg.QA, cfg.Worktree.Setup
	event := frozen.Commands(cfg)
	event.Dropped = l.State().KeysOf(l.NewCommands.Steps)
	return l.journal.Record(event)
}
