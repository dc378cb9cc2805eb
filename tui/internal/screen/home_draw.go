package screen

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/internal/run/next"
	"okstra/internal/text"
	"okstra/schemas"
	"okstra/tui/internal/keys"
	"okstra/tui/internal/layout"
	"okstra/tui/internal/look"
	"okstra/tui/internal/view"
)

// The widths of the columns on the right of a list, and the height of the selected task's details.
const (
	costWidth  = 8
	whenWidth  = 7
	placeWidth = 46
	detailRows = 4
)

func (h *Home) Draw(width, height int) view.Page {
	l := h.listing()
	p := view.Page{Title: h.title(l)}
	if !h.env.Loaded {
		return p
	}
	if len(h.env.Tasks) == 0 {
		p.Rows = layout.Inset(h.firstSteps(min(width-4, view.ModalWidth)), width)
		return p
	}
	p.Aside = view.Join(h.env.N(l.counts[allFilter], "%d task", "%d tasks"), h.env.Cost(l.usage), h.env.Tally(l.counts[liveFilter], "%d live"),
		h.env.Tally(l.counts[queuedFilter], "%d queued"), h.env.Tally(l.counts[readyFilter], "%d to ship"), h.env.NeedsYou())
	rows := []string{h.filterRow(l, width-2)}
	if h.searching || h.search.Value() != "" {
		line, column := h.search.Draw(h.env.Theme.Dim.Render(h.env.T("words of a key, title, finding or report")), width-4)
		if rows = append(rows, h.env.Theme.Key.Render("/")+" "+line); height < view.RoomyHeight {
			rows = rows[1:]
		}
		if h.searching {
			p.Cursor = &tea.Position{X: 3 + column, Y: len(rows) - 1}
		}
	} else if height >= view.RoomyHeight {
		rows = append(rows, "")
	}
	var about []string
	if height >= view.RoomyHeight && len(l.tasks) > 0 {
		about = layout.Fill(details(h.env, *l.tasks[h.list.At], width-2), detailRows)
	}
	// Where one row cannot hold both a title and a place, a task gets two.
	each := 1
	if width-2 < view.ReadingWidth && height >= view.RoomyHeight {
		each = 2
	}
	for i := range h.list.Window(len(l.tasks), (height-len(rows)-len(about))/each) {
		rows = append(rows, h.rows(*l.tasks[i], i == h.list.At, l.keyWidth, width-2, each)...)
	}
	if len(l.tasks) == 0 {
		rows = append(rows, h.env.Theme.Dim.Render("  "+h.env.T("No task matches.")))
	}
	p.Rows = layout.Inset(append(layout.Fill(rows, height-len(about)), about...), width)
	return p
}

func (h *Home) title(l listing) string {
	name := h.env.Project
	if h.shown.oneProject && h.shown.project != "" {
		name = filepath.Base(h.shown.project)
	}
	title := h.env.Theme.Strong.Render(text.Line(name))
	if others := len(l.projects) - 1; others > 0 && !h.shown.oneProject {
		title += h.env.Theme.Dim.Render(" " + h.env.N(others, "and %d other project", "and %d other projects"))
	}
	return title
}

// autoMark says that a task takes its steps by itself.
func autoMark(t look.Theme, task view.Task) string {
	if task.Chain == nil {
		return ""
	}
	return t.Accent.Render(t.T("auto"))
}

func (h *Home) firstSteps(width int) []string {
	t := h.env.Theme
	command := func(line, about string) []string {
		return append(layout.Hang("  ", t.Code.Render(line), width), layout.Hang("    ", t.Dim.Render(about), width)...)
	}
	first := t.T("No tasks yet.")
	if h.env.CanDecide {
		first += " " + t.T("Press %s and describe a bug or a change.", t.Key.Render(keys.New.String()))
	}
	return append([]string{""}, view.Paragraphs(
		look.Wrap(first, width),
		look.Wrap(t.T("Several coding agents then work on it side by side, vote on each other's findings, and ask you what only you can answer."), width),
		look.Wrap(t.T("From a shell:"), width),
		slices.Concat(
			command("okstra check", t.T("see what the tests show of your change; needs no agent")),
			command("okstra ship", t.T("have your branch reviewed, and open its pull request")),
			command(`okstra fix "`+t.T("what goes wrong")+`"`, t.T("have the change made for you")),
			command("okstra doctor", t.T("see which agent CLIs are ready")),
			command("okstra demo", t.T("watch a run with scripted workers; needs no agent CLI"))))...)
}

func (h *Home) filterRow(l listing, width int) string {
	tabs := l.tabs(h.shown.filter)
	names := list.Map(tabs, func(f int) string { return fmt.Sprintf("%s %d", h.env.T(filters[f].name), l.counts[f]) })
	return h.env.Theme.Tabs(names, slices.Index(tabs, h.shown.filter), width)
}

