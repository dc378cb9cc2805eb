package frozen

import (
	"fmt"
	"slices"

	"okstra/internal/config"
	"okstra/internal/run"
	"okstra/internal/secret"
)

// Commands returns the event that pins the config's qa and setup. A secret that one spells out is not stored.
func Commands(cfg config.Config) run.CommandsFrozen {
	redactor := secret.OfEnv()
	freeze := func(name, command string) run.FrozenCommand {
		stored := redactor.Redact(command)
		return run.FrozenCommand{Name: name, Command: stored, Redacted: stored != command}
	}
	event := run.CommandsFrozen{Setup: freeze("", cfg.Worktree.Setup)}
	for _, check := range cfg.QA {
		event.QA = append(event.QA, freeze(check.Name, check.Command))
	}
	return event
}

// Config returns cfg with the commands that a run froze in place of its own, and whether those differ.
func Config(cfg config.Config, commands run.CommandsFrozen) (_ config.Config, differ bool, err error) {
	redactor := secret.OfEnv()
	current := []string{cfg.Worktree.Setup}
	for _, check := range cfg.QA {
		current = append(current, check.Command)
	}
	var thawed []string
	for _, c := range slices.Concat([]run.FrozenCommand{commands.Setup}, commands.QA) {
		if c.Redacted {
			i := slices.IndexFunc(current, func(command string) bool { return redactor.Redact(command) == c.Command })
			if i < 0 {
				return cfg, true, fmt.Errorf("the run began with `%s`, whose secret is not stored, and the config no longer has that command; put it back, or start a new run", c.Command)
			}
			c.Command = current[i]
		}
		thawed = append(thawed, c.Command)
	}
	cfg.Worktree.Setup, cfg.QA = thawed[0], nil
	for i, c := range commands.QA {
		cfg.QA = append(cfg.QA, config.Check{Name: c.Name, Command: thawed[i+1]})
	}
	return cfg, !slices.Equal(current, thawed), nil
}
