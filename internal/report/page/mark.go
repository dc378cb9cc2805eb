package page

import (
	"cmp"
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
func StatusMark(s schemas.Status) string { return cmp.Or(statusMarks[s], Waiting) }

var statusMarks = map[schemas.Status]string{
	schemas.Running:          Live,
	schemas.Completed:        Done,
	schemas.AwaitingInput:    Asking,
	schemas.Interrupted:      Paused,
	schemas.Cancelled:        Stopped,
	schemas.Blocked:          Failed,
	schemas.ContractViolated: Alert,
}

// DispatchMark returns the mark of a dispatch's status.
func DispatchMark(s schemas.DispatchStatus) string { return cmp.Or(dispatchMarks[s], Waiting) }

var dispatchMarks = map[schemas.DispatchStatus]string{
	schemas.DispatchRunning:   Live,
	schemas.DispatchCompleted: Done,
	schemas.DispatchTimeout:   Late,
	schemas.DispatchError:     Failed,
	schemas.DispatchNotRun:    Absent,
	schemas.DispatchPaused:    Waiting,
}

// ClassMark returns the mark of a finding's class.
func ClassMark(c schemas.Class) string { return cmp.Or(classMarks[c], Waiting) }

var classMarks = map[schemas.Class]string{
	schemas.FullConsensus:    Done,
	schemas.Reproduced:       Done,
	schemas.PartialConsensus: Partly,
	schemas.WorkerUnique:     Failed,
	schemas.Contested:        Split,
	schemas.Unverified:       Asking,
}

// VerdictMark returns the mark of a vote.
func VerdictMark(v schemas.Verdict) string { return cmp.Or(verdictMarks[v], Waiting) }

var verdictMarks = map[schemas.Verdict]string{
	schemas.Agree:             Done,
	schemas.Supplement:        Plus,
	schemas.Defend:            Author,
	schemas.Disagree:          Failed,
	schemas.Withdraw:          Failed,
	schemas.VerificationError: Alert,
}
