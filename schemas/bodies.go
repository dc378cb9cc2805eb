package schemas

// Diagnosis is the body of an error-analysis report.
type Diagnosis struct {
	Symptom        string  `json:"symptom" doc:"quoted from the brief"`
	Reproduced     bool    `json:"reproduced"`
	Causes         []Cause `json:"causes"`
	LeadingCause   string  `json:"leadingCause" doc:"a cause's id, or empty"`
	NextDiagnostic string  `json:"nextDiagnostic"`
}

// A Cause is one explanation of an error.
type Cause struct {
	ID        string   `json:"id" doc:"EA-001"`
	Statement string   `json:"statement"`
	Findings  []string `json:"findings" doc:"F-001"`
}

// A RequestAnalysis is the body of a requirements-discovery report.
type RequestAnalysis struct {
	Kind            RequestKind         `json:"kind"`
	Requirements    []StatedRequirement `json:"requirements"`
	MissingEvidence []string            `json:"missingEvidence"`
	Children        []ChildTask         `json:"children"`
	// Direction is set where there is nothing to compare, and the task goes on to planning.
	Direction string `json:"direction,omitempty" lenient:"true" doc:"only if asked for"`
}

// A RequestReading answers the analyse step of a requirements discovery that may spare the comparison of directions.
type RequestReading struct {
	Analysis
	Directions []string `json:"directions" lenient:"true" doc:"the mechanism, and where it goes"`
}

// RequestKind is what sort of work a brief asks for.
type RequestKind string

// The kinds of request.
const (
	RequestBug      RequestKind = "bugfix"
	RequestFeature  RequestKind = "feature"
	RequestRefactor RequestKind = "refactor"
	RequestOps      RequestKind = "ops"
	RequestMixed    RequestKind = "mixed"
)

func (RequestKind) values() []string {
	return names(RequestBug, RequestFeature, RequestRefactor, RequestOps, RequestMixed)
}

// A StatedRequirement is one thing that must be true when a task is done.
type StatedRequirement struct {
	ID        string   `json:"id" doc:"R-001"`
	Statement string   `json:"statement" doc:"one thing that can be checked"`
	Source    string   `json:"source" doc:"a quote of the brief, ES-001, an answer's id, or path:line"`
	Findings  []string `json:"findings" doc:"F-001"`
}

// A ChildTask is one part of a request that is really several.
type ChildTask struct {
	ID string `json:"id" doc:"a, b, c"`
	Idea
	After []string `json:"after" doc:"id of a child that must come first"`
}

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

// Proposals answers the analyse step of a selection that may do without a report writer.
type Proposals struct {
	Analysis
	Untested []string `json:"untested" lenient:"true" doc:"a fact that a direction hangs on, and reading cannot settle"`
}

// A Comparison is what the report writer makes of the candidate directions. The lead ranks them.
type Comparison struct {
	Candidates []Assessment `json:"candidates"`
	Facts      []OpenFact   `json:"facts"`
}

// An Assessment describes the candidate direction that one finding proposes.
type Assessment struct {
	Finding string   `json:"finding" doc:"F-001"`
	Named   bool     `json:"named"`
	Covers  []string `json:"covers" doc:"id of a requirement that it fully meets"`
	Exceeds []string `json:"exceeds" doc:"what it does that no requirement asks for"`
	Benefit string   `json:"benefit" doc:"one line"`
	Cost    string   `json:"cost" doc:"one line"`
	Scores  Scores   `json:"scores"`
}

// Scores rate a direction from 1, the worst, to 5.
type Scores struct {
	Correctness   int `json:"correctness"`
	Fit           int `json:"fit"`
	Simplicity    int `json:"simplicity"`
	Testability   int `json:"testability"`
	Reversibility int `json:"reversibility"`
}

// An OpenFact is something that a direction hangs on, and that an experiment can settle.
type OpenFact struct {
	Statement string   `json:"statement" doc:"true or false"`
	Test      string   `json:"test" doc:"the experiment that would tell"`
	Findings  []string `json:"findings" doc:"id of a candidate that fails if it is false"`
}

