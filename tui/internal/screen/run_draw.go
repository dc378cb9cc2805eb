package screen

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"okstra/internal/report"
	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/schemas"
	"okstra/tui/internal/keys"
	"okstra/tui/internal/layout"
	"okstra/tui/internal/look"
	"okstra/tui/internal/reading"
	"okstra/tui/internal/view"
)

// The feed, the commands, the notices and the findings each get at most these parts of the screen's height.
const (
	feedShare    = 7
	commandShare = 4
	noticeShare  = 6
	findingShare = 8
)

// longestFeed is how far back checkpoints scroll when they are all there is to see.
const longestFeed = 1000

// The chrome is what stands above and below the tiles or the report. It changes only with the state.
type chrome struct{ above, status, findings, notices, feed []string }

func (r *Run) Draw(width, height int) view.Page {
	p := view.Page{Title: view.Join(r.env.RunTitle(r.run.Ref), autoMark(r.env.Theme, r.task())), Aside: r.figures()}
	if !r.run.Loaded {
		p.Rows = layout.Inset(view.Prose(cmp.Or(r.run.Fault, r.env.T("Waiting for the run…")), width-2), width)
		return p
	}
	around := r.chrome.Get(r.env.DrawKey(r.run, width, height), func() chrome { return r.drawChrome(width, height) })
	room := height - len(around.above)
	// Each part below takes what it can while the tiles keep a row each.
	take := func(rows []string, keep int) []string {
		rows = layout.Last(rows, room-keep)
		room -= len(rows)
		return rows
	}
	status := take(around.status, 1)
	if r.reporting() {
		p.Rows = slices.Concat(around.above, r.drawReport(width, room), status)
		return p
	}
	notices := take(around.notices, len(r.tiles))
	if r.run.FeedOnly {
		p.Rows = slices.Concat(around.above, r.drawFeedAlone(around.feed, width, room), notices, status)
		return p
	}
	// Commands take their rows from the feed first, so that the tiles hold still as they come and go.
	commands := take(r.drawCommands(width, max(height/commandShare, 1)), len(r.tiles))
	feedRows := max(height/feedShare-len(commands), 1)
	feed := take(layout.Fill(layout.Last(around.feed, feedRows), feedRows), len(r.tiles))
	findings := around.findings[:max(min(len(around.findings), room-len(r.tiles)), 0)]
	room -= len(findings)
	tiles := layout.Fill(r.drawTiles(width, room, height*2/3), room)
	if trouble := r.clippedTrouble(width); trouble != nil {
		feed = layout.Fill(trouble, len(feed))
	}
	p.Rows = slices.Concat(around.above, tiles, findings, notices, commands, feed, status)
	return p
}

// clippedTrouble spells out a failure that its tile is too small for, since the remedy comes at its end.
func (r *Run) clippedTrouble(width int) []string {
	for _, t := range append([]*tile{r.selected()}, r.tiles...) {
		if t != nil && t.clipped && t.failed() {
			label, reason := t.glyph().String()+" "+r.env.Theme.Strong.Render(t.name())+" ", text.Line(r.reader().Words(t.dispatch.Reason))
			return layout.Inset(layout.Hang(label, strings.TrimPrefix(reason, t.name()+" "), width-2), width)
		}
	}
	return nil
}

// With no logs to show, each worker gets a row and the checkpoints get the rest.
func (r *Run) drawFeedAlone(feed []string, width, height int) []string {
	rows := append(r.drawTileRows(width, height*2/3), " "+r.env.Theme.Rule("", width-2))
	following := r.pager.AtEnd()
	window := r.pager.Window(feed, height-len(rows))
	if following {
		r.pager.Move("end")
		window = r.pager.Window(feed, height-len(rows))
	}
	return layout.Fill(append(rows, window...), height)
}

