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
