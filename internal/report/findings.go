package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"okstra/internal/lang/say"
	"okstra/internal/report/page"
	"okstra/internal/run/stance"
	"okstra/internal/text"
	"okstra/schemas"
)

func legend() string {
	return join(dot, withMark(page.Author, "raised it"), withMark(page.Done, "agrees"), withMark(page.Plus, "agrees and adds"),
		withMark(page.Failed, "disagrees"), withMark(page.Alert, "no valid vote"))
}

func findingParts(r schemas.Report) []part {
	if len(r.Findings) == 0 {
		return nil
	}
	overview := section(kindPlain, "Findings", schemas.Block{Text: tally(r.Findings)}, voteTable(r), schemas.Block{Text: legend()})
	return append([]part{overview}, each(r.Findings, func(f schemas.Finding) part {
		return part{Section: Finding(f), kind: kindEntry, anchor: f.ID}
	})...)
}

func tally(findings []schemas.Finding) string {
	upheld, rejected := len(where(findings, schemas.Finding.Upheld)), len(where(findings, schemas.Finding.Rejected))
	return say.F("%s: %d upheld, %d rejected, %d undecided.",
		text.Count(len(findings), "finding"), upheld, rejected, len(findings)-upheld-rejected)
}

func voteTable(r schemas.Report) schemas.Block {
	workers := voters(r)
	return table(slices.Concat([]string{"ID", "Finding"}, workers, []string{"Class"}), r.Findings, func(f schemas.Finding) []string {
		marks := each(workers, func(worker string) string { return standMark(f, worker) })
		outcome := class(f)
		if like, words := Exception(f); f.Rejected() && f.Class != schemas.WorkerUnique {
			outcome = say.F("%s %s\n%s", page.Failed, "rejected", f.Class)
		} else if words != "" {
			outcome = say.F("%s %s\n%s", page.ClassMark(like), words, f.Class)
		}
		return slices.Concat([]string{f.ID, text.Line(f.Title)}, marks, []string{outcome})
	})
}

// voters lists those who raised a finding or voted on one, in roster order.
func voters(r schemas.Report) []string {
	roster := each(r.Workers, func(w schemas.WorkerReport) string { return w.ID })
	active := map[string]bool{}
	for _, f := range r.Findings {
		for _, worker := range slices.Concat(f.Authors, each(f.Votes, func(v schemas.Vote) string { return v.Worker })) {
			if !active[worker] && !slices.Contains(roster, worker) {
				roster = append(roster, worker)
			}
			active[worker] = true
		}
	}
	return where(roster, func(worker string) bool { return active[worker] })
}

// standMark returns the mark of where a worker stands on f.
func standMark(f schemas.Finding, worker string) string {
	if stand := stance.Of(f, worker); stand.Verdict != "" {
		return page.VerdictMark(stand.Verdict)
	}
	return page.Absent
}

func class(f schemas.Finding) string {
	return withMark(page.ClassMark(f.Class), cmp.Or(string(f.Class), "in the queue"))
}

// Exception says in a few words where f's class does not tell what follows from it, and gives a class whose mark fits.
func Exception(f schemas.Finding) (like schemas.Class, words string) {
	switch {
	case f.Waiver != nil:
		return schemas.PartialConsensus, "waived"
	case f.Ruling == schemas.RulingWithdrawn:
		return schemas.WorkerUnique, "withdrawn"
	case f.Rejected() && f.Class != schemas.WorkerUnique:
		return schemas.WorkerUnique, "citation not found"
	case f.Ruling == schemas.RulingUncited:
		return schemas.Unverified, "citation not found"
	case f.Ruling == schemas.RulingCheckPassed:
		return schemas.Unverified, "own check passed"
	case f.Upheld() && f.Weight == schemas.WeightSplit:
		return schemas.Contested, "weight disputed"
	case f.Upheld() && f.Relevance != "":
		return f.Class, relevance(f.Relevance)
	default:
		return f.Class, ""
	}
}

func relevance(r schemas.Relevance) string {
	if r == schemas.Relevant {
		return ""
	}
	return strings.ReplaceAll(string(r), "-", " ")
}

