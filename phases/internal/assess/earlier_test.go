package assess

import (
	"testing"

	"okstra/schemas"
)

func TestWhatBecomesOfAnEarlierBlocker(t *testing.T) {
	cited := schemas.Citation{Path: "cart.go", Line: 4, Quote: "total / count"}
	now := func(title string, severity schemas.Severity, class schemas.Class) []schemas.Finding {
		return []schemas.Finding{{ID: "F-001", Title: title, Severity: severity, Class: class, Evidence: []schemas.Evidence{{Citation: cited, Check: schemas.CheckOK}}}}
	}
	says, silent := opinion{Mended: []string{"1/F-001"}}, opinion{}
	for name, c := range map[string]struct {
		touched, changed bool
		findings         []schemas.Finding
		answers          []opinion
		want             FateState
	}{
		"its file changed, and nobody raises it":  {true, true, nil, []opinion{silent}, Mended},
		"another file changed, and all say so":    {false, true, nil, []opinion{says, says}, Mended},
		"another file changed, and one is silent": {false, true, nil, []opinion{says, silent}, Unraised},
		"nothing changed, whatever they say":      {false, false, nil, []opinion{says, says}, Unraised},
		"raised again":                            {true, true, now("it  DIVIDES", schemas.Major, schemas.FullConsensus), []opinion{says}, Raised},
		"raised again, and undecided":             {true, true, now("It divides", schemas.Major, schemas.Contested), nil, Raised},
		"raised in other words":                   {true, true, now("Zero", schemas.Major, schemas.FullConsensus), nil, Raised},
		"a lesser fault on its line":              {false, false, now("Naming", schemas.Minor, schemas.FullConsensus), nil, Unraised},
		"another fault on its line is voted down": {false, false, now("Overflow", schemas.Major, schemas.WorkerUnique), nil, Unraised},
		"raised again, and voted down":            {false, false, now("It divides", schemas.Major, schemas.WorkerUnique), nil, Overruled},
	} {
		old := EarlierFinding{ID: "1/F-001", Title: "It divides", Blocks: true, Evidence: []schemas.Citation{cited}, Touched: c.touched}
		if got := (Earlier{Findings: []EarlierFinding{old}, Changed: c.changed}).fates(c.findings, mendedByAll(c.answers))[0].State; got != c.want {
			t.Errorf("%s: state %d, want %d", name, got, c.want)
		}
	}
}

func TestAWaiverFollowsAFindingsPlaceAndNotItsTitle(t *testing.T) {
	at := func(path string, line int, quote string) schemas.Citation {
		return schemas.Citation{Path: path, Line: line, Quote: quote}
	}
	division, test := at("cart.go", 4, "total / count"), at("cart_test.go", 9, "Average(nil)")
	for name, c := range map[string]struct {
		title   string
		cites   []schemas.Citation
		touched bool
		waived  bool
	}{
		"the same place in other words":           {"Zero", []schemas.Citation{division}, false, true},
		"a part of the same line":                 {"Zero", []schemas.Citation{at("cart.go", 4, "/ count")}, false, true},
		"the same code, which has moved":          {"Zero", []schemas.Citation{at("cart.go", 40, "total  / count")}, true, true},
		"the same places in another order":        {"Zero", []schemas.Citation{test, division}, false, true},
		"the same title in another file":          {"It divides", []schemas.Citation{at("tax.go", 4, "total / count")}, false, false},
		"the same title and code on another line": {"It divides", []schemas.Citation{at("cart.go", 40, "total / count")}, false, false},
		"the same title on a line that is new":    {"It divides", []schemas.Citation{at("cart.go", 4, "total / weight")}, true, false},
		"the same title with no place":            {"It divides", nil, false, false},
		"another fault that cites the same test":  {"It divides", []schemas.Citation{at("tax.go", 2, "rate"), test}, false, false},
	} {
		f := schemas.Finding{ID: "F-001", Title: c.title, Severity: schemas.Major, Class: schemas.FullConsensus}
		for _, cited := range c.cites {
			f.Evidence = append(f.Evidence, schemas.Evidence{Citation: cited, Check: schemas.CheckOK})
		}
		old := EarlierFinding{Title: "It divides", Blocks: true, Evidence: []schemas.Citation{division, test}, Touched: c.touched, Waiver: &schemas.Waiver{Reason: "Known."}}
		findings := []schemas.Finding{f}
		if got := (Earlier{Findings: []EarlierFinding{old}}).fates(findings, nil).withWaivers(findings)[0].Waiver != nil; got != c.waived {
			t.Errorf("%s: waived is %t", name, got)
		}
	}
}

func TestOneWaiverCoversOneFindingOfItsPlace(t *testing.T) {
	cited := schemas.Citation{Path: "cart.go", Line: 4, Quote: "total / count"}
	var findings []schemas.Finding
	for _, title := range []string{"It overflows", "It divides"} {
		findings = append(findings, schemas.Finding{
			ID: title, Title: title, Severity: schemas.Major, Class: schemas.FullConsensus, Evidence: []schemas.Evidence{{Citation: cited, Check: schemas.CheckOK}},
		})
	}
	old := EarlierFinding{Title: "It divides", Blocks: true, Evidence: []schemas.Citation{cited}, Waiver: &schemas.Waiver{Reason: "Known."}}
	if got := (Earlier{Findings: []EarlierFinding{old}}).fates(findings, nil).withWaivers(findings); got[0].Waiver != nil || got[1].Waiver == nil {
		t.Errorf("the waivers are %v and %v", got[0].Waiver, got[1].Waiver)
	}
}
