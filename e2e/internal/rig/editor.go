package rig

import "okstra/internal/text"

// EditPlan runs `okstra approve --edit` with an editor that applies a sed script.
func (p *Project) EditPlan(task, script string) Result {
	p.t.Helper()
	p.Env = append(p.Env, "EDITOR=sed -i.before -e "+text.ShellQuote(script+";"))
	return p.Okstra("approve", task, "--edit")
}
