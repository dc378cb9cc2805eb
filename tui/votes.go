package tui

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/schemas"
	"okstra/tui/internal/keys"
	"okstra/tui/internal/layout"
	"okstra/tui/internal/look"
	"okstra/tui/internal/reading"
)

const (
	classWidth = len("x partial-consensus")
	// A finding's title keeps this much before the workers' names give way to numbers.
	titleWidth = 30
)

// The votesScreen is the table of findings by workers.
type votesScreen struct {
	*runScreen
	list layout.List
}

func (v *votesScreen) actions() []action {
	if v.list.Resize(len(v.state.Findings)); len(v.state.Findings) == 0 {
		return []action{on(keys.Votes, v.back).hidden()}
	}
	return []action{
		on(keys.Open, func() { v.push(&findingScreen{votesScreen: v, id: v.state.Findings[v.list.At].ID}) }).as("finding"),
		onKey(keys.Move, v.list.Move),
		on(keys.Votes, v.back).hidden(),
	}
}

// voters are the workers that have a column: the analysers, and whoever else raised a finding.
func (v *votesScreen) voters() []string {
	var ids []string
	for _, w := range v.state.Workers {
		raised := func(f schemas.Finding) bool { return slices.Contains(f.Authors, w.ID) }
		if w.Role == run.RoleAnalyser || slices.ContainsFunc(v.state.Findings, raised) {
			ids = append(ids, w.ID)
		}
	}
	return ids
}

func (v *votesScreen) draw(width, height int) page {
	p, t := page{title: v.runTitle(v.ref), aside: v.figures()}, v.theme
	findings, voters := v.state.Findings, v.voters()
	if width -= 2; len(findings) == 0 {
		p.rows = layout.Inset(look.Wrap(t.Dim.Render("No findings so far. They show here when the first batch is in."), width), width+2)
		return p
	}
	heads, legend := v.heads(voters, width)
	legend = legend[:min(len(legend), height/4)]
	class := classWidth
	if look.Width(strings.Join(heads, " "))+titleWidth+class > width {
		class = 1
	}
	right := strings.Join(heads, " ") + "  " + look.Fit("class", class)
	if class == 1 {
		right = strings.Join(heads, " ") + "   "
	}
	rows := []string{t.Dim.Render(look.Spread("  "+text.Count(len(findings), "finding"), right, width))}
	for i := range v.list.Window(len(findings), height-1-len(legend)) {
		rows = append(rows, v.row(findings[i], i == v.list.At, voters, heads, class, width))
	}
	p.rows = layout.Inset(append(layout.Fill(rows, height-len(legend)), legend...), width+2)
	return p
}

// heads returns the title of each worker's column, and the legend that explains the table.
func (v *votesScreen) heads(voters []string, width int) (heads, legend []string) {
	t := v.theme
	explain := func(glyph look.Glyph, word string) string { return glyph.String() + " " + t.Dim.Render(word) }
	legend = look.Wrap(strings.Join([]string{
		explain(look.Glyph{Shape: look.Author, Style: t.Accent}, "author"), explain(t.Verdict(schemas.Agree), "agrees"),
		explain(t.Verdict(schemas.Supplement), "adds"), explain(t.Verdict(schemas.Disagree), "disagrees"),
		explain(t.Verdict(schemas.VerificationError), "failed"), explain(t.Verdict(""), "no vote"),
	}, "  "), width)
	var numbers, names []string
	for i, id := range voters {
		heads, numbers = append(heads, text.Line(id)), append(numbers, strconv.Itoa(i+1))
		names = append(names, numbers[i]+"="+heads[i])
	}
	if look.Width(strings.Join(heads, " "))+titleWidth+classWidth <= width {
		return heads, legend
	}
	return numbers, append(look.Wrap(t.Dim.Render(strings.Join(names, " ")), width), legend...)
}

func (v *votesScreen) row(f schemas.Finding, selected bool, voters, heads []string, class, width int) string {
	var cells strings.Builder
	for i, voter := range voters {
		column := look.Width(heads[i])
		cells.WriteString(look.Pad(look.Spaces((column-1)/2)+v.stance(f, voter).String(), column+1))
	}
	glyph, name := v.theme.Class(f.Class), cmp.Or(text.Line(string(f.Class)), "in the queue")
	if f.Rejected() && f.Class != schemas.WorkerUnique {
		glyph, name = v.theme.Class(schemas.WorkerUnique), "citation not found"
	}
	verdict := glyph.String()
	if class > 1 {
		verdict = look.Fit(glyph.With(look.Truncate(name, class-2)), class)
	}
	left := v.pointed(selected) + v.theme.Dim.Render(text.Line(f.ID)) + " " + v.picked(text.Line(f.Title), selected)
	return look.Spread(left, cells.String()+" "+verdict, width)
}

// stance is where a worker stands on a finding: its last valid vote counts.
func (v *votesScreen) stance(f schemas.Finding, worker string) look.Glyph {
	if slices.Contains(f.Authors, worker) {
		return look.Glyph{Shape: look.Author, Style: v.theme.Accent}
	}
	var last schemas.Vote
	for _, vote := range f.Votes {
		failed := vote.Verdict == schemas.VerificationError && last.Verdict != ""
		// Within a round, disagreeing with a part of a merged finding is disagreeing with the whole.
		outweighed := vote.Round == last.Round && last.Verdict == schemas.Disagree
		if vote.Worker == worker && !failed && !outweighed {
			last = vote
		}
	}
	return v.theme.Verdict(last.Verdict)
}

// The findingScreen shows one finding with its cited code and each voter's reason.
type findingScreen struct {
	*votesScreen
	id     string
	window layout.Pager
	lines  layout.Memo[drawKey, []string]
}

// index follows the finding into the one that it is merged with.
func (s *findingScreen) index() int {
	return max(slices.IndexFunc(s.state.Findings, func(f schemas.Finding) bool { return f.Is(s.id) }), 0)
}

func (s *findingScreen) actions() []action {
	findings := s.state.Findings
	if len(findings) == 0 {
		return nil
	}
	return []action{
		onKey(keys.Move, s.window.Move).as("scroll").shownIf(s.window.Scrolls()),
		onKey(keys.Sideways, func(key string) {
			s.list.At = layout.Cycle(s.index(), len(findings), key)
			*s = findingScreen{votesScreen: s.votesScreen, id: findings[s.list.At].ID}
		}).as("finding").shownIf(len(findings) > 1),
	}
}

func (s *findingScreen) draw(width, height int) page {
	p, findings := page{title: s.runTitle(s.ref), aside: s.figures()}, s.state.Findings
	if len(findings) == 0 {
		return p
	}
	lines := s.lines.Get(s.drawKey(width, 0), func() []string {
		return reading.Finding(s.theme, findings[s.index()], min(width-2, readingWidth))
	})
	rows := s.window.Window(lines, height-1)
	label := join(fmt.Sprintf("finding %d of %d", s.index()+1, len(findings)), s.window.Place())
	p.rows = layout.Inset(append([]string{s.rule(s.theme.Dim.Render(label), width-2)}, rows...), width)
	return p
}
