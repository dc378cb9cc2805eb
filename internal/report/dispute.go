package report

import (
	"fmt"
	"slices"
	"strings"

	"okstra/internal/run/stance"
	"okstra/internal/text"
	"okstra/schemas"
)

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
			shown, places = append(shown, e), append(places, block.Caption+"\n"+block.Code)
		}
		return places
	}
	pro, contra := []string{join(", ", f.Authors...) + " raised it: " + f.Detail}, []string(nil)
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
	paragraphs := slices.Concat([]string{"For it\n" + strings.Join(pro, "\n")}, code(f.Evidence))
	if len(contra) > 0 {
		paragraphs = slices.Concat(paragraphs, []string{"Against it\n" + strings.Join(slices.Compact(contra), "\n")}, code(counter))
	}
	for _, c := range f.Checks {
		paragraphs = append(paragraphs, fmt.Sprintf("Check from %s: %s\n%s", c.Worker, CheckOutcome(c), CheckText(c)))
	}
	return strings.Join(paragraphs, "\n\n")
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
		verb += " (" + notes + ")"
	}
	return join(": ", v.Worker+" "+verb, text.Line(v.Reason))
}

// CheckOutcome says what came of a check.
func CheckOutcome(c schemas.CheckRun) string {
	switch {
	case c.Result == nil:
		return "not run, since nothing hung on it"
	case c.Result.NotRun != "":
		return "not run: " + c.Result.NotRun
	case c.Result.Passed():
		return "passed, so it does not show the finding"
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
		parts = append(parts, "--- "+file.Path, strings.TrimRight(file.Content, "\n"))
	}
	parts = append(parts, "$ "+c.Command, ending("", c.Result), ending("on the base: ", c.OnBase))
	return join("\n", parts...)
}

func ending(where string, r *schemas.CheckResult) string {
	switch {
	case r == nil:
		return ""
	case r.NotRun != "" && where == "":
		return strings.TrimRight(r.Output, "\n")
	case r.NotRun != "":
		return "[" + where + "not run: " + r.NotRun + "]"
	default:
		return join("\n", strings.TrimRight(r.Output, "\n"), fmt.Sprintf("[%sexit code %d]", where, r.ExitCode))
	}
}