// A Selection is the body of an implementation-option-selection report.
type Selection struct {
	// Directions come best first.
	Directions []Direction `json:"directions"`
	Facts      []OpenFact  `json:"facts,omitempty"`
	// Picked is the id of the direction that goes on to planning.
	Picked string `json:"picked,omitempty"`
}

// A Direction is a candidate as the lead has judged it.
type Direction struct {
	ID     string `json:"id"`
	Title  string `json:"title"`
	Detail string `json:"detail"`
	Assessment
	Class Class `json:"class"`
	// Feasible and Infeasible count the workers who hold it so.
	Feasible   int `json:"feasible"`
	Infeasible int `json:"infeasible"`
	// Score is out of 100.
	Score int `json:"score"`
	// Flaws say why it cannot be picked.
	Flaws []string `json:"flaws,omitempty"`
}

// Trials answers the analyse step of a technical verification.
type Trials struct {
	Analysis
	Experiments []Experiment `json:"experiments"`
}

// An Experiment is one worker's test of one fact.
type Experiment struct {
	Fact    string     `json:"fact" doc:"TV-001"`
	Command string     `json:"command" doc:"as you ran it"`
	Output  string     `json:"output" doc:"the lines that decide, copied exactly"`
	Result  FactResult `json:"result"`
}

// FactResult is what became of a fact under test.
type FactResult string

// The results.
const (
	FactSupported    FactResult = "supported"
	FactRefuted      FactResult = "refuted"
	FactInconclusive FactResult = "inconclusive"
)

func (FactResult) values() []string { return names(FactSupported, FactRefuted, FactInconclusive) }

// A TrialReading is the report writer's part of a technical-verification report.
type TrialReading struct {
	Implications []string `json:"implications" doc:"what a result means for the choice of direction"`
}

// A SurveyPoint is one entry of an analysis, as the report writer words it.
type SurveyPoint struct {
	Name      string   `json:"name"`
	Statement string   `json:"statement"`
	Findings  []string `json:"findings" doc:"F-001"`
}

// ProjectMap is the body of a project-analysis draft.
type ProjectMap struct {
	Components   []SurveyPoint `json:"components"`
	EntryPoints  []SurveyPoint `json:"entryPoints"`
	Dependencies []SurveyPoint `json:"dependencies"`
	Integrations []SurveyPoint `json:"integrations"`
	Features     []SurveyPoint `json:"features"`
	Links        []SurveyLink  `json:"links" lenient:"true"`
	Revision     []ReviewReply `json:"revision" lenient:"true"`
}

// A SurveyLink says that one component of a map uses another.
type SurveyLink struct {
	From      string   `json:"from" doc:"a component's name"`
	To        string   `json:"to" doc:"a component's name"`
	Statement string   `json:"statement"`
	Findings  []string `json:"findings" doc:"F-001"`
}

// A Reviewable is an entry of an analysis that the operator's review may name.
type Reviewable struct {
	ID        string `json:"id"`
	Name      string `json:"name"`
	Statement string `json:"statement"`
}

// A ReviewReply is what a revision says to one id that the operator's review named.
type ReviewReply struct {
	ID       string   `json:"id" doc:"from the operator's review, if one is attached"`
	Answer   string   `json:"answer" doc:"what changed, or why nothing did"`
	Findings []string `json:"findings" doc:"F-001"`
}

// FeatureTrace is the body of a feature-analysis draft.
type FeatureTrace struct {
	Flow         []SurveyPoint `json:"flow"`
	Rules        []SurveyPoint `json:"rules"`
	StateChanges []SurveyPoint `json:"stateChanges"`
	OutsideCalls []SurveyPoint `json:"outsideCalls"`
	Tests        []SurveyPoint `json:"tests"`
	Revision     []ReviewReply `json:"revision" lenient:"true"`
}

// ChangeImpact is the body of a change-impact-analysis draft.
type ChangeImpact struct {
	Touches     []SurveyPoint `json:"touches"`
	MustStay    []SurveyPoint `json:"mustStay"`
	Constraints []SurveyPoint `json:"constraints"`
	Unknowns    []SurveyPoint `json:"unknowns" lenient:"true"`
	Revision    []ReviewReply `json:"revision" lenient:"true"`
}
