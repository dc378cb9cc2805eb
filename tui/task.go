package tui

import (
	"fmt"

	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/schemas"
	"okstra/tui/internal/keys"
	"okstra/tui/internal/layout"
	"okstra/tui/internal/look"
)

// The taskScreen lists the runs of one task. Each opens on its report.
type taskScreen struct {
	*console
	key  string
	list layout.List
}

func (s *taskScreen) actions() []action {
	task := s.task(s.key)
	if s.list.Resize(len(task.Runs)); len(task.Runs) == 0 {
		return s.taskStep(task)
	}
	selected := task.Runs[s.list.At]
	actions := append([]action{on(keys.Open, func() { s.show(selected.Ref) })}, s.nextStep(selected)...)
	return append(actions, onKey(keys.Move, s.list.Move).shownIf(len(task.Runs) > 1))
}

func (s *taskScreen) draw(width, height int) page {
	task := s.task(s.key)
	var rows []string
	if height >= roomyHeight || len(task.Runs) == 0 || task.Fault != "" {
		rows = append(s.details(task, width-2), "")
	}
	for i := range s.list.Window(len(task.Runs), height-len(rows)) {
		rows = append(rows, s.row(task.Runs[i], i == s.list.At, width-2))
	}
	return page{
		title: s.runTitle(run.Ref{Task: s.key}), rows: layout.Inset(rows, width),
		aside: join(text.Count(len(task.Runs), "run"), cost(task.Usage()), s.needsYou()),
	}
}

func (s *taskScreen) row(r run.Summary, selected bool, width int) string {
	const typeWidth = len("implementation-option-selection #10")
	glyph, outcome := s.theme.Status(r.Status), standingOf(r)
	if r.Status == schemas.Completed && r.Verdict != "" {
		outcome = text.Line(r.Verdict)
	}
	name := s.picked(fmt.Sprintf("%s #%d", text.Line(r.Type), r.Seq), selected)
	left := s.pointed(selected) + glyph.String() + " " + look.Pad(name, typeWidth) + " " + glyph.Style.Render(outcome)
	if width < modalWidth {
		return left
	}
	return look.Spread(left, s.theme.Dim.Render(cost(r.Usage)+look.PadLeft(s.when(r.Started), whenWidth)), width)
}
