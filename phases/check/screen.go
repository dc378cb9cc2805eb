package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"okstra/internal/lang/say"
	"okstra/internal/list"
	"okstra/internal/report"
	"okstra/internal/report/page"
	"okstra/internal/text"
	"okstra/internal/toolchain/testoutput"
	"okstra/phases/internal/assess/gate"
	"okstra/phases/internal/subject"
	"okstra/schemas"
)

// A Screen is where a result is drawn.
type Screen struct {
	Reader        report.Reader
	Palette       page.Palette
	Width, Height int
	// Request is what was asked, if the operator is the one who reads. Nobody else is told how to waive.
	Request *Request
}

// mostDetail is the longest that a list or an output gets, and mostListed the most names in a sentence.
const mostDetail, mostListed = 20, 5

// Lines draws r with as much detail as fits.
func (s Screen) Lines(r Result) (lines []string) {
	for most := mostDetail; most > 0; most-- {
		if lines = s.draw(r, most); len(lines) <= s.Height {
			break
		}
	}
	return lines
}

// A sheet is a page on which no list has more than most items.
type sheet struct {
	*page.Page
	words func(string) string
	most  int
}

func (s Screen) draw(r Result, most int) []string {
	p := sheet{s.Reader.Page(s.Palette, s.Width), s.Reader.Words, most}
	if r.Verdict == NoChange {
		p.Prose(page.Plain, p.words(r.Ran))
		return p.Lines()
	}
	p.point(marks[r.Verdict], page.Strong, headline(r))
	p.point("", page.Plain, proofLine(r))
	if line := testsLine(r.Tests); line != "" {
		p.point("", page.Plain, line)
	}
	p.Gap()
	p.failures(r)
	for _, g := range groups(r.Tests) {
		p.names(g.mark, g.caption, briefly(g.tests))
	}
	p.names(page.Alert, "No test holds these lines", list.Map(r.Unheld, gate.Lines.String))
	p.each(page.Alert, list.Map(r.Waived, gate.Waived.String))
	p.each(page.Alert, r.Warnings)
	p.Gap()
	p.Prose(page.Dim, p.words(r.Ran))
	if r.Verdict == Held && s.Request != nil {
		p.Prose(page.Plain, p.words(say.F("If that is as you want it: %s", s.Request.Command()+" --waive 'your reason'")))
	}
	return p.Lines()
}

// Doing says what a check is at while it runs those commands.
func Doing(commands []string) string {
	if len(commands) == 0 {
		return "preparing a checkout"
	}
	return say.F("running %s", strings.Join(commands, "; "))
}

var marks = map[Verdict]string{Pass: page.Done, Fail: page.Failed, Held: page.Asking, Blocked: page.Alert}

func headline(r Result) string {
	what := say.F("%s (%s)", r.Subject.Name, text.Count(r.Subject.Files, "file"))
	if r.Subject.Uncommitted && r.Subject.Kind == subject.OfCheckout {
		what = say.F("%s, with uncommitted work", what)
	}
	switch r.Verdict {
	case Held:
		return say.F("Held for the operator's decision: %s", what)
	case Blocked:
		return say.F("Could not be checked: %s", what)
	default:
		return say.F("%s: %s", r.Verdict, what)
	}
}

func proofLine(r Result) string {
	switch {
	case r.Proof == schemas.ProofKept && r.Verdict != Pass:
		return "Proof: kept. The tests pass, but that does not clear the change."
	case r.Proof == schemas.ProofShown:
		return "Proof: shown. A test fails on the old code, and passes now."
	case r.Proof == schemas.ProofKept:
		return "Proof: kept. The tests pass, but none was shown to judge what changed."
	default:
		return "Proof: none. No test speaks for the change."
	}
}

// A group is the tests that came to the same.
type group struct {
	tests         []testoutput.ID
	mark, caption string
	count         string
}

func groups(t gate.Tests) []group {
	return list.Where([]group{
		{t.Gone, page.Asking, "No longer run", say.F("%d gone", len(t.Gone))},
		{t.Fixed, page.Done, "Red before, and pass now", say.F("%d fixed", len(t.Fixed))},
		{t.New, page.Done, "New tests", say.F("%d new", len(t.New))},
		{t.Changed, page.Split, "Changed with the code", say.F("%d changed", len(t.Changed))},
		{t.Flaky, page.Alert, "Flaky tests", say.F("%d flaky", len(t.Flaky))},
		{t.AlreadyRed, page.Absent, "Red before the change too", say.F("%d already red", len(t.AlreadyRed))},
	}, func(g group) bool { return len(g.tests) > 0 })
}

