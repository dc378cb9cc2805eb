package schemas

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"
	"strings"
)

// A Plan is the body of an implementation-planning report.
type Plan struct {
	Direction         string        `json:"direction" doc:"which, and how the plan realises it"`
	Files             []PlanFile    `json:"files"`
	TestSeams         []string      `json:"testSeams"`
	VariationPoints   []string      `json:"variationPoints"`
	NoVariationReason string        `json:"noVariationReason" doc:"only if there are none"`
	DesignInputs      []DesignInput `json:"designInputs"`
	Dependencies      []string      `json:"dependencies"`
	Risks             []string      `json:"risks"`
	Stages            []Stage       `json:"stages"`
	Validation        []string      `json:"validation" doc:"shell command for the whole task"`
	Rollback          []string      `json:"rollback" doc:"in order"`
	Requirements      []Coverage    `json:"requirements"`
	Decisions         []Decision    `json:"decisions"`
	Glossary          []Term        `json:"glossary"`
	// Design is no part of the writer's first answer.
	Design *Design `json:"design,omitempty" apart:"true"`
}

// A PlanFile is a file that a plan will touch.
type PlanFile struct {
	Path    string     `json:"path" doc:"in full, from the project root"`
	Action  FileAction `json:"action"`
	Summary string     `json:"summary" doc:"plain, at most 120 characters"`
	Details string     `json:"details"`
}

// FileAction is what a plan does to a file.
type FileAction string

// The actions.
const (
	FileCreate FileAction = "create"
	FileModify FileAction = "modify"
	FileDelete FileAction = "delete"
)

func (FileAction) values() []string { return names(FileCreate, FileModify, FileDelete) }

// A DesignInput is something that the plan still needs to know.
type DesignInput struct {
	Need     string      `json:"need"`
	Proposal string      `json:"proposal"`
	Status   InputStatus `json:"status"`
}

// InputStatus says whether work can go on with a design input's proposal.
type InputStatus string

// The statuses of a design input.
const (
	InputProvisional InputStatus = "provisional"
	InputBlocked     InputStatus = "blocked"
)

func (InputStatus) values() []string { return names(InputProvisional, InputBlocked) }

// A Stage is a part of a plan that is built, verified and shipped as one.
type Stage struct {
	Number    int       `json:"number"`
	Title     string    `json:"title"`
	DependsOn []int     `json:"dependsOn"`
	Exemption Exemption `json:"exemption"`
	// Pre holds the commands that must pass before any edit.
	Pre          []string     `json:"pre,omitempty" lenient:"true" doc:"command that passes before any edit"`
	Steps        []PlanStep   `json:"steps"`
	Retires      []Retirement `json:"retires"`
	ExitContract string       `json:"exitContract" doc:"what holds once it is done"`
	Validation   []string     `json:"validation" doc:"shell command"`
	Conformance  Conformance  `json:"conformance"`
}

// Exemption is the reason why a stage need not start with a failing test.
type Exemption string

// The exemptions.
const (
	ExemptNone       Exemption = "none"
	ExemptDocOnly    Exemption = "doc-only"
	ExemptConfigOnly Exemption = "config-only"
	ExemptPureRename Exemption = "pure-rename"
	ExemptRefactor   Exemption = "refactor"
)

func (Exemption) values() []string {
	return names(ExemptNone, ExemptDocOnly, ExemptConfigOnly, ExemptPureRename, ExemptRefactor)
}

// Exempt reports whether s may do without a failing test.
func (s Stage) Exempt() bool { return s.Exemption != "" && s.Exemption != ExemptNone }

// Red returns the steps of s whose tests must fail on its base.
func (s Stage) Red() []PlanStep {
	return slices.DeleteFunc(slices.Clone(s.Steps), func(step PlanStep) bool { return step.Kind != StepRed })
}

// A Retirement is a stage's leave to remove or skip a test, or with no Test all those of a file.
type Retirement struct {
	File string `json:"file"`
	Test string `json:"test" doc:"to remove or skip; empty for all"`
}

func (r Retirement) String() string {
	if r.File != "" && r.Test != "" {
		return r.Test + " (" + r.File + ")"
	}
	return r.Test + r.File
}

// StepKind is the part that a step has in showing that its stage works.
type StepKind string

// The kinds of step. A red one adds tests that fail, and a green one makes them pass.
const (
	StepRed   StepKind = "red"
	StepGreen StepKind = "green"
	StepOther StepKind = "other"
)

func (StepKind) values() []string { return names(StepRed, StepGreen, StepOther) }

