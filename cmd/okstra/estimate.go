package main

import (
	"fmt"

	"okstra/internal/report"
	"okstra/internal/run"
)

// printEstimate says how much a run would have its workers read, and what that alone would cost.
func (a *app) printEstimate(preview run.Preview) {
	if preview.Least == nil {
		return
	}
	const row = "  %-16s %12s %7s %8s %7s %7s %7s\n"
	fmt.Fprintf(a.stdout, "Tokens in each first prompt, about:\n"+row, "", "instructions", "brief", "earlier", "diff", "memory", "all")
	for _, e := range preview.Prompts {
		fmt.Fprintf(a.stdout, row, e.Worker, report.Tokens(e.Instructions), report.Tokens(e.Brief), report.Tokens(e.Earlier),
			report.Tokens(e.Diff), report.Tokens(e.Memory), report.Tokens(e.Tokens()))
	}
	cost := report.Cost(*preview.Least)
	if preview.Least.Cost == nil {
		cost += " (the config has no `prices` for them)"
	}
	fmt.Fprintf(a.stdout, "Least cost: %s. Votes, answers and the files that workers read come on top.\n", cost)
}