// Finding returns all that is known of f: where it stands, the code that it cites, and every vote.
func Finding(f schemas.Finding) schemas.Section {
	var providers string
	if f.Providers > 0 {
		providers = say.F("%s behind it", text.Count(f.Providers, "provider"))
	}
	about := join(dot, string(f.Severity), ifAny("raised as: %s", string(f.RaisedAs)), ifAny("about candidate: %s", f.Candidate), providers, ifAny("sources: %s", join(", ", f.Sources...)), ifAny("merged with: %s", join(", ", f.Merged...)))
	blocks := slices.Concat(
		[]schemas.Block{{Caption: standing(f), Text: cmp.Or(about, "No sources.")}, {Text: f.Detail}, waiver(f.Waiver)},
		each(f.Evidence, func(e schemas.Evidence) schemas.Block { return citation("", e) }),
		[]schemas.Block{{Caption: "Votes", Items: each(f.Votes, func(v schemas.Vote) string { return vote(f, v) })}},
	)
	for _, v := range f.Votes {
		for _, e := range v.CounterEvidence {
			blocks = append(blocks, citation(say.F("counter-evidence from %s", v.Worker), e))
		}
	}
	for _, c := range f.Checks {
		blocks = append(blocks, schemas.Block{Caption: join(dot, say.F("Check from %s", c.Worker), CheckOutcome(c)), Code: CheckText(c)})
	}
	return section(kindEntry, join(dot, f.ID, f.Title), blocks...).Section
}

func standing(f schemas.Finding) string {
	switch {
	case f.Ruling == schemas.RulingWithdrawn:
		return withMark(page.Failed, "rejected: its author withdrew it")
	case f.Ruling == schemas.RulingUncited:
		return join(dot, withMark(page.Asking, "undecided: nothing that it cites was found"), string(f.Class))
	case f.Ruling == schemas.RulingCheckPassed:
		return join(dot, withMark(page.Asking, "undecided: its own check passed"), string(f.Class))
	case f.Ruling == schemas.RulingReproduced:
		return join(dot, class(f), "upheld: a check shows it", weight(f))
	case f.Upheld():
		return join(dot, class(f), "upheld", weight(f))
	case f.Class == schemas.WorkerUnique:
		return join(dot, class(f), "rejected")
	case f.Rejected():
		return join(dot, withMark(page.Failed, "rejected: nothing that it cites was found"), string(f.Class))
	case f.Class == "":
		return class(f)
	default:
		return join(dot, class(f), "undecided")
	}
}

func weight(f schemas.Finding) string {
	if f.Weight == schemas.WeightSplit {
		return "the workers are split on whether it counts"
	}
	return relevance(f.Relevance)
}

func waiver(w *schemas.Waiver) schemas.Block {
	if w == nil {
		return schemas.Block{}
	}
	return schemas.Block{Caption: say.F("Waived by %s", w.By), Text: w.Reason}
}

func vote(f schemas.Finding, v schemas.Vote) string {
	var on string
	if v.Finding != "" && v.Finding != f.ID {
		on = say.F("on %s", v.Finding)
	}
	return opinion(v.Worker, v.Verdict, v.Reason, say.F("round %d", v.Round), on, string(v.Severity), relevance(v.Relevance), ifAny("same as: %s", v.SameAs))
}

// opinion words a vote on a finding or on a plan item.
func opinion(worker string, verdict schemas.Verdict, reason string, notes ...string) string {
	return join(": ", join(" ", page.VerdictMark(verdict), worker, string(verdict), say.F("(%s)", join(", ", notes...))), reason)
}

func citation(by string, e schemas.Evidence) schemas.Block {
	mark, place := page.Done, text.Line(e.Path)
	if e.Invented() {
		mark = page.Failed
	} else if e.Check == schemas.CheckPlaceOnly {
		mark = "?"
	}
	if e.Line > 0 {
		place += ":" + strconv.Itoa(e.Line)
	}
	return schemas.Block{Caption: withMark(mark, join(dot, place, string(e.Check), by)), Code: excerpt(e)}
}

// excerpt numbers the lines around a quote and points at it. Without them it is the quote alone.
func excerpt(e schemas.Evidence) string {
	if len(e.Excerpt) == 0 {
		return cmp.Or(e.Quote, "(nothing quoted)")
	}
	digits := len(strconv.Itoa(e.ExcerptLine + len(e.Excerpt) - 1))
	lastQuoted := e.Line + strings.Count(strings.TrimSpace(e.Quote), "\n")
	lines := make([]string, len(e.Excerpt))
	for i, code := range e.Excerpt {
		number, pointer := e.ExcerptLine+i, " "
		if number >= e.Line && number <= lastQuoted {
			pointer = page.Pointer
		}
		lines[i] = fmt.Sprintf("%s %*d%s%s", pointer, digits, number, page.Gutter, strings.ReplaceAll(text.Clean(code), "\n", ""))
	}
	return say.Join(lines, "\n")
}

// Citation returns a citation with the result of its check and the code that it points at.
func Citation(e schemas.Evidence) schemas.Block { return citation("", e) }
