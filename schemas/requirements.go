package schemas

// A RequestAnalysis is the body of a requirements-discovery report.
type RequestAnalysis struct {
	Kind            RequestKind         `json:"kind"`
	Requirements    []StatedRequirement `json:"requirements"`
	MissingEvidence []string            `json:"missingEvidence"`
	Children        []ChildTask         `json:"children"`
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
