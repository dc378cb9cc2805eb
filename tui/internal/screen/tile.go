package screen

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"okstra/internal/report"
	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/schemas"
	"okstra/tui/internal/keys"
	"okstra/tui/internal/layout"
	"okstra/tui/internal/logs"
	"okstra/tui/internal/look"
	"okstra/tui/internal/view"
)

// A worker that has said nothing for this long shows for how long.
const silence = 15 * time.Second

// stepMark starts the line that sets one dispatch apart from the last in a log.
const stepMark = "── "

// A tile shows one worker in one state of its run.
type tile struct {
	of       *Run
	worker   run.Worker
	dispatch run.Dispatch
	// spent counts the tokens of the dispatches that have ended.
	spent int
	// clipped says that there was no room for all of its trouble when it was last drawn.
	clipped bool
	drawn   layout.Memo[tileKey, []string]
}

// A tileKey is all that can change a tile's look between two states.
type tileKey struct {
	live           logs.Live
	second         int64
	width, height  int
	selected, dark bool
}

func (t *tile) cached(width, height int, draw func() []string) []string {
	key := tileKey{live: t.live(), width: width, height: height, selected: t.isSelected(), dark: t.of.env.Theme.Dark}
	if t.running() || t.backingOff() {
		key.second = t.of.env.Now().Unix()
	}
	return t.drawn.Get(key, draw)
}

func (t *tile) live() logs.Live  { return t.of.run.Output[t.worker.ID] }
func (t *tile) name() string     { return text.Line(t.worker.ID) }
func (t *tile) isSelected() bool { return t.of.selected() == t && !t.of.run.FeedOnly }
func (t *tile) running() bool    { return t.dispatch.Running() && t.of.run.Live() }
func (t *tile) failed() bool     { return t.dispatch.Failure != "" && !t.backingOff() && !t.paused() }
func (t *tile) paused() bool     { return t.dispatch.Failure == schemas.FailurePaused }

func (t *tile) backingOff() bool {
	return t.of.run.Live() && !t.worker.Out && t.dispatch.RetryAt.After(t.of.env.Now())
}

// outOfTheWay reports whether this is the lead's tile, and the run has gone on to the workers.
// Between two of its commands it keeps its box, or the grid would jump about.
func (t *tile) outOfTheWay() bool {
	return t.worker.Role == run.RoleLead && !t.dispatch.Running() &&
		slices.ContainsFunc(t.of.tiles, func(other *tile) bool { return other.dispatch.Started.After(t.dispatch.Started) })
}

// pulse ignores one that an earlier dispatch left behind.
func (t *tile) pulse() run.Pulse {
	if pulse := t.live().Pulse; pulse.Dispatch == t.dispatch.Name && t.dispatch.Running() {
		return pulse
	}
	return run.Pulse{}
}

func (t *tile) glyph() look.Glyph {
	theme := t.of.env.Theme
	switch {
	case t.backingOff() || (t.running() && t.pulse().Limited):
		return look.Glyph{Shape: look.Late, Style: theme.Warn}
	case t.dispatch.Running() && !t.running():
		return theme.Status(schemas.Interrupted)
	case t.dispatch.Failure == schemas.FailureStopped:
		return theme.Status(schemas.Cancelled)
	case t.dispatch.Command != "" && t.dispatch.ExitCode != 0 && t.dispatch.Failure == "":
		return look.Glyph{Shape: look.Alert, Style: theme.Warn} // which may be just what a reproduction or a RED: check wants
	default:
		return theme.Dispatch(t.dispatch.Status)
	}
}

