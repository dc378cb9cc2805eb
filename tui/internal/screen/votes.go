package screen

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"okstra/internal/report"
	"okstra/internal/run"
	"okstra/internal/run/stance"
	"okstra/internal/text"
	"okstra/schemas"
	"okstra/tui/internal/keys"
	"okstra/tui/internal/layout"
	"okstra/tui/internal/look"
	"okstra/tui/internal/reading"
	"okstra/tui/internal/view"
)

const (
	classWidth = len("x partial-consensus")
	// A finding's title keeps this much before the workers' names give way to numbers.
	titleWidth = 30
)

// The votes screen is the table of findings by workers.
type votes struct {
	env *view.Env
	run *view.Run
	// figures sums the run up for the header.
	figures func() string
	list    layout.List
}

func (v *votes) Actions() []view.Action {
	findings, back := v.run.State.Findings, view.On(keys.Votes, view.Back{}).Hidden()
	if v.list.Resize(len(findings)); len(findings) == 0 {
		return []view.Action{back}
	}
	f := findings[v.list.At]
	open := view.On(keys.Open, view.Push{Screen: &finding{env: v.env, run: v.run, of: v, id: f.ID}}).As("finding")
	return slices.Concat([]view.Action{open}, findingActions(v.env, v.run, f), []view.Action{view.OnKey(keys.Move, v.list.Move), back})
}

// voters are the workers that have a column: the analysers, and whoever else raised a finding.
func (v *votes) voters() []string {
	var ids []string
	for _, w := range v.run.State.Workers {
		raised := func(f schemas.Finding) bool { return slices.Contains(f.Authors, w.ID) }
		if w.Role == run.RoleAnalyser || slices.ContainsFunc(v.run.State.Findings, raised) {
			ids = append(ids, w.ID)
		}
	}
	return ids
}

func (v *votes) Draw(width, height int) view.Page {
	p, t := view.Page{Title: v.env.RunTitle(v.run.Ref), Aside: v.figures()}, v.env.Theme
	findings, voters := v.run.State.Findings, v.voters()
	if width -= 2; len(findings) == 0 {
		p.Rows = layout.Inset(look.Wrap(t.Dim.Render(t.T("No findings so far. They show here when the first batch is in.")), width), width+2)
		return p
	}
	heads, legend := v.heads(voters, width)
	legend = legend[:min(len(legend), height/4)]
	class := classWidth
	if look.Width(strings.Join(heads, " "))+titleWidth+class > width {
		class = 1
	}
	right := strings.Join(heads, " ") + "  " + look.Fit(t.T("class"), class)
	if class == 1 {
		right = strings.Join(heads, " ") + "   "
	}
	rows := []string{t.Dim.Render(look.Spread("  "+t.N(len(findings), "%d finding", "%d findings"), right, width))}
	for i := range v.list.Window(len(findings), height-1-len(legend)) {
		rows = append(rows, v.row(findings[i], i == v.list.At, voters, heads, class, width))
	}
	p.Rows = layout.Inset(append(layout.Fill(rows, height-len(legend)), legend...), width+2)
	return p
}

// heads returns the title of each worker's column, and the legend that explains the table.
func (v *votes) heads(voters []string, width int) (heads, legend []string) {
	t := v.env.Theme
	explain := func(glyph look.Glyph, word string) string { return glyph.String() + " " + t.Dim.Render(word) }
	legend = look.Wrap(strings.Join([]string{
		explain(look.Glyph{Shape: look.Author, Style: t.Accent}, t.Name("vote", "author")), explain(t.Verdict(schemas.Agree), t.Name("vote", "agrees")),
		explain(t.Verdict(schemas.Supplement), t.Name("vote", "adds")), explain(t.Verdict(schemas.Disagree), t.Name("vote", "disagrees")),
		explain(t.Verdict(schemas.VerificationError), t.Name("vote", "failed")), explain(t.Verdict(""), t.Name("vote", "no vote")),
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

func (v *votes) row(f schemas.Finding, selected bool, voters, heads []string, class, width int) string {
	var cells strings.Builder
	for i, voter := range voters {
		column := look.Width(heads[i])
		cells.WriteString(look.Pad(look.Spaces((column-1)/2)+v.stance(f, voter).String(), column+1))
	}
	glyph, name := v.env.Theme.Class(f.Class), cmp.Or(text.Line(v.env.Name("schemas.Class", string(f.Class))), v.env.T("in the queue"))
	if like, words := report.Exception(f); words != "" {
		glyph, name = v.env.Theme.Class(like), v.env.Stored(words)
	}
	verdict := glyph.String()
	if class > 1 {
		verdict = look.Fit(glyph.With(look.Truncate(name, class-2)), class)
	}
	left := v.env.Theme.Pointed(selected) + v.env.Theme.Dim.Render(text.Line(f.ID)) + " " + v.env.Theme.Picked(text.Line(f.Title), selected)
	return look.Spread(left, cells.String()+" "+verdict, width)
}

// stance is where a worker stands on a finding.
func (v *votes) stance(f schemas.Finding, worker string) look.Glyph {
	verdict := stance.Of(f, worker).Verdict
	if verdict == schemas.Defend {
		return look.Glyph{Shape: look.Author, Style: v.env.Theme.Accent}
	}
	return v.env.Theme.Verdict(verdict)
}

// The finding screen shows one finding with its cited code and each voter's reason.
type finding struct {
	env *view.Env
	run *view.Run
	// of is the table, whose selection follows this screen.
	of     *votes
	id     string
	window layout.Pager
	lines  layout.Memo[view.DrawKey, []string]
}

// index follows the finding into the one that it is merged with.
func (s *finding) index() int {
	return max(slices.IndexFunc(s.run.State.Findings, func(f schemas.Finding) bool { return f.Is(s.id) }), 0)
}

func (s *finding) Actions() []view.Action {
	findings := s.run.State.Findings
	if len(findings) == 0 {
		return nil
	}
	return append(findingActions(s.env, s.run, findings[s.index()]),
		view.OnKey(keys.Move, s.window.Move).As("scroll").ShownIf(s.window.Scrolls()),
		view.OnKey(keys.Sideways, func(key string) {
			s.of.list.At = layout.Cycle(s.index(), len(findings), key)
			*s = finding{env: s.env, run: s.run, of: s.of, id: findings[s.of.list.At].ID}
		}).As("finding").ShownIf(len(findings) > 1),
	)
}

func (s *finding) Draw(width, height int) view.Page {
	p, findings := view.Page{Title: s.env.RunTitle(s.run.Ref), Aside: s.of.figures()}, s.run.State.Findings
	if len(findings) == 0 {
		return p
	}
	lines := s.lines.Get(s.env.DrawKey(s.run, width, 0), func() []string {
		return reading.Finding(s.env.Theme, s.env.Reader(s.run), findings[s.index()], min(width-2, view.ReadingWidth))
	})
	rows := s.window.Window(lines, height-1)
	label := view.Join(s.env.T("finding %d of %d", s.index()+1, len(findings)), s.window.Place(s.env.Language))
	p.Rows = layout.Inset(append([]string{s.env.Theme.Rule(s.env.Theme.Dim.Render(label), width-2)}, rows...), width)
	return p
}
