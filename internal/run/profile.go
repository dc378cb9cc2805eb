package run

import (
	"okstra/internal/list"
)

// A Profile is the declared part of a task type, read from its profile.yaml.
type Profile struct {
	Name string `yaml:"name"`
	// Workflow is raised by any change to the type's steps, answers or options; see docs/architecture.md.
	Workflow int `yaml:"workflow"`
	// About explains the type in one line.
	About string `yaml:"about"`
	// Entry marks a type that a new task can start with.
	Entry bool   `yaml:"entry"`
	Roles []Seat `yaml:"roles"`
	// Duties names the prompt templates that the type uses besides those of its roles and the vote's.
	Duties []string `yaml:"duties"`
	// Adversarial makes each finding prove itself to voters who try to refute it.
	Adversarial bool `yaml:"adversarial"`
	// Rounds is the most voting rounds on findings.
	Rounds int `yaml:"rounds"`
	// Phases are the stops of the console's phase bar.
	Phases []Phase `yaml:"phases"`
	// Routes are the next steps that the report writer may pick from.
	Routes []string `yaml:"routes"`
	// Options are the flags that only this type takes.
	Options []Option `yaml:"options"`
}

// A Seat says how many workers a role takes.
type Seat struct {
	Role Role `yaml:"role"`
	// Duty names the role's prompt template.
	Duty string `yaml:"duty"`
	// Count is the default number, and OptionalCount how many more are of use.
	Count                int `yaml:"count"`
	OptionalCount        int `yaml:"optionalCount"`
	MinDistinctProviders int `yaml:"minDistinctProviders"`
	// Most, if set, is how many it takes of a longer list in the config.
	Most int `yaml:"most"`
	// Writes marks analysers that change files, as an executor always does.
	Writes bool `yaml:"writes"`
	// Dynamic marks a role that is filled only when the operator asks for it.
	Dynamic bool `yaml:"dynamic"`
}

// Seat returns the seat of role, if the type has one.
func (p Profile) Seat(role Role) (Seat, bool) {
	return list.Find(p.Roles, func(s Seat) bool { return s.Role == role })
}

// An Option is a flag of one task type.
type Option struct {
	Name string `yaml:"name"`
	// Usage may hold a `NAME` in backticks for the value, as help text does.
	Usage   string   `yaml:"usage"`
	Switch  bool     `yaml:"switch"`
	Choices []string `yaml:"choices"`
}

// Role is a worker's part in a run.
type Role string

// The roles. Analysers raise findings and vote, whatever their duty. RoleLead marks the tile of the lead's own commands.
const (
	RoleAnalyser Role = "analyser"
	RoleCritic   Role = "critic"
	RoleWriter   Role = "report-writer"
	RoleExecutor Role = "executor"
	RoleLead     Role = "lead"
)

// Phase is a stop of the phase bar. A task type may have others besides these.
type Phase string

// The phases that the lead enters by itself.
const (
	PhaseIntake   Phase = "intake"
	PhaseAnalyse  Phase = "analyse"
	PhaseVote     Phase = "vote"
	PhaseReport   Phase = "report"
	PhasePlanVote Phase = "plan-vote"
	PhasePersist  Phase = "persist"
)