// doing names the step, or how it failed.
func (t *tile) doing() string {
	env := t.of.env
	switch d := t.dispatch; {
	case d.Status == "":
		return env.Name("tile", "waiting")
	case t.backingOff():
		return text.Line(env.Name("schemas.Step", string(d.Step)))
	case d.Failure == schemas.FailureStopped:
		return env.Name("tile", "stopped")
	case d.Failure == schemas.FailureStalled: // its status is that of a timeout
		return env.Name("schemas.Failure", string(d.Failure))
	case !d.Running() && d.Status != schemas.DispatchCompleted:
		return text.Line(env.Name("schemas.DispatchStatus", string(d.Status)))
	case d.Occasion == run.ByHand:
		return env.Name("tile", "by hand")
	case d.Repair:
		return env.Name("tile", "repair")
	default:
		return text.Line(cmp.Or(d.Gist(), env.Name("schemas.Step", string(d.Step))))
	}
}

// title leaves the model out before it cuts the step short.
func (t *tile) title(width int) string {
	theme := t.of.env.Theme
	head := t.glyph().String() + " " + theme.Strong.Render(t.name())
	detail := view.Dot + view.Join(text.Line(cmp.Or(t.worker.Model, t.dispatch.Model, t.pulse().Model)), t.doing())
	if look.Width(head+detail) > width {
		detail = view.Dot + t.doing()
	}
	return head + theme.Dim.Render(strings.TrimSuffix(detail, view.Dot))
}

func (t *tile) clock() string {
	end := t.dispatch.Ended
	if t.running() {
		end = t.of.env.Now()
	}
	if t.dispatch.Started.IsZero() || end.IsZero() {
		return ""
	}
	return t.of.env.Theme.Dim.Render(report.Stopwatch(end.Sub(t.dispatch.Started)))
}

func (t *tile) tokens() string {
	if tokens := t.spent + t.pulse().Tokens; tokens > 0 {
		return t.of.env.Theme.Dim.Render(t.of.env.T("%s tok", report.Tokens(tokens)))
	}
	return ""
}

// remark says why a worker is not getting on, if it is not.
func (t *tile) remark() string {
	env := t.of.env
	now, pulse, warn := env.Now(), t.pulse(), env.Theme.Warn
	heard := t.dispatch.Started
	if modified := t.live().Modified; modified.After(heard) {
		heard = modified
	}
	switch {
	case t.backingOff():
		return warn.Render(env.T("retry in %s, rate limit", report.Stopwatch(t.dispatch.RetryAt.Sub(now))))
	case t.of.run.FeedOnly || !t.of.run.Live():
		return ""
	case !t.running() || t.dispatch.Occasion == run.ByHand || t.dispatch.Delivery == run.Later:
		return t.steering()
	case pulse.Limited && pulse.RetryAt.After(now):
		return warn.Render(env.T("retry in %s, rate limit", report.Stopwatch(pulse.RetryAt.Sub(now))))
	case pulse.Limited:
		return warn.Render(env.T("rate limit"))
	case now.Sub(heard) >= silence:
		return warn.Render(env.T("silent %s", report.Stopwatch(now.Sub(heard))))
	default:
		return t.steering()
	}
}

// steering says what became of the latest note, or else why the worker was started again.
func (t *tile) steering() string {
	env, d := t.of.env, t.dispatch
	told, warn := env.Theme.Accent, env.Theme.Warn
	switch unpassed := len(t.of.run.State.Unpassed(d)) > 0; {
	case !d.Running() && (unpassed || d.Delivery == run.Later) && d.Failure == "":
		return warn.Render(env.T("note waits for its next dispatch"))
	case !d.Running():
		return ""
	case d.Occasion == run.ByHand:
		return told.Render(env.T("in your hands"))
	case unpassed || d.Delivery == run.ByContinuing:
		return told.Render(env.T("note on its way"))
	case d.Delivery == run.Later:
		return warn.Render(env.T("note waits; %s restarts with it", keys.Retry))
	case d.Delivery == run.InTurn:
		return told.Render(env.T("note sent within its turn"))
	case d.Occasion == run.AfterNote:
		return told.Render(env.T("continued with your note"))
	case d.Occasion == run.AfterStall:
		return warn.Render(env.T("stalled; second try"))
	default:
		return ""
	}
}

