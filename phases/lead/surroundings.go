package lead

import (
	"slices"
	"strings"

	"okstra/internal/config"
	"okstra/internal/run"
	"okstra/internal/sys/sandbox"
	"okstra/prompts"
)

// surroundings tells a worker what its commands will find. One that plans cannot try them, so it is told the most.
func (l *Lead) surroundings(writes bool) []prompts.Attachment {
	if slices.Contains(l.taskType.Phases, run.PhasePlanVote) {
		offline := l.Runner.Kind() != sandbox.None && !l.Config.Sandbox.Online()
		return append(aboutServices(l.Config.Services), aboutCommands(l.Config, offline)...)
	}
	if writes {
		return aboutServices(l.Config.Services)
	}
	return nil
}

func aboutCommands(cfg config.Config, offline bool) []prompts.Attachment {
	var lines []string
	if setup := cfg.Worktree.Setup; setup != "" {
		lines = append(lines, "Unlike your copy, the checkouts for a plan's commands have the packages that this installs, and no others, so plan no install: `"+setup+"`")
	}
	if offline {
		lines = append(lines, "A plan's commands have no network, and so can download nothing.")
	}
	for _, c := range cfg.QA {
		lines = append(lines, "okstra runs this on every stage, so the plan need not: `"+c.Command+"`")
	}
	if lines == nil {
		return nil
	}
	return []prompts.Attachment{{Title: "What commands find", Text: strings.Join(lines, "\n")}}
}

func aboutServices(all config.Services) []prompts.Attachment {
	if len(all) == 0 {
		return nil
	}
	lines := []string{"Each check, and each worker that writes, gets these running for it alone, newly started. Start none yourself, and fix no port in code:\n" +
		"they are on 127.0.0.1, at $OKSTRA_PORT_<SERVICE> and in the variables below. No command finds data that another has stored."}
	for _, s := range all {
		words := []string{"- " + s.Name + " (" + strings.Join(s.Provides, ", ") + ")"}
		for _, entry := range s.Env {
			name, _, _ := strings.Cut(entry, "=")
			words = append(words, "$"+name)
		}
		line := strings.Join(words, " ")
		if s.Prepare != "" {
			line += "; before each check okstra runs `" + s.Prepare + "`, which a worker runs itself"
		}
		lines = append(lines, line)
	}
	return []prompts.Attachment{{Title: "Services", Text: strings.Join(lines, "\n")}}
}