// figures sums the run up for the header, with what matters most at the end.
func (r *Run) figures() string {
	var running, limited, done, failed int
	for _, t := range r.tiles {
		switch d := t.dispatch; {
		case d.Running() || t.paused() && r.run.Live():
			running++
		case d.Status == "" || d.Failure == schemas.FailureStopped || t.worker.Role == run.RoleLead:
		case t.backingOff():
			limited++
		case d.Status == schemas.DispatchCompleted:
			done++
		default:
			failed++
		}
	}
	s, end := r.run.State, r.env.Now()
	standing := view.Join(r.env.Tally(running, "%d running"), r.env.Tally(limited, "%d waiting"), r.env.Tally(done, "%d done"), r.env.Tally(failed, "%d failed"))
	if r.run.Loaded && !r.run.Live() {
		verdict := ""
		if s.Outcome != nil {
			verdict = s.Outcome.Verdict
		}
		standing, end = r.env.Theme.Status(s.Status).With(statusWord(r.env.Theme, s.Status, verdict)), cmp.Or(s.Ended, s.Updated)
	}
	elapsed := ""
	if !s.Started.IsZero() {
		elapsed = r.env.Elapsed(cmp.Or(s.Ended, end).Sub(s.Started))
	}
	return view.Join(elapsed, r.env.Cost(s.Usage()), standing, r.env.NeedsYou())
}

// notices has them whole where they fit, and else the latest on a row each.
func (r *Run) notices(width, height int) []string {
	var whole, short []string
	add := func(mark, words string) {
		whole, short = append(whole, layout.Hang(mark+" ", words, width)...), append(short, mark+" "+words)
	}
	for _, notice := range r.run.State.Notices {
		add(r.env.Theme.Warn.Render(look.Alert), r.env.Theme.Dim.Render(text.Line(r.reader().Words(notice))))
	}
	for _, violation := range r.run.State.Violations {
		add(r.env.Theme.Bad.Render(look.Alert), r.env.Theme.Bad.Render(text.Line(r.reader().Words(violation))))
	}
	if len(whole) <= height {
		return whole
	}
	return layout.Last(short, height)
}

func (r *Run) drawChrome(width, height int) chrome {
	t, notices := r.env.Theme, r.notices(width-2, max(height/noticeShare, 1))
	if left := reading.Left(t.Language, r.run.State); left != "" && r.run.Live() && !r.run.FeedOnly {
		notices = slices.Insert(notices, 0, t.Dim.Render(look.Waiting+" "+t.T("Still to come: %s.", left)))
	}
	kept := max(height/feedShare, 1)
	if r.run.FeedOnly {
		kept = longestFeed
	}
	return chrome{
		above:    layout.Inset([]string{r.phaseBar(width - 2)}, width),
		findings: layout.Inset(append(reading.Matrix(t, r.run.State, width-2), findingsSoFar(r.env, r.run.State.Findings, width-2, height/findingShare)...), width),
		status:   layout.Inset(r.standing(width-2), width), notices: layout.Inset(notices, width), feed: layout.Inset(r.feed(kept), width),
	}
}

// feed returns the latest checkpoints, as sentences or as they are printed.
func (r *Run) feed(most int) []string {
	var rows []string
	for _, checkpoint := range slices.Backward(r.run.State.Feed) {
		line := checkpoint.Text
		if !r.literal {
			line = reading.Sentence(r.env.Language, r.reader(), line, startedBy(r.run.State, checkpoint.At))
		}
		if line = text.Line(line); line == "" {
			continue
		}
		if !checkpoint.At.IsZero() {
			line = checkpoint.At.In(r.env.Now().Location()).Format(time.TimeOnly) + "  " + line
		}
		if rows = append(rows, r.env.Theme.Dim.Render(line)); len(rows) == most {
			break
		}
	}
	slices.Reverse(rows)
	return rows
}

// startedBy leaves out the dispatches that came after a checkpoint, since a worker of a fix first writes and then reviews.
func startedBy(s run.State, at time.Time) run.State {
	if i := slices.IndexFunc(s.Dispatches, func(d run.Dispatch) bool { return d.Started.After(at) }); i >= 0 && !at.IsZero() {
		s.Dispatches = s.Dispatches[:i]
	}
	return s
}

