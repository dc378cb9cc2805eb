package assess

import (
	"fmt"
	"slices"
	"strings"

	"okstra/internal/code/diff"
	"okstra/internal/lang/say"
	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/internal/toolchain/testoutput"
	"okstra/phases/internal/assess/gate"
	"okstra/phases/internal/assess/proof"
	"okstra/phases/internal/ledger"
	"okstra/prompts"
	"okstra/schemas"
)

// attachment gives what the lead ran to a worker, who may be unable to run anything.
func (a Assessment) attachment() prompts.Attachment {
	var all strings.Builder
	for _, c := range a.Evidence.Checks {
		fmt.Fprintf(&all, "## %s\n%s\n\n", c, worthReading(c))
	}
	hits := slices.DeleteFunc(slices.Clone(a.Failures), func(f gate.Failure) bool { return f.Hit == nil || f.Command != "" })
	all.WriteString(Listed(
		schemas.Block{Caption: "What okstra holds against the change, and you need not raise", Items: ledger.Lines(hits)},
		schemas.Block{Caption: "For you to weigh", Items: slices.Concat(a.Risks, a.Warnings)},
		schemas.Block{Caption: "Waived by the operator", Items: ledger.Lines(a.Waived)}))
	return prompts.Attachment{Title: "What okstra ran itself", Text: a.Ran + "\n\n" + strings.TrimSpace(all.String())}
}

// worthReading returns what a reviewer needs of a check's output. The log of tests that pass tells nothing.
func worthReading(c gate.Check) string {
	const mostTests, longest = 5, 2 << 10
	switch {
	case c.Result != gate.Passed, c.Kind == gate.Conformance:
		return c.Output
	case c.ExitCode == 0:
		return ""
	case len(c.Failing) == 0:
		return text.Tail(c.Output, longest)
	}
	// It failed as it should, and a few of its tests show for what reason.
	said := list.Map(c.Failing[:min(len(c.Failing), mostTests)], func(t testoutput.Test) string { return gate.NameOf(t.ID) + "\n" + t.Said })
	return text.Head(strings.Join(said, "\n"), longest)
}

// Marked returns a diff of the change, whose hunks say which of their lines can be undone with no new test failing.
func (a Assessment) Marked(unified string) string {
	unheld := map[string][]gate.Lines{}
	for _, lines := range a.Unheld {
		unheld[lines.File] = append(unheld[lines.File], lines)
	}
	if len(unheld) == 0 {
		return unified
	}
	return diff.Annotate(unified, func(file string, first, last int) string {
		within := list.Where(unheld[file], func(l gate.Lines) bool { return first <= l.First && l.First <= last+1 })
		if len(within) == 0 {
			return ""
		}
		return "[okstra: no new test holds " + strings.Join(ledger.Lines(within), ", ") + "]"
	})
}

// Listed writes out the blocks that have items, for a prompt.
func Listed(blocks ...schemas.Block) string {
	var listed strings.Builder
	for _, block := range blocks {
		if len(block.Items) > 0 {
			fmt.Fprintf(&listed, "%s:\n- %s\n", block.Caption, strings.Join(block.Items, "\n- "))
		}
	}
	return listed.String()
}

// checksTable has a row for each check.
func checksTable(checks gate.Checks) *schemas.Table {
	return schemas.NewTable([]string{"Check", "Command", "Result", "Why"}, checks, func(c gate.Check) []string {
		purpose := c.Purpose()
		if c.Advisory {
			purpose = say.F("%s (advice)", purpose)
		}
		return []string{purpose, c.Command, c.Happened(), c.Reason}
	})
}

// BeforeEdits lays out what [proof.TryBase] ran on base. There, a command of the finished work need only be able to run.
func BeforeEdits(s run.State, base string) schemas.Block {
	ran, err := proof.OnBase(s, base)
	if err != nil { // a fix run and a recheck have none, and no verdict rests on it
		return schemas.Block{}
	}
	return schemas.Block{Caption: "Run before any edit", Table: schemas.NewTable([]string{"Command", "Result", "Why"}, ran, func(c gate.Check) []string {
		if c.Kind == gate.Pre || c.Result == gate.Inconclusive {
			return []string{c.Command, c.Happened(), c.Reason}
		}
		return []string{c.Command, "can run", c.Reason}
	})}
}

// Section lays out what the lead ran, with the output of the checks that did not pass.
func (a Assessment) Section() schemas.Section {
	e := a.Evidence
	blocks := []schemas.Block{{Table: checksTable(e.Checks)}}
	if len(e.Checks) == 0 {
		blocks = []schemas.Block{{Text: "Nothing: neither a plan nor the config's qa names a command. `okstra init` proposes some."}}
	}
	if e.Asked != nil && len(e.Checks) > 0 {
		var kinds []string
		for _, kind := range e.Asked.Unconfigured {
			kinds = append(kinds, string(kind))
		}
		blocks = append(blocks, schemas.Block{Caption: "Kinds of check that are not configured", Items: kinds})
	}
	for _, c := range e.Checks {
		if c.Result != gate.Passed {
			blocks = append(blocks, schemas.Block{Caption: say.F("%s: %s", c.Purpose(), c.Command), Code: c.Output})
		}
	}
	if p := e.Probe; p != nil {
		blocks = append(blocks, schemas.Block{Caption: "Tests that fail without the change", Items: list.Map(p.Telling, gate.NameOf)},
			schemas.Block{Caption: "Lines that no new test holds", Items: ledger.Lines(a.Unheld)})
	}
	if e.Probe != nil && len(e.Probe.Trials) > 0 {
		blocks = append(blocks, schemas.Block{Caption: "Trials", Table: schemas.NewTable([]string{"What okstra altered", "The line with it", "Result"}, e.Probe.Trials,
			func(t gate.Trial) []string {
				if t.After != "" {
					t.After = "`" + t.After + "`"
				}
				return []string{t.Alteration(), t.After, t.Happened()}
			})})
	}
	if e.Scan != nil {
		var skipped []string
		for _, skip := range e.Scan.Skipped {
			skipped = append(skipped, say.F("%s (%s)", skip.File, skip.Reason))
		}
		blocks = append(blocks, schemas.Block{Caption: "Test files scanned", Items: e.Scan.Scanned}, schemas.Block{Caption: "Test files not scanned", Items: skipped})
	}
	return schemas.Section{Title: "What okstra ran", Blocks: blocks}
}
