package schemas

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
