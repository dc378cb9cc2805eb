package schemas

// ImprovementScan answers the analyse step of improvement-discovery.
type ImprovementScan struct {
	Findings  []Improvement `json:"findings" main:"true"`
	Questions []Question    `json:"questions"`
	Trouble   string        `json:"trouble,omitempty" lenient:"true" doc:"a tool or file that failed you, if any"`
}

// Common returns the scan as plain findings, in the same order.
func (s ImprovementScan) Common() Analysis {
	common := Analysis{Questions: s.Questions}
	for _, improvement := range s.Findings {
		common.Findings = append(common.Findings, improvement.Claim)
	}
	return common
}

// An Improvement is a claim that something is worth a task of its own.
type Improvement struct {
	Claim
	Lens   Lens              `json:"lens"`
	Effort ImprovementEffort `json:"effort"`
	Next   ImprovementStart  `json:"next"`
}

// A Lens is one thing to look for in a scan.
type Lens string

// Lenses lists every [Lens].
func Lenses() []string {
	return []string{"correctness", "security", "performance", "reliability", "architecture", "readability", "tests", "docs"}
}

func (Lens) values() []string { return Lenses() }

// ImprovementEffort is how much work an improvement is.
type ImprovementEffort string

func (ImprovementEffort) values() []string { return []string{"small", "medium", "large"} }

// ImprovementStart is the task type that an improvement's task should start with.
type ImprovementStart string

// The task types to start with.
const (
	StartWithRequirements ImprovementStart = "requirements-discovery"
	StartWithDiagnosis    ImprovementStart = "error-analysis"
	StartWithPlanning     ImprovementStart = "implementation-planning"
)

func (ImprovementStart) values() []string {
	return names(StartWithRequirements, StartWithDiagnosis, StartWithPlanning)
}

// ImprovementRanking is the body of an improvement-discovery draft.
type ImprovementRanking struct {
	Ranking []string `json:"ranking" doc:"F-001"`
}
