package planning

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"okstra/internal/brief"
	"okstra/internal/code/boundary"
	"okstra/internal/lang/say"
	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/phases/internal/questions"
	"okstra/phases/internal/vote"
	"okstra/phases/lead"
	"okstra/prompts"
	"okstra/schemas"
)

// longestQuote is how much of an item or an objection goes into a question's statement, in bytes. Its detail has the rest.
const longestQuote = 160

func disputeKey(item schemas.PlanItem) string { return run.DisputeKey(item.ID) }

func inputKey(index int) string { return fmt.Sprintf("design-input/%d", index+1) }

// raiseQuestions leaves to the operator what the planners could not settle.
func raiseQuestions(ctx context.Context, l *lead.Lead, in inputs, plan schemas.Plan) error {
	votes, err := votesOn(l.State(), plan)
	if err != nil {
		return err
	}
	var raised []schemas.Clarification
	if !votes.Advice {
		failed := list.Where(votes.count(plan), vote.Fails)
		same := echoes(l.State(), plan, failed)
		for _, item := range list.Where(failed, func(item schemas.PlanItem) bool { return same[item.ID] == "" }) {
			question := disputeQuestion(item)
			if in.wasRewritten(l.State(), item) {
				question.Checked = say.F("%s %s", question.Checked, "The one rewrite did not meet the objection.")
			}
			raised = append(raised, question)
		}
	}
	if !boundary.Small(plan) {
		if err := l.HoldApproval(in.unclearTerms(l.State(), plan)...); err != nil {
			return err
		}
		for _, row := range uncovered(l.State(), plan) {
			raised = append(raised, coverageQuestion(row))
		}
	}
	for i, input := range needs(plan) {
		if input.Status == schemas.InputBlocked {
			raised = append(raised, schemas.Clarification{Key: inputKey(i), Question: schemas.Question{
				Kind: schemas.KindMaterial, Statement: say.F("The plan cannot start without this: %s", input.Need),
				Checked: "The planners could not settle it from the code.",
				Options: []string{input.Proposal}, Recommended: input.Proposal, Why: "The plan is written for it.",
			}})
		}
	}
	for _, c := range raised {
		c.Scope, c.Blocks = schemas.ScopeReport, schemas.BlocksApproval
		if _, err := l.Ask(ctx, c, questions.Leave); err != nil {
			return err
		}
	}
	return nil
}

// wasRewritten reports whether the writer has had its one try at the objections to an item.
func (in inputs) wasRewritten(s run.State, item schemas.PlanItem) bool {
	key := rewriteKey
	if isDesignItem(item) {
		key = designBatch(lastRound)
	}
	_, tried := s.Batch(key)
	return (tried && vote.Rewritable(item)) || slices.Contains(idsOf(in.addressed()), item.ID)
}

func disputeQuestion(item schemas.PlanItem) schemas.Clarification {
	headline, _, _ := strings.Cut(item.Text, "\n")
	objections := run.Objections(item)
	checked := "Most planners disagree with it."
	if item.Class == schemas.ItemReproduced {
		checked = "okstra checked the fact behind the objection, and found it true."
	}
	return schemas.Clarification{
		Key: disputeKey(item), Category: categoryOf(item), Detail: say.F("%s\n\nObjections:\n- %s", item.Text, say.Join(objections, "\n- ")),
		Question: schemas.Question{
			Statement: say.F("An objection stands against %s (%s): %q. Accept the risk, or request a revision?",
				item.ID, text.Head(headline, longestQuote), text.Head(objections[0], longestQuote)),
			Checked: checked, Options: []string{"Accept the risk, and keep it as written"},
		},
	}
}

// categoryOf tells an objection to what a plan gets wrong from one to how it goes about it.
func categoryOf(item schemas.PlanItem) schemas.Category {
	critical := func(v schemas.PlanVote) bool {
		return v.Kind == schemas.ObjectionContradiction || v.Kind == schemas.ObjectionUncovered
	}
	if slices.ContainsFunc(vote.Objections(item), critical) {
		return schemas.CorrectnessCritical
	}
	return schemas.NoncriticalDissent
}

// waived reports whether the operator has let a failed item through.
func (v voteRecord) waived(s run.State, item schemas.PlanItem) bool {
	c, asked := v.question(s, item)
	return asked && c.Status != schemas.Open && !c.Disposition.Objects()
}

// question returns the one about an objection to item, which an edit may have given another id.
func (v voteRecord) question(s run.State, item schemas.PlanItem) (schemas.Clarification, bool) {
	written := v.count(v.written)
	asWritten, _ := twin(item, written)
	asWritten.ID = cmp.Or(echoes(s, v.written, list.Where(written, vote.Fails))[asWritten.ID], asWritten.ID)
	return s.Asked(disputeKey(asWritten))
}

