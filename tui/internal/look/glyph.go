package look

import (
	"charm.land/lipgloss/v2"

	"okstra/schemas"
)

// The shapes, each one cell wide.
const (
	Done     = "✓"
	Failed   = "✗"
	Live     = "●"
	Waiting  = "○"
	Asking   = "?"
	Alert    = "!"
	Paused   = "‖"
	Stopped  = "■"
	Late     = "◷"
	Partly   = "◐"
	Split    = "≠"
	Plus     = "+"
	Absent   = "–"
	Author   = "◆"
	Pointer  = "›"
	Ellipsis = "…"
)

// A Glyph is the shape and the style of a state.
type Glyph struct {
	Shape string
	Style lipgloss.Style
}

// String returns the shape in its style.
func (g Glyph) String() string { return g.Style.Render(g.Shape) }

// With returns the shape and a label, both in the glyph's style.
func (g Glyph) With(label string) string { return g.Style.Render(g.Shape + " " + label) }

// Status returns the glyph of a run's status.
func (t Theme) Status(s schemas.Status) Glyph {
	switch s {
	case schemas.Running:
		return Glyph{Live, t.Accent}
	case schemas.Completed:
		return Glyph{Done, t.Good}
	case schemas.AwaitingInput:
		return Glyph{Asking, t.Warn}
	case schemas.Interrupted:
		return Glyph{Paused, t.Warn}
	case schemas.Cancelled:
		return Glyph{Stopped, t.Dim}
	case schemas.Blocked:
		return Glyph{Failed, t.Bad}
	case schemas.ContractViolated:
		return Glyph{Alert, t.Bad}
	default:
		return Glyph{Waiting, t.Dim}
	}
}

// Dispatch returns the glyph of a dispatch's status, which is empty before the first.
func (t Theme) Dispatch(s schemas.DispatchStatus) Glyph {
	switch s {
	case schemas.DispatchRunning:
		return Glyph{Live, t.Accent}
	case schemas.DispatchCompleted:
		return Glyph{Done, t.Good}
	case schemas.DispatchTimeout:
		return Glyph{Late, t.Bad}
	case schemas.DispatchError:
		return Glyph{Failed, t.Bad}
	case schemas.DispatchNotRun:
		return Glyph{Absent, t.Warn}
	default:
		return Glyph{Waiting, t.Dim}
	}
}

// Class returns the glyph of a finding's class, which is empty while it is in the queue.
func (t Theme) Class(c schemas.Class) Glyph {
	switch c {
	case schemas.FullConsensus:
		return Glyph{Done, t.Good}
	case schemas.PartialConsensus:
		return Glyph{Partly, t.Good}
	case schemas.WorkerUnique:
		return Glyph{Failed, t.Bad}
	case schemas.Contested:
		return Glyph{Split, t.Warn}
	case schemas.Unverified:
		return Glyph{Asking, t.Warn}
	default:
		return Glyph{Waiting, t.Dim}
	}
}

// Verdict returns the glyph of a vote, which is empty until it is cast.
func (t Theme) Verdict(v schemas.Verdict) Glyph {
	switch v {
	case schemas.Agree:
		return Glyph{Done, t.Good}
	case schemas.Supplement:
		return Glyph{Plus, t.Good}
	case schemas.Disagree:
		return Glyph{Failed, t.Bad}
	case schemas.VerificationError:
		return Glyph{Alert, t.Warn}
	default:
		return Glyph{Waiting, t.Dim}
	}
}