func (k StepKind) mark() string { return strings.ToUpper(string(k)) + ":" }

// A PlanStep is one move within a stage.
type PlanStep struct {
	Kind    StepKind  `json:"kind"`
	Action  string    `json:"action"`
	Files   []string  `json:"files"`
	Command string    `json:"command" doc:"shell command"`
	Outcome string    `json:"outcome" doc:"as observed"`
	Cases   TestCases `json:"cases"`
}

// Label is the step as people read it: its action, after RED: or GREEN:.
func (s PlanStep) Label() string {
	if (s.Kind != StepRed && s.Kind != StepGreen) || s.Marked() == s.Kind {
		return s.Action
	}
	return s.Kind.mark() + " " + s.Action
}

// TestCases are what the tests of a red step cover.
type TestCases struct {
	Success  string `json:"success" doc:"red only"`
	Boundary string `json:"boundary"`
	Failure  string `json:"failure"`
}

// Conformance is a stage's check from the outside, or the reason for having none.
type Conformance struct {
	Command  string    `json:"command" doc:"prints QA-RESULT: PASS|FAIL, then REQ <id>: PASS|FAIL: why"`
	Requires Resources `json:"requires,omitzero"`
	// NeedsService makes the result advice only.
	NeedsService bool   `json:"needsService"`
	Exemption    string `json:"exemption" doc:"why no command"`
}

// Advises reports whether the script needs more than a checkout has, so that its result is only advice.
func (c Conformance) Advises() bool {
	return c.NeedsService || slices.ContainsFunc(c.Requires.List, func(r Resource) bool { return r != ResourceIO })
}

// A Resource is a real thing that code meets.
type Resource string

// The resources. All but io lie outside the checkout.
const (
	ResourceDB       Resource = "db"
	ResourceIO       Resource = "io"
	ResourceHTTP     Resource = "http"
	ResourceExternal Resource = "external"
)

func (Resource) values() []string {
	return names(ResourceDB, ResourceIO, ResourceHTTP, ResourceExternal)
}

// Resources are what a conformance script requires. A worker answers with the list, and report.json has it as one string.
type Resources struct {
	List []Resource
	// Words is the string that it was read from, if that is spelt otherwise. Votes were cast on it, so it is kept.
	Words string
}

func (r Resources) String() string { return cmp.Or(r.Words, strings.Join(names(r.List...), ", ")) }

// IsZero reports whether nothing is said of them.
func (r Resources) IsZero() bool { return r.String() == "" }

// MarshalText joins the list with commas.
func (r Resources) MarshalText() ([]byte, error) { return []byte(r.String()), nil }

// Coverage ties a requirement to the step that meets it.
type Coverage struct {
	ID        string `json:"id" doc:"R-001"`
	Statement string `json:"statement"`
	Stage     int    `json:"stage"`
	Step      int    `json:"step"`
	// Status is empty in a plan of the release, whose rows are all covered.
	Status CoverageStatus `json:"status,omitempty"`
	Note   string         `json:"note,omitempty" doc:"unless covered: why, C-NNN"`
}

// CoverageStatus says whether a plan meets a requirement.
type CoverageStatus string

// The statuses of a requirement's row.
const (
	Covered         CoverageStatus = "covered"
	Gap             CoverageStatus = "gap"
	CoverageBlocked CoverageStatus = "blocked"
	Deviation       CoverageStatus = "documented-deviation"
)

func (CoverageStatus) values() []string { return names(Covered, Gap, CoverageBlocked, Deviation) }

// A Decision is the draft of a decision record.
type Decision struct {
	Title        string   `json:"title"`
	Context      string   `json:"context"`
	Decision     string   `json:"decision"`
	Alternatives []string `json:"alternatives"`
	Consequences string   `json:"consequences"`
}

// A Term is an entry of the project's glossary.
type Term struct {
	Term    string `json:"term"`
	Meaning string `json:"meaning"`
}

// Digest identifies the plan's exact content.
func (p Plan) Digest() string {
	data, _ := json.Marshal(p) // strings, ints and bools always encode
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// Commands lists, once each, every command that the plan will have run.
func (p Plan) Commands() []string {
	var commands []string
	add := func(more ...string) {
		for _, command := range more {
			if command != "" && !slices.Contains(commands, command) {
				commands = append(commands, command)
			}
		}
	}
	for _, stage := range p.Stages {
		add(stage.Pre...)
		for _, step := range stage.Steps {
			add(step.Command)
		}
		add(stage.Validation...)
		add(stage.Conformance.Command)
	}
	add(p.Validation...)
	return commands
}
