package gate

import (
	"fmt"
	"slices"
	"strings"

	"okstra/internal/code/testscan"
	"okstra/internal/lang/say"
	"okstra/internal/text"
)

// A Hit is a sign that a check proves less than it seems to, or a secret in a commit. Only the operator can waive one.
type Hit struct {
	Signal Signal `json:"signal"`
	File   string `json:"file,omitempty"`
	Line   int    `json:"line,omitempty"`
	// About is the command, the mutant or the files. For a hit at a line, it says what was found there.
	About string `json:"about,omitempty"`
}

// Signal is a kind of hit: one of those below, or one of the scan's.
type Signal string

// The signals that come from running commands.
const (
	FailsOnBase    Signal = "fails-on-base"
	OldTestsFail   Signal = "old-tests-fail"
	NoTestRan      Signal = "no-test-ran"
	Unseen         Signal = "unseen"
	Survivor       Signal = "surviving-mutant"
	NoMutantCaught Signal = "no-mutant-caught"
	Unconformed    Signal = "needs-conformance"
	UnbuiltRed     Signal = "red-did-not-build"
	SourceSearch   Signal = "searches-source"
	MarkerFile     Signal = "marker-file"
	NoBehaviour    Signal = "no-behaviour"
	WrongKind      Signal = "wrong-kind"
)

// Retires reports whether h is about old tests that the change takes away. Those are one decision.
func (h Hit) Retires() bool { return h.Signal == OldTestsFail || testscan.Signal(h.Signal).Retires() }

// ID is the name by which a waiver knows h.
func (h Hit) ID() string {
	if h.File != "" {
		return fmt.Sprintf("%s:%d %s", h.File, h.Line, h.Signal)
	}
	return fmt.Sprintf("%s %s", h.Signal, text.Line(h.About))
}

// A Waiver is the operator's decision to go on in spite of a hit.
type Waiver struct {
	Hit string `json:"hit" yaml:"hit"`
	// About is that of a hit at a line. With it, the waiver follows the hit to another line of the file.
	About          string `json:"about,omitempty" yaml:"about,omitempty"`
	Reason         string `json:"reason" yaml:"reason"`
	AcknowledgedBy string `json:"acknowledgedBy" yaml:"acknowledgedBy"`
}

// Whole reports whether w has all that a waiver needs.
func (w Waiver) Whole() bool {
	return strings.TrimSpace(w.Hit) != "" && strings.TrimSpace(w.Reason) != "" && strings.TrimSpace(w.AcknowledgedBy) != ""
}

// Waived is a hit or a finding, with the waiver that keeps it from blocking.
type Waived struct {
	What string `json:"what"`
	Waiver
}

func (w Waived) String() string {
	return say.F("%s (waived by %s: %s)", w.What, w.AcknowledgedBy, text.Line(w.Reason))
}

func (w Waiver) names(h Hit) bool {
	return text.Line(w.Hit) == text.Line(h.ID()) && (w.About == "" || text.Line(w.About) == text.Line(h.About))
}

var lineOfID = text.Pattern(`:\d+( \S+)$`)

// follows reports whether h is the hit that w names, but for its line.
func (w Waiver) follows(h Hit) bool {
	w.Hit = lineOfID().ReplaceAllString(text.Line(w.Hit), fmt.Sprintf(":%d$1", h.Line))
	return w.About != "" && w.names(h)
}

// waive lets a waiver follow one hit only, and only if none is at its own line, so that a second hit of the same kind is not let through.
func (j *Judgement) waive(waivers []Waiver) {
	j.Waived = slices.Clone(j.Waived)
	spent := map[string]bool{}
	moved := func(w Waiver, h Hit) bool { return !spent[w.Hit+w.About] && w.follows(h) }
	for _, fits := range []func(Waiver, Hit) bool{Waiver.names, moved} {
		j.Failures = slices.DeleteFunc(j.Failures, func(f Failure) bool {
			i := slices.IndexFunc(waivers, func(w Waiver) bool { return f.Hit != nil && w.Whole() && fits(w, *f.Hit) })
			if i >= 0 {
				j.Waived, spent[waivers[i].Hit+waivers[i].About] = append(j.Waived, Waived{What: f.Text, Waiver: waivers[i]}), true
			}
			return i >= 0
		})
	}
}
