package page

import (
	"strings"

	"okstra/schemas"
)

// The marks, each one cell wide. A text that starts with one is shown in its tone,
// which is how plain text gets colour and still reads without it.
const (
	Done    = "✓"
	Failed  = "✗"
	Live    = "●"
	Waiting = "○"
	Asking  = "?"
	Alert   = "!"
	Paused  = "‖"
	Stopped = "■"
	Late    = "◷"
	Partly  = "◐"
	Split   = "≠"
	Plus    = "+"
	Absent  = "–"
	Author  = "◆"
	Pointer = "›"
)

// A Tone is the role of a piece of text.
type Tone string

// The tones.
const (
	Plain   Tone = ""
	Strong  Tone = "strong"
	Dim     Tone = "dim"
	Accent  Tone = "accent"
	Good    Tone = "good"
	Warn    Tone = "warn"
	Bad     Tone = "bad"
	Heading Tone = "heading"
	Rule    Tone = "rule"
	Code    Tone = "code"
)

// Tones lists every [Tone] but [Plain].
func Tones() []Tone { return []Tone{Strong, Dim, Accent, Good, Warn, Bad, Heading, Rule, Code} }

// Marked splits s into its leading mark, if it has one, and the rest.
func Marked(s string) (mark, rest string, tone Tone) {
	mark, rest, _ = strings.Cut(s, " ")
	switch mark {
	case Done, Partly, Plus:
		return mark, rest, Good
	case Failed, Late:
		return mark, rest, Bad
	case Asking, Alert, Paused, Split:
		return mark, rest, Warn
	case Live, Author:
		return mark, rest, Accent
	case Waiting, Stopped, Absent:
		return mark, rest, Dim
	default:
		return "", s, Plain
	}
}

// ToneOf returns the tone of a short text, such as a cell: that of its mark, or of the result that it names.
func ToneOf(s string) Tone {
	switch s {
	case "PASS":
		return Good
	case "FAIL":
		return Bad
	}
	_, _, tone := Marked(s)
	return tone
}

// StatusMark returns the mark of a run's status.
func StatusMark(s schemas.Status) string {
	switch s {
	case schemas.Running:
		return Live
	case schemas.Completed:
		return Done
	case schemas.AwaitingInput:
		return Asking
	case schemas.Interrupted:
		return Paused
	case schemas.Cancelled:
		return Stopped
	case schemas.Blocked:
		return Failed
	case schemas.ContractViolated:
		return Alert
	default:
		return Waiting
	}
}

// DispatchMark returns the mark of a dispatch's status.
func DispatchMark(s schemas.DispatchStatus) string {
	switch s {
	case schemas.DispatchRunning:
		return Live
	case schemas.DispatchCompleted:
		return Done
	case schemas.DispatchTimeout:
		return Late
	case schemas.DispatchError:
		return Failed
	case schemas.DispatchNotRun:
		return Absent
	default:
		return Waiting
	}
}

// ClassMark returns the mark of a finding's class.
func ClassMark(c schemas.Class) string {
	switch c {
	case schemas.FullConsensus, schemas.Reproduced:
		return Done
	case schemas.PartialConsensus:
		return Partly
	case schemas.WorkerUnique:
		return Failed
	case schemas.Contested:
		return Split
	case schemas.Unverified:
		return Asking
	default:
		return Waiting
	}
}

// VerdictMark returns the mark of a vote.
func VerdictMark(v schemas.Verdict) string {
	switch v {
	case schemas.Agree:
		return Done
	case schemas.Supplement:
		return Plus
	case schemas.Defend:
		return Author
	case schemas.Disagree, schemas.Withdraw:
		return Failed
	case schemas.VerificationError:
		return Alert
	default:
		return Waiting
	}
}
