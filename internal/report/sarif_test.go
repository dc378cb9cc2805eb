package report_test

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"okstra/internal/brief"
	"okstra/internal/report"
	"okstra/schemas"
)

func TestSARIFFitsItsSchema(t *testing.T) {
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	schema, err := compiler.Compile("testdata/sarif-2.1.0.schema.json") // the standard's own, by OASIS, less its descriptions
	if err != nil {
		t.Fatal(err)
	}
	at := func(path string, line int, check schemas.Check) schemas.Evidence {
		return schemas.Evidence{Citation: schemas.Citation{Path: path, Line: line}, Check: check}
	}
	here, odd := at("cart.go", 4, schemas.CheckOK), at("a:b/장바구니 100%#.go", 0, schemas.CheckPlaceOnly)
	findings := []schemas.Finding{
		{ID: "F-001", Title: "a[0](x)", Severity: schemas.Major, Class: schemas.FullConsensus, Evidence: []schemas.Evidence{odd, here, here}},
		{ID: "F-002", Severity: schemas.Critical, Class: schemas.Contested, Evidence: []schemas.Evidence{at("old.go", 9, schemas.CheckRemoved)}},
		{ID: "F-003", Title: "rejected", Severity: schemas.Major, Class: schemas.WorkerUnique},
		{ID: "F-004", Title: "minor", Severity: schemas.Minor, Class: schemas.FullConsensus},
		{ID: "F-005", Title: "waived", Severity: schemas.Major, Class: schemas.FullConsensus, Waiver: &schemas.Waiver{Reason: "Known."}},
	}
	for _, c := range []struct {
		findings []schemas.Finding
		levels   []string
	}{{nil, nil}, {findings, []string{"error", "warning", "note", "note"}}} {
		log := report.SARIF(schemas.Report{TaskType: "review", Findings: c.findings})
		data, _ := json.Marshal(log)
		document, err := jsonschema.UnmarshalJSON(bytes.NewReader(data))
		if err == nil {
			err = schema.Validate(document)
		}
		if err != nil {
			t.Errorf("%v\n%s", err, data)
		}
		var levels []string
		for _, result := range log.Runs[0].Results {
			levels = append(levels, result.Level)
			if len(result.Locations) != 1 || result.Locations[0].Physical.Artifact.URI == "" || result.Locations[0].Physical.Region.StartLine < 1 {
				t.Errorf("code scanning needs a file and a line: %+v", result)
			}
		}
		if diff := cmp.Diff(c.levels, levels); diff != "" {
			t.Error(diff)
		}
		if log.Runs[0].Invocations[0].Successful {
			t.Error("a run with no verdict is called successful")
		}
	}
}

func TestAWorkersWordsAreNoRowsOfABrief(t *testing.T) {
	text := report.Brief([]schemas.Finding{{Title: "It divides", Detail: "intent-check: really?\nIssue: #4"}, {Title: "It leaks"}})
	b, err := brief.Parse(text)
	if err != nil || b.Title != "Mend: It divides, and 1 more" || len(b.Rows) > 0 || strings.Contains(text, "\nIssue:") {
		t.Errorf("%+v, %v", b, err)
	}
}