func (h *Home) rows(task view.Task, selected bool, keyWidth, width, height int) []string {
	t := h.env.Theme
	glyph, place := place(h.env, task)
	place = view.Join(place, autoMark(t, task))
	if match := h.found[task.ID()]; match.Run.Task != "" {
		place = t.Accent.Render(match.Where) + " " + match.Excerpt
	}
	left, key, title := t.Pointed(selected)+glyph.String()+" ", text.Line(task.Name()), text.Line(cmp.Or(task.Title, task.Key))
	right := ""
	if width >= view.ModalWidth {
		right = t.Dim.Render(look.PadLeft(h.env.Cost(task.Usage()), costWidth) + look.PadLeft(h.env.When(task.Updated), whenWidth))
	}
	switch {
	case height > 1:
		where := look.Fit(t.Dim.Render(key), min(keyWidth, max(width-placeWidth-6, width/3)))
		return []string{look.Spread(left+t.Picked(title, selected), right, width), look.Spaces(look.Width(left)) + where + "  " + place}
	case width >= view.ReadingWidth:
		left += look.Fit(t.Picked(key, selected), min(keyWidth, width/4)) + "  " + look.Fit(place, placeWidth) + "  "
		return []string{look.Spread(left+title, right, width)}
	default:
		return []string{look.Spread(left+t.Picked(title, selected), right, width)}
	}
}

// place says where a task is in its lifecycle.
func place(env *view.Env, task view.Task) (look.Glyph, string) {
	t := env.Theme
	latest, ran := task.Latest()
	switch step := task.Next(); {
	case task.Fault != "":
		return t.Status(schemas.ContractViolated), t.Bad.Render(t.T("cannot be read"))
	case isQueued(task):
		about := t.Dim.Render(text.Line(cmp.Or(task.Turn.Type, step.Type)))
		if held, _ := heldBy(env, task.Turn); held != "" {
			about = t.Warn.Render(held)
		}
		return t.Status(""), t.T("queued #%d", task.Turn.Position) + t.Dim.Render(view.Dot) + about
	case atPulls(task):
		return pullsPlace(t, task.Watch)
	case isReady(task):
		return t.Status(schemas.AwaitingInput), t.Good.Render(t.T("ready to ship")) + t.Dim.Render(view.Dot+text.Line(latest.Type))
	case task.Moved != "":
		return t.Status(schemas.AwaitingInput), t.Warn.Render(t.T("moved since it passed")) + t.Dim.Render(view.Dot+text.Line(latest.Type))
	case !ran:
		return t.Status(""), t.Dim.Render(view.Join(t.T("not started"), text.Line(task.Suggested)))
	case countNeeds(task) > 0:
		return t.Status(schemas.AwaitingInput), t.Warn.Render(t.T("needs you")) + t.Dim.Render(view.Dot+text.Line(latest.Type))
	case latest.Status == schemas.Completed && step.Kind == next.Start:
		return t.Status(latest.Status), t.T("next") + t.Dim.Render(view.Dot+text.Line(step.Type))
	default:
		glyph := t.Status(latest.Status)
		return glyph, glyph.Style.Render(standingOf(t, latest)) + t.Dim.Render(view.Dot+text.Line(latest.Type))
	}
}

// standingOf is a word for how a run stands: the phase of a live one, and the status of any other.
func standingOf(t look.Theme, r run.Summary) string {
	switch {
	case r.Status == schemas.Running && r.Phase != "":
		return text.Line(t.Name("run.Phase", string(r.Phase)))
	case r.Status == schemas.Completed && stepAfter(r).Kind == next.Done:
		return t.T("done")
	default:
		return statusWord(t, r.Status, r.Verdict)
	}
}

// statusWord calls a run that has found a change at fault failed. Its status is that of one which could not go on.
func statusWord(t look.Theme, status schemas.Status, verdict string) string {
	if status == schemas.Blocked && verdict == string(schemas.Fail) {
		return t.Name("run", "failed")
	}
	return text.Line(t.Name("schemas.Status", string(status)))
}

// details shows a task's title, its way so far, and what comes next.
func details(env *view.Env, task view.Task, width int) []string {
	t := env.Theme
	trail := list.Map(task.Runs, func(r run.Summary) string { return t.Status(r.Status).String() + " " + text.Line(r.Type) })
	step, ran := task.Next(), len(task.Runs) > 0
	if step.Type != "" && step.Type != schemas.Done && (step.Run.Finished || !ran) {
		trail = append(trail, t.Status("").With(text.Line(step.Type)))
	}
	link := t.Border.Render(" ─ ")
	for len(trail) > 2 && look.Width(strings.Join(trail, link)) > width {
		trail = append([]string{t.Dim.Render(look.Ellipsis)}, trail[2:]...)
	}
	why := t.Dim.Render(text.Line(env.OfTask(task, step.Why)))
	switch _, held := heldBy(env, task.Turn); {
	case task.Fault != "":
		why = t.Bad.Render(text.Line(task.Fault))
	case isQueued(task) && held != "":
		why = t.Warn.Render(held)
	case isQueued(task):
		why = t.Dim.Render(t.T("It starts when its turn has come and fewer than `parallel` runs work."))
	case atPulls(task) && task.Watch.Why != "":
		why = text.Line(env.OfTask(task, task.Watch.Why))
	case task.Moved != "":
		why = t.Warn.Render(text.Line(env.OfTask(task, task.Moved)))
	case !ran && len(task.After) > 0:
		why = t.Dim.Render(t.T("Comes after %s.", text.Line(strings.Join(task.After, ", "))))
	}
	rows := []string{t.Rule(t.Strong.Render(text.Line(cmp.Or(task.Title, task.Key))), width), strings.Join(trail, link)}
	return append(rows, look.Wrap(why, width)...)
}
