package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"okstra/internal/lang/say"
	"okstra/internal/list"
	"okstra/internal/report/page"
	"okstra/internal/run"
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
	overview := section(kindPlain, "Findings", schemas.Block{Text: tally(r)}, voteTable(r), schemas.Block{Text: legend()})
	return append([]part{overview}, list.Map(r.Findings, func(f schemas.Finding) part {
		entry := Finding(f)
		if word := operatorsWord(r, f); word != "" {
			entry.Blocks[0].Caption = join(dot, word, string(f.Class))
		}
		return part{Section: entry, kind: kindEntry, anchor: f.ID}
	})...)
}

func tally(r schemas.Report) string {
	var upheld, rejected int
	for _, f := range r.Findings {
		if holds, fails := run.Settled(f, r.Clarifications); holds {
			upheld++
		} else if fails {
			rejected++
		}
	}
	return say.F("%s: %d upheld, %d rejected, %d undecided.",
		text.Count(len(r.Findings), "finding"), upheld, rejected, len(r.Findings)-upheld-rejected)
}

// operatorsWord is empty unless an answer has made something else of f than the vote did.
func operatorsWord(r schemas.Report, f schemas.Finding) string {
	switch holds, fails := run.Settled(f, r.Clarifications); {
	case holds && !f.Upheld():
		return withMark(page.Done, "upheld by the operator")
	case fails && !f.Rejected():
		return withMark(page.Failed, "rejected by the operator")
	default:
		return ""
	}
}

func voteTable(r schemas.Report) schemas.Block {
	workers := voters(r)
	return table(slices.Concat([]string{"ID", "Finding"}, workers, []string{"Class"}), r.Findings, func(f schemas.Finding) []string {
		marks := list.Map(workers, func(worker string) string { return standMark(f, worker) })
		outcome := class(f)
		if like, words := Exception(f); f.Rejected() && f.Class != schemas.WorkerUnique {
			outcome = say.F("%s %s\n%s", page.Failed, "rejected", f.Class)
		} else if words != "" {
			outcome = say.F("%s %s\n%s", page.ClassMark(like), words, f.Class)
		}
		if word := operatorsWord(r, f); word != "" && f.Waiver == nil {
			outcome = say.F("%s\n%s", word, f.Class)
		}
		return slices.Concat([]string{f.ID, text.Line(f.Title)}, marks, []string{outcome})
	})
}

// voters lists those who raised a finding or voted on one, in roster order.
func voters(r schemas.Report) []string {
	roster := list.Map(r.Workers, func(w schemas.WorkerReport) string { return w.ID })
	active := map[string]bool{}
	for _, f := range r.Findings {
		for _, worker := range slices.Concat(f.Authors, list.Map(f.Votes, func(v schemas.Vote) string { return v.Worker })) {
			if !active[worker] && !slices.Contains(roster, worker) {
				roster = append(roster, worker)
			}
			active[worker] = true
		}
	}
	return list.Where(roster, func(worker string) bool { return active[worker] })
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
		list.Map(f.Evidence, func(e schemas.Evidence) schemas.Block { return citation("", e) }),
		[]schemas.Block{{Caption: "Votes", Items: list.Map(f.Votes, func(v schemas.Vote) string { return vote(f, v) })}},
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

// Dispute lays out both sides of f as preformatted text. It shows each reason that stands, each place in the code and each check once.
func Dispute(f schemas.Finding) string {
	var shown []schemas.Evidence
	code := func(evidence []schemas.Evidence) (places []string) {
		for _, e := range evidence {
			same := func(o schemas.Evidence) bool { return o.Path == e.Path && o.Line == e.Line && o.Check == e.Check }
			if slices.ContainsFunc(shown, same) {
				continue
			}
			block := citation("", e)
			shown, places = append(shown, e), append(places, say.F("%s\n%s", block.Caption, block.Code))
		}
		return places
	}
	pro, contra := []string{say.F("%s raised it: %s", join(", ", f.Authors...), f.Detail)}, []string(nil)
	var counter []schemas.Evidence
	for _, stand := range stance.On(f) {
		for _, v := range stand.Votes {
			switch said := Said(v); {
			case stand.Against() != (v.Verdict == schemas.Disagree || v.Verdict == schemas.Withdraw):
			case stand.Against():
				contra, counter = append(contra, said), append(counter, v.CounterEvidence...)
			case !slices.Contains(pro, said):
				pro = append(pro, said)
			}
		}
	}
	paragraphs := slices.Concat([]string{say.F("%s\n%s", "For it", say.Join(pro, "\n"))}, code(f.Evidence))
	if len(contra) > 0 {
		paragraphs = slices.Concat(paragraphs, []string{say.F("%s\n%s", "Against it", say.Join(slices.Compact(contra), "\n"))}, code(counter))
	}
	for _, c := range f.Checks {
		paragraphs = append(paragraphs, say.F("%s: %s\n%s", say.F("Check from %s", c.Worker), CheckOutcome(c), CheckText(c)))
	}
	return say.Join(paragraphs, "\n\n")
}

// Said words a valid vote or a reply as a sentence.
func Said(v schemas.Vote) string {
	verb := "agrees"
	switch v.Verdict {
	case schemas.Disagree:
		verb = "disagrees"
	case schemas.Defend:
		verb = "stands by it"
	case schemas.Withdraw:
		verb = "withdraws it"
	default:
	}
	if notes := join(", ", string(v.Severity), relevance(v.Relevance)); notes != "" && (v.Verdict.Agrees() || v.Verdict == schemas.Defend) {
		verb = say.F("%s (%s)", verb, notes)
	}
	return join(": ", say.F("%s %s", v.Worker, verb), text.Line(v.Reason))
}

// CheckOutcome says what came of a check.
func CheckOutcome(c schemas.CheckRun) string {
	switch {
	case c.Result == nil:
		return "not run, since nothing hung on it"
	case c.Result.NotRun != "":
		return say.F("not run: %s", c.Result.NotRun)
	case c.Result.Passed():
		return "passed, so it does not show the finding"
	case c.Disputed != "":
		return say.F("failed, but an author of the change says that it pins what was to change: %s", text.Line(c.Disputed))
	case c.Owed:
		return "proved the finding on earlier work, and still fails"
	case c.PassesOn != "":
		return say.F("failed on this candidate and passed on %s, so it shows part of the job undone", c.PassesOn)
	case c.OnBase.Passed():
		return "failed on the change and passed on its base, so it shows the finding"
	case c.OnBase.Failed():
		return "failed on the change and on its base too, so the fault is older, or the check needs the change, or it is broken"
	default:
		return "failed, as it should if the finding is true"
	}
}

// CheckText returns a check's files and command, with any output.
func CheckText(c schemas.CheckRun) string {
	var parts []string
	for _, file := range c.Files {
		parts = append(parts, say.F("--- %s", file.Path), strings.TrimRight(file.Content, "\n"))
	}
	parts = append(parts, say.F("$ %s", c.Command), ending(c.Result, false), ending(c.OnBase, true))
	return join("\n", parts...)
}

func ending(r *schemas.CheckResult, onBase bool) string {
	if r == nil {
		return ""
	}
	output, end := strings.TrimRight(r.Output, "\n"), say.F("exit code %d", r.ExitCode)
	switch {
	case r.NotRun != "" && !onBase:
		return output
	case r.NotRun != "":
		output, end = "", say.F("not run: %s", r.NotRun)
	}
	if onBase {
		end = say.F("on the base: %s", end)
	}
	return join("\n", output, say.F("[%s]", end))
}
