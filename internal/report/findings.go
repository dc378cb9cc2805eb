package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"okstra/internal/report/page"
	"okstra/internal/text"
	"okstra/schemas"
)

const legend = page.Author + " raised it" + dot + page.Done + " agrees" + dot + page.Plus + " agrees and adds" + dot +
	page.Failed + " disagrees" + dot + page.Alert + " no valid vote"

func findingParts(r schemas.Report) []part {
	if len(r.Findings) == 0 {
		return nil
	}
	overview := section(kindPlain, "Findings", schemas.Block{Text: tally(r.Findings)}, voteTable(r), schemas.Block{Text: legend})
	return append([]part{overview}, each(r.Findings, func(f schemas.Finding) part {
		return part{Section: Finding(f), kind: kindEntry, anchor: f.ID}
	})...)
}

func tally(findings []schemas.Finding) string {
	upheld, rejected := len(where(findings, schemas.Finding.Upheld)), len(where(findings, schemas.Finding.Rejected))
	return fmt.Sprintf("%s: %d upheld, %d rejected, %d undecided.",
		text.Count(len(findings), "finding"), upheld, rejected, len(findings)-upheld-rejected)
}

func voteTable(r schemas.Report) schemas.Block {
	workers := voters(r)
	return table(slices.Concat([]string{"ID", "Finding"}, workers, []string{"Class"}), r.Findings, func(f schemas.Finding) []string {
		marks := each(workers, func(worker string) string { return stand(f, worker) })
		outcome := class(f)
		if f.Rejected() && f.Class != schemas.WorkerUnique {
			outcome = page.Failed + " rejected\n" + string(f.Class)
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

// stand returns the mark of where a worker stands on f. Its last valid vote counts,
// but on a merged finding a disagreement with any part holds for the whole.
func stand(f schemas.Finding, worker string) string {
	if slices.Contains(f.Authors, worker) {
		return page.Author
	}
	mark, last := page.Absent, map[string]schemas.Verdict{}
	for _, vote := range f.Votes {
		if vote.Worker == worker && (vote.Verdict.Counts() || len(last) == 0) {
			mark = page.VerdictMark(vote.Verdict)
			if vote.Verdict.Counts() {
				last[vote.Finding] = vote.Verdict
			}
		}
	}
	for _, verdict := range last {
		if verdict == schemas.Disagree {
			return page.Failed
		}
	}
	return mark
}

func class(f schemas.Finding) string {
	return page.ClassMark(f.Class) + " " + cmp.Or(string(f.Class), "in the queue")
}

// Finding returns all that is known of f: where it stands, the code that it cites, and every vote.
func Finding(f schemas.Finding) schemas.Section {
	var providers string
	if f.Providers > 0 {
		providers = text.Count(f.Providers, "provider") + " behind it"
	}
	about := join(dot, string(f.Severity), providers, labelled("sources", join(", ", f.Sources...)), labelled("merged with", join(", ", f.Merged...)))
	blocks := slices.Concat(
		[]schemas.Block{{Caption: standing(f), Text: cmp.Or(about, "No sources.")}, {Text: f.Detail}},
		each(f.Evidence, func(e schemas.Evidence) schemas.Block { return citation("", e) }),
		[]schemas.Block{{Caption: "Votes", Items: each(f.Votes, func(v schemas.Vote) string { return vote(f, v) })}},
	)
	for _, v := range f.Votes {
		for _, e := range v.CounterEvidence {
			blocks = append(blocks, citation("counter-evidence from "+v.Worker, e))
		}
	}
	return section(kindEntry, join(dot, f.ID, f.Title), blocks...).Section
}

func standing(f schemas.Finding) string {
	switch {
	case f.Upheld():
		return class(f) + dot + "upheld"
	case f.Class == schemas.WorkerUnique:
		return class(f) + dot + "rejected"
	case f.Rejected():
		return join(dot, page.Failed+" rejected: nothing that it cites was found", string(f.Class))
	case f.Class == "":
		return class(f)
	default:
		return class(f) + dot + "undecided"
	}
}

func vote(f schemas.Finding, v schemas.Vote) string {
	var on string
	if v.Finding != "" && v.Finding != f.ID {
		on = "on " + v.Finding
	}
	return opinion(v.Worker, v.Verdict, v.Reason, fmt.Sprintf("round %d", v.Round), on, labelled("same as", v.SameAs))
}

// opinion words a vote on a finding or on a plan item.
func opinion(worker string, verdict schemas.Verdict, reason string, notes ...string) string {
	return join(": ", join(" ", page.VerdictMark(verdict), worker, string(verdict), "("+join(", ", notes...)+")"), reason)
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
	return schemas.Block{Caption: mark + " " + join(dot, place, string(e.Check), by), Code: excerpt(e)}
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
	return strings.Join(lines, "\n")
}
