package review

import (
	"testing"

	"okstra/schemas"
)

func TestWhatBecomesOfAnEarlierBlocker(t *testing.T) {
	cited := schemas.Citation{Path: "cart.go", Line: 4, Quote: "total / count"}
	now := func(title string, severity schemas.Severity, class schemas.Class) []schemas.Finding {
		return []schemas.Finding{{ID: "F-001", Title: title, Severity: severity, Class: class, Evidence: []schemas.Evidence{{Citation: cited, Check: schemas.CheckOK}}}}
	}
	says, silent := answer{Mended: []string{"1/F-001"}}, answer{}
	for name, c := range map[string]struct {
		touched, changed bool
		findings         []schemas.Finding
		answers          []answer
		want             state
	}{
		"its file changed, and nobody raises it":  {true, true, nil, []answer{silent}, mended},
		"another file changed, and all say so":    {false, true, nil, []answer{says, says}, mended},
		"another file changed, and one is silent": {false, true, nil, []answer{says, silent}, unraised},
		"nothing changed, whatever they say":      {false, false, nil, []answer{says, says}, unraised},
		"raised again":                            {true, true, now("it  DIVIDES", schemas.Major, schemas.FullConsensus), []answer{says}, raised},
		"raised again, and undecided":             {true, true, now("It divides", schemas.Major, schemas.Contested), nil, raised},
		"raised in other words":                   {true, true, now("Zero", schemas.Major, schemas.FullConsensus), nil, raised},
		"a lesser fault on its line":              {false, false, now("Naming", schemas.Minor, schemas.FullConsensus), nil, unraised},
		"another fault on its line is voted down": {false, false, now("Overflow", schemas.Major, schemas.WorkerUnique), nil, unraised},
		"raised again, and voted down":            {false, false, now("It divides", schemas.Major, schemas.WorkerUnique), nil, overruled},
	} {
		old := earlierFinding{ID: "1/F-001", Title: "It divides", Blocks: true, Evidence: []schemas.Citation{cited}, Touched: c.touched}
		if got := fatesOf(earlierReview{Findings: []earlierFinding{old}, Changed: c.changed}, c.findings, c.answers)[0].state; got != c.want {
			t.Errorf("%s: state %d, want %d", name, got, c.want)
		}
	}
}