func testsLine(t gate.Tests) string {
	counts := list.Map(groups(t), func(g group) string { return g.count })
	if len(t.Broken) > 0 {
		counts = slices.Insert(counts, 0, say.F("%d broken", len(t.Broken)))
	}
	if t.Passed == 0 && len(counts) == 0 {
		return ""
	}
	return say.F("Tests: %s.", say.Join(slices.Insert(counts, 0, say.F("%d passed", t.Passed)), ", "))
}

// briefly names tests, with the cases of each as one, and a suite only where it changes.
func briefly(ids []testoutput.ID) (names []string) {
	var families []testoutput.ID
	members := map[testoutput.ID][]testoutput.ID{}
	for _, id := range ids {
		family := id.Family()
		if members[family] == nil {
			families = append(families, family)
		}
		members[family] = append(members[family], id)
	}
	for i, id := range families {
		count := ""
		if n := len(members[id]); n > 1 {
			count = fmt.Sprintf(" (×%d)", n)
		} else {
			id = members[id][0]
		}
		if i > 0 && id.Name != "" && families[i-1].Suite == id.Suite {
			id.Suite = ""
		}
		names = append(names, gate.NameOf(id)+count)
	}
	return names
}

// point writes a sentence of okstra's after its mark.
func (p sheet) point(mark string, tone page.Tone, sentence string) {
	_, _, markTone := page.Marked(mark + " x")
	p.Hang(p.Paint(markTone, cmp.Or(mark, " "))+" ", "  ", tone, p.words(sentence))
}

// fitting returns the part of all that there is room for, and says how much is left out.
func fitting[T any](p sheet, all []T) (shown []T, rest func()) {
	shown = all[:min(len(all), p.most)]
	return shown, func() {
		if n := len(all) - len(shown); n > 0 {
			p.point("", page.Dim, say.F("and %d more, which --json has", n))
		}
	}
}

func (p sheet) each(mark string, sentences []string) {
	shown, rest := fitting(p, sentences)
	for _, sentence := range shown {
		p.point(mark, page.Plain, sentence)
	}
	rest()
}

func (p sheet) names(mark, caption string, names []string) {
	if len(names) > 0 {
		p.point(mark, page.Plain, say.F("%s: %s", caption, some(names, min(p.most, mostListed))))
	}
}

func (p sheet) failures(r Result) {
	shown, rest := fitting(p, r.Failures)
	for _, f := range shown {
		mark := page.Failed
		if f.Waivable {
			mark = page.Asking
		}
		p.point(mark, page.Plain, f.Text)
		if !slices.ContainsFunc(f.Tests, func(t testoutput.Test) bool { return t.Said != "" }) {
			lines := filled(f.Output)
			p.output(lines[max(len(lines)-2*p.most, 0):])
			continue
		}
		tests, rest := fitting(p, f.Tests)
		for _, test := range tests {
			p.Hang("  ", "  ", page.Bad, gate.NameOf(test.ID))
			p.output(ends(filled(test.Said), p.most))
		}
		rest()
	}
	rest()
	p.names(page.Failed, "Broken tests", briefly(list.Where(r.Tests.Broken, func(id testoutput.ID) bool {
		return !slices.ContainsFunc(r.Failures, func(f Failure) bool {
			return slices.ContainsFunc(f.Tests, func(t testoutput.Test) bool { return t.ID == id && t.Said != "" })
		})
	})))
}

// filled returns the lines of an output, but for blank ones, rules and underlines.
func filled(output string) []string {
	return list.Where(strings.Split(text.Clean(output), "\n"), func(line string) bool { return strings.Trim(line, " \t-=^~") != "" })
}

// ends keeps n lines of each end, since some runners put the message first and some last.
func ends(lines []string, n int) []string {
	if len(lines) <= 2*n {
		return lines
	}
	return slices.Concat(lines[:n-1], []string{"…"}, lines[len(lines)-n:])
}

func (p sheet) output(lines []string) {
	const longest = 300
	for _, line := range lines {
		p.Hang("    ", "    ", page.Code, text.Head(line, longest))
	}
}