// trouble says how the dispatch failed and what to press, or else why it has no pane.
func (t *tile) trouble(width int) []string {
	d, r := t.dispatch, t.of
	var rows []string
	switch {
	case t.failed():
		rows = look.Wrap(t.glyph().Style.Render(text.Line(cmp.Or(r.reader().Words(d.Reason), r.env.Name("schemas.Failure", string(d.Failure))))), width)
		if r.env.CanDecide && r.run.State.Check(run.Command{Verb: run.Retry, Worker: t.worker.ID}) == nil {
			rows = append(rows, look.Wrap(r.env.T("Press %s to try again.", r.env.Theme.Key.Render(keys.Retry.String())), width)...)
		}
	case d.Fallback != "":
		rows = append(rows, r.env.Theme.Warn.Render(look.Truncate(r.env.T("in a pty: %s", text.Line(r.reader().Words(d.Fallback))), width)))
	}
	return rows
}

// body returns the end of the log, and under it any trouble.
func (t *tile) body(width, height int) []string {
	trouble := t.trouble(width)
	trouble = trouble[:min(len(trouble), max(height, 0))]
	log := t.live().Text
	if len(trouble) > 0 && t.dispatch.Reason != "" {
		log = strings.TrimSuffix(log, t.dispatch.Reason+"\n") // the trouble says it again
	}
	rows := lastRows(log, width, height-len(trouble))
	for i, row := range rows {
		if strings.HasPrefix(row, stepMark) {
			rows[i] = t.of.env.Theme.Dim.Render(row)
		}
	}
	return append(rows, trouble...)
}

func (t *tile) box(width, height int) []string {
	return t.cached(width, height, func() []string {
		clock := t.clock()
		box := layout.Box{
			Style: t.of.env.Theme.Border, TopRight: clock, BottomLeft: t.remark(), BottomRight: t.tokens(),
			TopLeft: t.title(width - 2*layout.Sides - look.Width(clock)),
		}
		if look.Width(box.BottomLeft+box.BottomRight) > width-2*layout.Sides {
			box.BottomRight = ""
		}
		if t.isSelected() {
			box.Style, box.Heavy = t.of.env.Theme.Accent, true
		}
		room := height - layout.Ends
		t.clipped = len(t.trouble(width-layout.Sides)) > room
		return box.Draw(layout.Fill(t.body(width-layout.Sides, room), room), width)
	})
}

// row is the tile on one line.
func (t *tile) row(nameWidth, width int) string {
	stepWidth := look.Width(t.of.env.Name("schemas.Step", string(schemas.StepPlanVote))) // the longest
	if t.dispatch.Command != "" {
		stepWidth = min(look.Width(t.doing())+1, width/3)
	}
	return t.cached(width, 1, func() []string {
		r, latest := t.of, t.remark()
		if latest == "" {
			said := slices.Concat(t.trouble(2*len(t.dispatch.Reason)+width), lastRows(t.live().Text, 4*width, 1), []string{""})
			latest = said[0]
		}
		left := r.env.Theme.Pointed(t.isSelected()) + t.glyph().String() + " " + look.Fit(r.env.Theme.Picked(t.name(), t.isSelected()), nameWidth) +
			"  " + r.env.Theme.Dim.Render(look.Fit(t.doing(), stepWidth)) + " " + latest
		right := t.clock()
		if width >= view.ModalWidth {
			right = t.tokens() + " " + look.PadLeft(right, len("00:00"))
		}
		t.clipped = t.failed() && look.Width(left+right) >= width-1
		return []string{look.Spread(left, right, width-1)}
	})[0]
}

// lastRows cleans and wraps only as much of the end of a log as fills height.
func lastRows(log string, width, height int) []string {
	var rows []string
	for log = strings.TrimRight(log, "\r\n"); log != "" && len(rows) < height; {
		start := strings.LastIndexByte(log, '\n') + 1
		wrapped := view.Prose(strings.TrimSuffix(log[start:], "\r"), width)
		slices.Reverse(wrapped)
		rows, log = append(rows, wrapped...), log[:max(start-1, 0)]
	}
	slices.Reverse(rows)
	return layout.Last(rows, height)
}
