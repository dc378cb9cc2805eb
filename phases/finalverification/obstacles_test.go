package finalverification

import (
	"fmt"
	"testing"

	"okstra/internal/brief"
	"okstra/phases/internal/assess/gate"
	"okstra/phases/internal/ledger"
	"okstra/schemas"
)

func TestABlockerHasASeverityAndTheTypeThatCanMendIt(t *testing.T) {
	v := ledger.Verification{
		Subject:  ledger.Subject{Stages: []int{1}},
		Causes:   []gate.Failure{{Kind: gate.CheckFailed}, {Kind: gate.CheckInconclusive}},
		Blocking: []gate.Blocker{{ID: "F-001", Severity: schemas.Critical}, {ID: "F-002", Severity: schemas.Major}},
	}
	notes := schemas.AcceptanceNotes{MendIn: []schemas.Mending{{Finding: "F-001", Phase: "implementation-planning"}, {Finding: "F-002", Phase: "release-handoff"}}}
	for _, usual := range []string{"implementation", "error-analysis"} {
		var got []string
		for _, o := range blockersOf(v, notes) {
			got = append(got, string(o.Severity), o.MendedBy)
		}
		if want := fmt.Sprintf("[major %s major final-verification critical implementation-planning major %[1]s]", usual); fmt.Sprint(got) != want {
			t.Errorf("got %s, want %s", got, want)
		}
		v.Stages = nil // the operator's own branch
	}
}

func TestAResidualRiskHasAnOwnerAndWhatWouldMakeItABlocker(t *testing.T) {
	probe := gate.Checks{{Kind: gate.Conformance, Command: "./probe", Advisory: true}}
	notes := schemas.AcceptanceNotes{ResidualRisks: []string{"Load", "Locale"}, RiskTerms: []schemas.RiskTerms{{Owner: "on-call", BlocksIf: "p95 doubles"}}}
	risks, warnings := risksOf(notes, gate.Judge(gate.Evidence{Asked: &gate.Demand{Checks: probe}}))
	if len(risks) != 3 || len(warnings) != 1 {
		t.Fatalf("the risks are %v, and the warnings %q", risks, warnings)
	}
	if got := fmt.Sprint(risks[:2]); got != "[Load (owner: on-call; a blocker if: p95 doubles) Locale (owner: the operator)]" {
		t.Errorf("the writer's are %s", got)
	}
	if r := risks[2]; r.Owner != theOperator || r.BlocksIf != "`./probe` fails when it is run again with its service at hand" {
		t.Errorf("a conformance miss is %+v", r)
	}
}

func TestConfigFilesAreHeldAgainstTheValuesOnRecord(t *testing.T) {
	const deployment = "kind: Service\n---\nspec:\n  replicas: 3 # for now\n  web: {port: 80}\n  api: {port: 81}\n"
	for _, c := range []struct {
		file, content, setting string
		holds                  bool
	}{
		{"prod.yaml", deployment, "replicas: 3", true},
		{"prod.yaml", deployment, "replicas: 30", false},
		{"prod.yaml", deployment, "spec.web.port = 80", true},
		{"prod.yaml", deployment, "port: 80", false},
		{"prod.yaml", deployment, "timeout: 5", false},
		{"config.json", `{"url": "https://shop.example", "debug": false}`, `"url": "https://shop.example"`, true},
		{".env.example", "# PORT=80\nexport PORT='81'\n", "PORT=80", false},
		{".env.example", "PORT=\"80\"\r\n", "PORT=80", true},
		{"app.toml", "[db]\npool = 5\n[cache]\npool = 9\n", "db.pool = 5", true},
		{"Dockerfile", "FROM  golang:1.26\n", "FROM golang:1.26", true},
	} {
		if got := hold(brief.Expectation{File: c.file, Setting: c.setting}, c.content); got.Holds != c.holds || !isSettings(c.file) {
			t.Errorf("%s", got)
		}
	}
}