// departures lists the answers, to a design input or an objection, that are in the operator's own words: the plan has not taken those in.
func (v voteRecord) departures(s run.State, plan schemas.Plan) []string {
	var keys, ids []string
	for _, item := range v.count(v.written) {
		if _, kept := twin(item, itemsOf(plan)); kept {
			keys = append(keys, disputeKey(item))
		}
	}
	for i, input := range needs(v.written) {
		if slices.Contains(needs(plan), input) {
			keys = append(keys, inputKey(i))
		}
	}
	for _, row := range plan.Requirements {
		if !covers(row) {
			keys = append(keys, coverageKey(row))
		}
	}
	for _, key := range keys {
		if c, asked := s.Asked(key); asked && c.Disposition == schemas.AsAnswer && len(c.Picked) == 0 {
			ids = append(ids, c.ID)
		}
	}
	return ids
}

var (
	// candidateMark gives the number, if any, of the candidate that a draft record or a line of risks is about.
	candidateMark = text.Pattern(`(?i)\badr[-_ ]candidate\W{0,2}(\d*)`)
	failedTest    = text.Pattern(`(?i)costly|puzzling|alternative`)
)

func (in inputs) candidates() []prompts.Attachment {
	if len(in.ADRCandidates) == 0 {
		return nil
	}
	var lines []string
	for i, candidate := range in.ADRCandidates {
		lines = append(lines, fmt.Sprintf("%s (adr-candidate %d)", candidate, i+1))
	}
	return attach("Choices that the brief puts up for a decision record", append(lines, "",
		"A choice gets a record if it passes three tests: costly-to-undo, puzzling, real-alternative. For each, give a decision whose context "+
			"starts `adr-candidate N:`, or else a line in risks that starts so and names the test that it fails.")...)
}

// mentions reports whether text has the words of phrase, whatever their case and marks.
func mentions(text, phrase string) bool {
	phrase = brief.Plain(phrase)
	return phrase != "" && strings.Contains(" "+brief.Plain(text)+" ", " "+phrase+" ")
}

// isAbout reports whether words are about the brief's candidate at index: by its number or its own words, or as the only one.
func (in inputs) isAbout(index int, words string) bool {
	return mentions(words, in.ADRCandidates[index]) || slices.ContainsFunc(candidateMark().FindAllStringSubmatch(words, -1), func(mark []string) bool {
		return mark[1] == strconv.Itoa(index+1) || (mark[1] == "" && len(in.ADRCandidates) == 1)
	})
}

// decisions notes each candidate that has neither a draft record nor a line naming the test that it failed.
func (c *checker) decisions() {
	for i, candidate := range c.ADRCandidates {
		if slices.ContainsFunc(c.plan.Decisions, func(d schemas.Decision) bool { return c.isAbout(i, say.F("%s\n%s", d.Title, d.Context)) }) {
			continue
		}
		declined := list.Where(c.plan.Risks, func(risk string) bool { return candidateMark().MatchString(risk) && c.isAbout(i, risk) })
		c.need(len(declined) > 0, "The brief's adr-candidate %.120q has neither a draft record nor a reason for none.", candidate)
		c.need(len(declined) == 0 || slices.ContainsFunc(declined, failedTest().MatchString), "The brief's adr-candidate %.120q gets no record, and the plan names no test that it failed.", candidate)
	}
}

// termRows returns the words of the brief's rows about terms.
func termRows(b brief.Brief) (rows []string) {
	for _, row := range b.Rows {
		if row.Prefix == brief.Terminology || row.Prefix == brief.TerminologyMapping {
			rows = append(rows, row.Words)
		}
	}
	return rows
}

// unclearTerms returns the ids of the open questions about a term that the plan's glossary does not settle either.
func (in inputs) unclearTerms(s run.State, plan schemas.Plan) (ids []string) {
	for _, c := range s.Clarifications {
		asks := func(row string) bool {
			defines := func(term schemas.Term) bool { return mentions(row, term.Term) }
			return c.Statement == row && !slices.ContainsFunc(plan.Glossary, defines)
		}
		if c.Status == schemas.Open && slices.ContainsFunc(in.Terms, asks) {
			ids = append(ids, c.ID)
		}
	}
	return ids
}

func (in inputs) termWarnings(s run.State, plan schemas.Plan) (warnings []string) {
	for _, id := range in.unclearTerms(s, plan) {
		c, _ := s.Clarification(id)
		warnings = append(warnings, say.F("A term is still unclear (%s): %s", id, c.Prefixed()))
	}
	return warnings
}
