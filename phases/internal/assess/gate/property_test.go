package gate

import (
	"flag"
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"okstra/internal/code/testscan"
	"okstra/internal/toolchain/testoutput"
	"okstra/schemas"
)

func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "11", "rapid.checks": "5000", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	m.Run()
}

// damage loses or garbles one piece of evidence. What the author claims is no evidence, and is left alone.
func damage(t *rapid.T, e *Evidence) {
	junk := rapid.SampledFrom([]string{"", "?", "PASS", "ok", "\x00"}).Draw(t, "junk")
	damages := []func(){
		func() { e.Asked = nil }, func() { e.Checks = nil }, func() { e.Scan = nil }, func() { e.Probe = nil },
		func() { e.Compared = nil }, func() { e.Review = nil }, func() { e.Waivers = nil },
	}
	for i := range e.Checks {
		c := &e.Checks[i]
		damages = append(damages, func() { e.Checks = slices.Delete(e.Checks, i, i+1) }, func() { c.Result = Result(junk) },
			func() { c.Kind = Kind(junk) }, func() { c.Command = junk }, func() { c.Advisory = c.Command != "db" }, func() { c.Stage = 9 },
			func() { c.Tests.Outcome = testoutput.Outcome(junk) }, func() { c.FailsOnBase = false }, func() { c.Output, c.Reason = junk, junk },
			func() { c.Failing, c.AlreadyRed, c.Flaky, c.ByChance, c.Complaints = nil, nil, nil, false, nil })
	}
	if p := e.Probe; p != nil {
		damages = append(damages, func() { *p = Probe{} }, func() { p.Bearing = Bearing(junk) }, func() { p.About = nil }, func() { p.Old = Fate(junk) }, func() { p.Trials = nil })
		for i := range p.Trials {
			damages = append(damages, func() { p.Trials = slices.Delete(p.Trials, i, i+1) },
				func() { p.Trials[i].Fate = Fate(junk) }, func() { p.Trials[i].Mutant = junk }, func() { p.Trials[i].Kind = "?" })
		}
	}
	if c := e.Compared; c != nil {
		damages = append(damages, func() { c.Judged = nil }, func() { c.Judged = []string{junk} }, func() { c.Gone, c.New, c.Fixed = nil, nil, nil })
		for i := range c.Old {
			damages = append(damages, func() { c.Old[i] = OldTest{Became: Succession(junk)} }, func() { c.Old[i].Name = junk }, func() { c.Old[i].Retired = false })
		}
	}
	for i := range e.Waivers {
		damages = append(damages, func() { e.Waivers[i].Hit = junk }, func() { e.Waivers[i].AcknowledgedBy = "" })
	}
	if e.Scan != nil {
		damages = append(damages, func() { *e.Scan = Scan{} }, func() { e.Scan.Scanned = []string{junk} })
		for i := range e.Scan.Hits {
			damages = append(damages, func() { e.Scan.Hits[i] = testscan.Hit{Signal: testscan.Signal(junk), Detail: junk} })
		}
	}
	if r := e.Review; r != nil {
		for i := range r.Holding {
			damages = append(damages, func() { r.Holding[i] = Blocker{Title: junk} })
		}
		for i := range r.Undecided {
			damages = append(damages, func() { r.Undecided[i] = schemas.Finding{Title: junk} })
		}
		for i := range r.Objections {
			damages = append(damages, func() { r.Objections[i].Answers = "" })
		}
	}
	damages = append(damages, func() { e.Requirements[0].Support.Cited = "" })
	damages[rapid.IntRange(0, len(damages)-1).Draw(t, "damage")]()
}

func TestLosingOrGarblingEvidenceNeverImprovesAVerdict(t *testing.T) {
	rank := map[Verdict]int{Pass: 2, Undecided: 1, Fail: 0, Blocked: 0}
	names := slices.Sorted(maps.Keys(cases))
	rapid.Check(t, func(t *rapid.T) {
		e := honest()
		for _, name := range rapid.SliceOfN(rapid.SampledFrom(names), 0, 3).Draw(t, "cases") {
			cases[name].change(&e)
		}
		for range rapid.IntRange(1, 3).Draw(t, "damages") {
			before := Judge(e)
			damage(t, &e)
			if after := Judge(e); rank[after.Verdict] > rank[before.Verdict] || after.Proof == schemas.ProofShown && before.Proof != schemas.ProofShown {
				t.Fatalf("%s, for %v, became %s", before.Verdict, before.Failures, after.Verdict)
			}
		}
	})
}
