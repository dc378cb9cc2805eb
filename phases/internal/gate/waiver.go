package gate

import (
	"fmt"
	"slices"
	"strings"

	"okstra/internal/text"
)

// A Hit is a sign that a check proves less than it seems to. Only the operator can waive one.
type Hit struct {
	Signal Signal `json:"signal"`
	File   string `json:"file,omitempty"`
	Line   int    `json:"line,omitempty"`
	// About is the command, the mutant or the files, for a hit that is at no one line.
	About string `json:"about,omitempty"`
}

// Signal is a kind of hit: one of those below, or one of the scan's.
type Signal string

// The signals that come from running commands.
const (
	FailsOnBase    Signal = "fails-on-base"
	NoTestRan      Signal = "no-test-ran"
	Unseen         Signal = "unseen"
	Survivor       Signal = "surviving-mutant"
	NoMutantCaught Signal = "no-mutant-caught"
	Unconformed    Signal = "needs-conformance"
	UnbuiltRed     Signal = "red-did-not-build"
)

// ID is the name by which a waiver knows h.
func (h Hit) ID() string {
	if h.File != "" {
		return fmt.Sprintf("%s:%d %s", h.File, h.Line, h.Signal)
	}
	return fmt.Sprintf("%s %s", h.Signal, text.Line(h.About))
}

// A Waiver is the operator's decision to go on in spite of a hit.
type Waiver struct {
	Hit            string `json:"hit" yaml:"hit"`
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
	return fmt.Sprintf("%s (waived by %s: %s)", w.What, w.AcknowledgedBy, text.Line(w.Reason))
}

func (j *Judgement) waive(waivers []Waiver) {
	j.Waived = slices.Clone(j.Waived)
	j.Failures = slices.DeleteFunc(j.Failures, func(f Failure) bool {
		i := slices.IndexFunc(waivers, func(w Waiver) bool { return f.Hit != nil && w.Whole() && text.Line(w.Hit) == text.Line(f.Hit.ID()) })
		if i >= 0 {
			j.Waived = append(j.Waived, Waived{What: f.Text, Waiver: waivers[i]})
		}
		return i >= 0
	})
}
