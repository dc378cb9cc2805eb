package planning

import (
	"fmt"
	"slices"
	"strings"

	"okstra/internal/lang/say"
	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/prompts"
	"okstra/schemas"
)

// A symbol is what is in backticks, a path, an id, a flag, a call, or a name that no prose would have.
var symbol = text.Pattern("`([^`]+)`|" + `(\b(?:R|ES|DI|P-[A-Z][a-z]+)-[\w.-]*\w|--[a-z][\w-]+|[\w-]+(?:/[\w-]+)*\.[a-z]{1,5}\b|\b\w+\(\)|\b[A-Za-z]+_\w+|\b[A-Za-z][a-z]+[A-Z]\w*)`)

const (
	shortestSymbol = 4
	mostPassages   = 20
)

// A sweep holds the passages of the previous plan that one answer may supersede.
type sweep struct {
	Answer   string   `json:"answer"`
	Symbols  []string `json:"symbols,omitempty"`
	Passages []string `json:"passages,omitempty"`
	// Objects says that the answer sent the plan back.
	Objects bool `json:"objects,omitempty"`
}

func sweeps(previous schemas.PlanRecord, clarifications []schemas.Clarification) (all []sweep) {
	for _, c := range clarifications {
		untaken := slices.ContainsFunc(previous.Ledger, func(row schemas.Supersession) bool { return row.Answer == c.ID && row.Result == schemas.NotTakenIn })
		if (c.Status != schemas.Answered && !untaken) || c.Scope == schemas.ScopeRun {
			continue
		}
		s := sweep{Answer: c.ID, Symbols: symbolsIn(strings.Join(append(slices.Clone(c.Picked), c.Answer), "\n")), Objects: c.Disposition.Objects()}
		for _, passage := range passages(previous.Plan) {
			disputed := c.Key == disputeKey(passage) || (c.Key == run.AddressKey && slices.Contains(idsOf(objectedTo(previous.Items)), passage.ID))
			has := func(symbol string) bool {
				return passage.ID == symbol || strings.Contains(passage.Text, symbol) || passage.ID == "file "+symbol
			}
			if (disputed && s.Objects) || slices.ContainsFunc(s.Symbols, has) {
				s.Passages = append(s.Passages, passage.ID)
			}
		}
		s.Passages = slices.Compact(s.Passages)
		all = append(all, s)
	}
	return all
}

func symbolsIn(answer string) (symbols []string) {
	for _, match := range symbol().FindAllStringSubmatch(answer, -1) {
		if found := strings.TrimSuffix(match[1]+match[2], "()"); len(found) >= shortestSymbol && !slices.Contains(symbols, found) {
			symbols = append(symbols, found)
		}
	}
	return symbols
}

// swept lists the passages for the writer, who judges whether each still holds.
func (in inputs) swept() []prompts.Attachment {
	var lines []string
	for _, s := range in.Sweeps {
		found := list.Where(passages(in.Previous.Plan), func(p schemas.PlanItem) bool { return slices.Contains(s.Passages, p.ID) })
		for _, passage := range found[:min(len(found), mostPassages)] {
			lines = append(lines, fmt.Sprintf("%s, %s: %s", s.Answer, passage.ID, text.Head(oneLine(passage.Text), longestQuote)))
		}
	}
	return attach("Passages of the previous plan that an answer may supersede; change those that it does", lines...)
}

// ledger records what the new plan made of each answer. It goes by the two plans, and by nobody's word.
func (in inputs) ledger(plan schemas.Plan) (rows []schemas.Supersession, warnings []string) {
	for _, s := range in.Sweeps {
		gone := idsOf(absent(passages(in.Previous.Plan), passages(plan)))
		row := schemas.Supersession{Answer: s.Answer, Result: schemas.NoDependentStatement}
		for _, id := range s.Passages {
			if slices.Contains(gone, id) {
				row.Result, row.Changed = schemas.Superseded, append(row.Changed, id)
			} else {
				row.Kept = append(row.Kept, id)
			}
		}
		switch {
		case !s.Objects || row.Result == schemas.Superseded:
		case alike(in.Previous.Plan, plan):
			row.Result = schemas.NotTakenIn
			warnings = append(warnings, say.F("%s sent the last plan back, and this one is the same.", s.Answer))
		case len(s.Passages) > 0:
			row.Result = schemas.NotTakenIn
			warnings = append(warnings, say.F("%s sent the last plan back, and what it names is unchanged: %s.", s.Answer, text.Head(strings.Join(row.Kept, ", "), longestQuote)))
		}
		rows = append(rows, row)
	}
	return rows, warnings
}
