package proof

import (
	"context"
	"strings"

	"okstra/internal/lang/say"
	"okstra/internal/list"
	"okstra/internal/toolchain"
	"okstra/phases/internal/runner"
)

// selections returns, for each qa command that runs in all of a workspace, the part of that which the change reaches.
func (r prover) selections(ctx context.Context) map[string]toolchain.Selection {
	all := map[string]toolchain.Selection{}
	if r.Base == "" || r.Head == "" {
		return all
	}
	for _, qa := range r.Config.QA {
		if s, ok := toolchain.Affected(ctx, r.repo, r.Base, r.Head, qa.Command); ok {
			all[qa.Command] = s
		}
	}
	return all
}

// narrowed returns c as it runs for this change, on whichever tree. The evidence keeps the config's own words.
func (r prover) narrowed(c runner.Command) runner.Command {
	narrow := func(line string) string {
		if s, ok := r.selected()[line]; ok {
			return s.Line
		}
		return line
	}
	c.Line, c.After, c.Trusted = narrow(c.Line), list.Map(c.After, narrow), list.Map(c.Trusted, narrow)
	return c
}

// selectionNotes say what each narrowed command has left out.
func (r prover) selectionNotes() (notes []string) {
	for _, qa := range r.Config.QA {
		if s, ok := r.selected()[qa.Command]; ok {
			notes = append(notes, say.F("`%s` ran in %d of %d packages, those that changed or use one that did: %s", r.Redact(qa.Command), len(s.Packages), s.Of, strings.Join(s.Packages, ", ")))
		}
	}
	return notes
}