// standing says what the run waits for, and what the operator can do about it.
func (r *Run) standing(width int) []string {
	s, t := r.run.State, r.env.Theme
	var rows []string
	say := func(glyph look.Glyph, words string) {
		rows = append(rows, layout.Hang(glyph.String()+" ", text.Clean(words), width)...)
	}
	if r.run.Fault != "" {
		say(t.Status(schemas.Blocked), r.run.Fault)
	}
	if !r.run.Live() && !s.Finished && s.Reason != "" {
		say(t.Status(s.Status), r.reader().Words(s.Reason))
	}
	if s.Teardown == run.TeardownKeep && slices.ContainsFunc(s.Dispatches, func(d run.Dispatch) bool { return d.Pane != nil }) {
		say(t.Status(schemas.Cancelled), t.T("The panes were kept. Close them with `okstra reclaim %s`.", r.run.Ref.Task))
	}
	if s.Outcome != nil && len(s.Outcome.Rerun) > 0 {
		say(t.Status(schemas.AwaitingInput), t.T("The report was not built on your answer to %s, so a re-run comes first.", strings.Join(s.Outcome.Rerun, ", ")))
	}
	if needs := s.Needs(); len(needs) > 0 && !r.env.Superseded(r.run.Ref) {
		hint := ""
		if r.env.CanDecide {
			hint = t.Key.Render(keys.Inbox.String()) + t.Dim.Render(" "+t.T("to decide"))
		}
		first := text.Line(needs[0].Question + " " + r.reader().Words(needs[0].Title))
		rows = append(rows, look.Spread(t.Status(schemas.AwaitingInput).With(first), hint, width))
	}
	return rows
}

func (r *Run) drawReport(width, height int) []string {
	lines := r.report.Get(r.env.DrawKey(r.run, width, 0), func() []string {
		lines := reading.Report(r.env.Theme, r.reader(), r.run.State.Report(), min(width-2, view.ReadingWidth))
		// The header names the run already, so the title goes to the end and the verdict comes first.
		gap := slices.Index(lines, "")
		return view.Paragraphs(lines[gap+1:], lines[:max(gap, 0)])
	})
	if height < 2 {
		return layout.Inset(layout.Fill(r.pager.Window(lines, height), height), width)
	}
	rows := layout.Fill(r.pager.Window(lines, height-1), height-1)
	place := r.pager.Place(r.env.Language)
	if place != "" {
		place = r.env.Theme.Dim.Render(place)
	}
	return layout.Inset(append(rows, r.env.Theme.Rule(place, width-2)), width)
}

// drawTiles returns a grid of boxes, or a row for each worker where boxes do not fit.
// The grid is chosen for the usual height, so that it stays as it is when a notice comes.
func (r *Run) drawTiles(width, height, usual int) []string {
	boxed, below := r.tiles, []string(nil)
	if i := slices.IndexFunc(r.tiles, (*tile).outOfTheWay); i >= 0 {
		boxed, below = slices.Delete(slices.Clone(boxed), i, i+1), []string{r.tiles[i].row(len(run.LeadID), width)}
	}
	room := height - len(below)
	if r.columns = cmp.Or(layout.Columns(len(boxed), width, min(room, usual)), layout.Columns(len(boxed), width, room)); r.columns == 0 {
		return r.drawTileRows(width, height)
	}
	var rows []string
	grid := slices.Collect(slices.Chunk(boxed, r.columns))
	for y, tiles := range grid {
		boxes := make([][]string, len(tiles))
		for x, t := range tiles {
			boxes[x] = t.box(layout.Share(width, len(tiles), x), layout.Share(room, len(grid), y))
		}
		rows = append(rows, layout.Beside(boxes...)...)
	}
	return append(rows, below...)
}

func (r *Run) drawTileRows(width, height int) []string {
	names := 0
	for _, t := range r.tiles {
		names = max(names, look.Width(t.name()))
	}
	var rows []string
	for i := range r.cursor.Window(len(r.tiles), height) {
		rows = append(rows, r.tiles[i].row(min(names, width/3), width))
	}
	return rows
}

