package assess

import (
	"slices"
	"strconv"

	"okstra/internal/lang/say"
	"okstra/internal/run"
	"okstra/internal/toolchain/testoutput"
	"okstra/phases/internal/assess/gate"
	"okstra/phases/internal/route"
	"okstra/phases/lead"
	"okstra/schemas"
)

// This file reads the runs that releases stored, whose task types each kept a change's terms in steps of their own.
// It turns them into today's evidence, so that an answer which comes late is judged as that release would have.

// Workflow1Checks has a stage or a verification that is carried over from workflow 1 run its checks again. It goes first in the type's steps.
var Workflow1Checks = run.Step[gate.Checks]{Key: "checks", Since: 2}

// isWorkflow1 reports whether s was held to its commands alone. The first workflows of fix and review came later.
func isWorkflow1(s run.State) bool {
	return s.Workflow <= run.FirstWorkflow && (s.Type == route.Implementation || s.Type == route.FinalVerification)
}

func storedTerms(s run.State, name string) (t Terms, h *hearing, err error) {
	h = hearingOf(s, lead.AnalyseKey)
	switch s.Type {
	case route.Fix:
		return storedCandidate(s, name)
	case route.Review:
		t.Earlier, err = run.Step[Earlier]{Key: "earlier"}.Result(s)
	case route.Implementation:
		for _, execution := range lead.Answers[schemas.Execution](s, "execute") {
			t.Claims = execution.Value.Checks
		}
	case route.FinalVerification:
		h = &hearing{}
		if t, err = (run.Step[Terms]{Key: "scope"}).Result(s); err == nil { // it has the requirements
			h.Support, err = run.Step[map[string]gate.Support]{Key: "proofs"}.Result(s)
		}
	default:
		_, err = termsStep.For(name).Result(s)
	}
	return t, h, err
}

func storedCandidate(s run.State, name string) (t Terms, h *hearing, _ error) {
	type candidate struct{ ID, SameAs, CheckedAs, Unusable string }
	var all []candidate
	for n := 1; ; n++ {
		attempt, err := run.Step[struct{ Candidates []candidate }]{Key: "attempt"}.For(strconv.Itoa(n)).Result(s)
		if err != nil {
			return t, nil, err
		}
		all = append(all, attempt.Candidates...)
		i := slices.IndexFunc(all, func(c candidate) bool { return c.ID == name })
		if i < 0 {
			continue
		}
		for _, other := range all {
			if other.SameAs == all[i].SameAs {
				t.Twins = append(t.Twins, other.ID)
			}
		}
		t.CheckedAs, t.Unusable = all[i].CheckedAs, all[i].Unusable
		reviewed, err := run.Step[[]string]{Key: "reviewed"}.For(strconv.Itoa(n)).Optional(s)
		if reviewed != nil && slices.Contains(*reviewed, name) {
			h = &hearing{}
		}
		return t, h, err
	}
}

// workflow1Evidence asks for what was run, since such a run kept no demand, and read neither its tests nor their output.
func workflow1Evidence(s run.State) (gate.Evidence, error) {
	ran, err := Workflow1Checks.Result(s)
	for i := range ran {
		ran[i].Tests.Outcome = testoutput.Unknown
	}
	change, unread := run.Step[struct{ Files []string }]{Key: "change"}.Result(s)
	if unread != nil { // a verification has none, and refused an empty one
		change.Files = []string{"."}
	}
	return gate.Evidence{Asked: &gate.Demand{Checks: ran, Files: change.Files}, Checks: ran, Scan: &gate.Scan{}, Probe: &gate.Probe{Bearing: gate.Untried}}, err
}

// storedRules takes from a review of workflow 1 what did not count then: a verifier's bare FAIL,
// and in a final verification the findings that cite nothing.
func storedRules(s run.State, a *Assessment) {
	r := a.Evidence.Review
	if !isWorkflow1(s) {
		return
	}
	if a.Proven = false; r == nil {
		return
	}
	r.Objections = nil
	uncited := func(id, title string, citations int) bool {
		if citations > 0 || s.Type != route.FinalVerification {
			return false
		}
		r.SetAside, a.lenient = append(r.SetAside, say.F("%s %s (no evidence was given)", id, title)), true
		return true
	}
	r.Holding = slices.DeleteFunc(r.Holding, func(b gate.Blocker) bool { return uncited(b.ID, b.Title, len(b.Evidence)) })
	r.Undecided = slices.DeleteFunc(r.Undecided, func(f schemas.Finding) bool { return uncited(f.ID, f.Title, len(f.Evidence)) })
}
