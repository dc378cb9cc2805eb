package report

import (
	"cmp"
	"net/url"
	"strings"

	"okstra/internal/code/cite"
	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/schemas"
)

const sarifSchema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

// A SARIFLog is a report's findings in SARIF 2.1.0, ready to be encoded as JSON.
type SARIFLog struct {
	Schema  string     `json:"$schema"`
	Version string     `json:"version"`
	Runs    []sarifRun `json:"runs"`
}

type (
	sarifRun struct {
		Tool struct {
			Driver sarifDriver `json:"driver"`
		} `json:"tool"`
		Invocations []sarifInvocation `json:"invocations"`
		Results     []sarifResult     `json:"results"`
		Properties  sarifConclusion   `json:"properties"`
	}
	sarifDriver struct {
		Name    string      `json:"name"`
		Version string      `json:"version,omitempty"`
		Rules   []sarifRule `json:"rules"`
	}
	sarifRule struct {
		ID          string    `json:"id"`
		Description sarifText `json:"shortDescription"`
		Full        sarifText `json:"fullDescription"`
		Help        sarifText `json:"help"`
	}
	sarifText struct {
		Text string `json:"text"`
	}
	sarifInvocation struct {
		Successful bool `json:"executionSuccessful"`
	}
	sarifConclusion struct {
		Task    string `json:"task"`
		Run     int    `json:"run"`
		Verdict string `json:"verdict"`
		Summary string `json:"summary"`
	}
	sarifResult struct {
		RuleID       string             `json:"ruleId"`
		Level        string             `json:"level"`
		Message      sarifText          `json:"message"`
		Locations    []sarifLocation    `json:"locations"`
		Related      []sarifLocation    `json:"relatedLocations,omitempty"`
		Suppressions []sarifSuppression `json:"suppressions,omitempty"`
		Properties   sarifFinding       `json:"properties"`
	}
	sarifFinding struct {
		ID       string           `json:"id"`
		Severity schemas.Severity `json:"severity"`
		Class    schemas.Class    `json:"class"`
		Upheld   bool             `json:"upheld"`
	}
	sarifLocation struct {
		ID       int `json:"id"`
		Physical struct {
			Artifact struct {
				URI  string `json:"uri"`
				Base string `json:"uriBaseId"`
			} `json:"artifactLocation"`
			Region sarifRegion `json:"region"`
		} `json:"physicalLocation"`
	}
	sarifRegion struct {
		StartLine int `json:"startLine"`
	}
	sarifSuppression struct {
		Kind          string `json:"kind"`
		Status        string `json:"status"`
		Justification string `json:"justification"`
	}
)

// noFile stands for the place of a finding that cites none. GitHub's code scanning refuses a whole log for one result with no location.
const noFile = "no-file-cited"

// SARIF returns r's findings but for the rejected ones. An upheld blocker is an error, an undecided one a warning, and the rest are notes.
func SARIF(r schemas.Report) SARIFLog {
	rule := "okstra/" + r.TaskType
	// A run that was blocked before its vote has no results, which must not read as a clean bill.
	judged := r.Verdict != "" && r.Status != schemas.ContractViolated && (r.Body != nil || r.Status == schemas.Completed)
	out := sarifRun{
		Invocations: []sarifInvocation{{judged}}, Results: []sarifResult{},
		Properties: sarifConclusion{r.Task, r.Run, r.Verdict, r.Summary},
	}
	out.Tool.Driver = sarifDriver{"okstra", strings.TrimPrefix(r.Build, "okstra "), []sarifRule{{
		rule, sarifText{"A worker's finding in " + r.TaskType}, sarifText{"A model raised this, and okstra's vote did not reject it."},
		sarifText{"Run `okstra show` for its evidence and votes."},
	}}}
	for _, f := range r.Findings {
		if upheld, rejected := run.Settled(f, r.Clarifications); !rejected {
			out.Results = append(out.Results, resultOf(f, rule, upheld))
		}
	}
	return SARIFLog{sarifSchema, "2.1.0", []sarifRun{out}}
}

func resultOf(f schemas.Finding, rule string, upheld bool) sarifResult {
	result := sarifResult{RuleID: rule, Level: "note", Properties: sarifFinding{f.ID, f.Severity, f.Class, upheld}}
	words := strings.TrimSpace(text.Line(f.Title) + "\n\n" + text.Clean(f.Detail))
	if !upheld {
		words = "Undecided: " + words
	}
	if f.Waiver != nil {
		words = "Waived: " + words
	}
	// In a SARIF message, "[text](target)" is a link.
	result.Message.Text = cmp.Or(strings.ReplaceAll(words, "](", `\](`), f.ID)
	switch {
	case f.Waiver != nil: // it stays a note, since code scanning reads no suppression
		result.Suppressions = []sarifSuppression{{"external", "accepted", f.Waiver.Reason}}
	case f.MayBlock() && upheld:
		result.Level = "error"
	case f.MayBlock():
		result.Level = "warning"
	}
	for i, e := range f.Evidence {
		if e.Invented() || cite.IsQuery(e.Citation) {
			continue
		}
		at := locationOf(i, e.Path, e.Line)
		if e.Check == schemas.CheckRemoved { // a removed line has no number in the file as it is
			at = locationOf(i, e.Path, 0)
		}
		if result.Locations == nil {
			result.Locations = []sarifLocation{at}
		} else {
			result.Related = append(result.Related, at)
		}
	}
	if result.Locations == nil {
		result.Locations = []sarifLocation{locationOf(0, noFile, 0)}
	}
	return result
}

// locationOf takes the first line for a whole file, since code scanning needs one.
func locationOf(id int, path string, line int) sarifLocation {
	at := sarifLocation{ID: id}
	at.Physical.Artifact.URI, at.Physical.Artifact.Base = (&url.URL{Path: path}).String(), "%SRCROOT%"
	at.Physical.Region.StartLine = max(line, 1)
	return at
}