func (r *Run) phaseBar(width int) string {
	s, t := r.run.State, r.env.Theme
	phases := s.Phases
	if s.Phase != "" && !slices.Contains(phases, s.Phase) {
		// A phase that the type does not list stands before the report, since that is the last to be worked on.
		at := slices.Index(phases, run.PhaseReport)
		if at < 0 {
			at = len(phases)
		}
		phases = slices.Insert(slices.Clone(phases), at, s.Phase)
	}
	at := slices.Index(phases, s.Phase)
	if s.Finished {
		at = len(phases)
	}
	var full, short []string
	for i, phase := range phases {
		name, glyph := text.Line(t.Name("run.Phase", string(phase))), t.Status("")
		switch {
		case i < at:
			glyph = t.Dispatch(passed(s, phase))
		case i == at:
			current := t.Status(s.Status).With(name + r.round())
			full, short = append(full, current), append(short, current)
			continue
		}
		full, short = append(full, glyph.String()+" "+t.Dim.Render(name)), append(short, glyph.String())
	}
	if bar := strings.Join(full, t.Border.Render(" ─ ")); look.Width(bar) <= width {
		return bar
	}
	return strings.Join(short, " ")
}

// passed says how the run got past a phase. One that is named after a step needs a worker's answer to it.
func passed(s run.State, phase run.Phase) schemas.DispatchStatus {
	step := schemas.Step(phase)
	workersSteps := []schemas.Step{schemas.StepAnalyse, schemas.StepExecute, schemas.StepVerify, schemas.StepVote, schemas.StepReport, schemas.StepPlanVote}
	if len(s.Batches) == 0 && s.Workflow == 0 { // a state read from PROGRESS lines has neither
		return schemas.DispatchCompleted
	}
	if phase == "check" && s.Outcome != nil && s.Outcome.Diff == "" && len(s.Dispatches) == 0 { // it judged no change
		return schemas.DispatchNotRun
	}
	if !slices.Contains(workersSteps, step) {
		return schemas.DispatchCompleted
	}
	status := schemas.DispatchNotRun
	for _, d := range s.Dispatches {
		if d.Step == step && d.Status == schemas.DispatchCompleted {
			return d.Status
		} else if d.Step == step {
			status = schemas.DispatchError
		}
	}
	return status
}

func (r *Run) round() string {
	switch s := r.run.State; {
	case s.Round == 0 || (s.Phase != run.PhaseVote && s.Phase != run.PhasePlanVote):
		return ""
	case s.Phase == run.PhaseVote && s.Rounds >= reading.VoteRound(s):
		return fmt.Sprintf(" %d/%d", reading.VoteRound(s), s.Rounds)
	default:
		return fmt.Sprintf(" %d", s.Round)
	}
}

// findingsSoFar returns a count of the findings, and under it as many of the weightiest as fit.
func findingsSoFar(env *view.Env, findings []schemas.Finding, width, height int) []string {
	if len(findings) == 0 {
		return nil
	}
	t := env.Theme
	var upheld, open, rejected []schemas.Finding
	for _, f := range findings {
		switch {
		case f.Upheld():
			upheld = append(upheld, f)
		case f.Rejected():
			rejected = append(rejected, f)
		default:
			open = append(open, f)
		}
	}
	standing := slices.Concat(upheld, open)
	slices.SortStableFunc(standing, func(a, b schemas.Finding) int { return cmp.Compare(weight(b), weight(a)) })
	count := view.Join(env.Tally(len(upheld), "%d upheld"), env.Tally(len(open), "%d open"), env.Tally(len(rejected), "%d rejected"))
	rows := []string{t.Rule(t.Strong.Render(t.N(len(findings), "%d finding so far", "%d findings so far"))+t.Dim.Render(view.Dot+count), width)}
	for _, f := range standing[:min(len(standing), height)] {
		class, _ := report.Exception(f)
		left := t.Class(class).String() + " " + t.Dim.Render(text.Line(f.ID)) + " " + text.Line(f.Title)
		rows = append(rows, look.Spread(left, t.Dim.Render(text.Line(t.Name("schemas.Severity", string(f.Severity)))), width))
	}
	return rows
}

func weight(f schemas.Finding) int {
	return slices.Index([]schemas.Severity{schemas.Major, schemas.Critical}, f.Severity)
}
