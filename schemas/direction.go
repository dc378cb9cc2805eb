package schemas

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
