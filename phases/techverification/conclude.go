package techverification

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"okstra/internal/lang/say"
	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/phases/internal/route"
	"okstra/phases/lead"
	"okstra/schemas"
)

// longestOutput is how much of an experiment's output goes on into reports and prompts, in bytes.
const longestOutput = 4 << 10

// A testedFact is a fact with what the experiments made of it.
type testedFact struct {
	fact
	Result      schemas.FactResult `json:"result"`
	Experiments []testedExperiment `json:"experiments"`
}

// A testedExperiment is one as its worker reported it, with what came of okstra's own run.
type testedExperiment struct {
	schemas.Experiment
	Rerun rerun `json:"rerun"`
	// Later prompts are not told who the worker was.
	worker string
	own    schemas.CheckResult
}

func judge(s run.State, facts []fact) []testedFact {
	answers := lead.Answers[schemas.Trials](s, lead.AnalyseKey)
	tested := make([]testedFact, len(facts))
	for i, f := range facts {
		t := testedFact{fact: f}
		var counted []schemas.Experiment
		for _, answer := range answers {
			for index, e := range answer.Value.Experiments {
				if e.Fact != f.ID {
					continue
				}
				te := testedExperiment{Experiment: e, worker: answer.Worker.ID}
				if te.Rerun, te.own = rerunOf(s, te.worker, index, e); te.Rerun != otherOutput {
					counted = append(counted, e)
				}
				te.Output = text.Head(e.Output, longestOutput)
				t.Experiments = append(t.Experiments, te)
			}
		}
		t.Result = resultOf(counted)
		tested[i] = t
	}
	return tested
}

// settles reports whether e claims a result, and shows what was run for it.
func settles(e schemas.Experiment) bool {
	return (e.Result == schemas.FactSupported || e.Result == schemas.FactRefuted) && strings.TrimSpace(e.Command) != "" && strings.TrimSpace(e.Output) != ""
}

// resultOf settles a fact only if something was run, and nothing that was run says otherwise.
func resultOf(experiments []schemas.Experiment) schemas.FactResult {
	shown := func(result schemas.FactResult) bool {
		return slices.ContainsFunc(experiments, func(e schemas.Experiment) bool { return e.Result == result && settles(e) })
	}
	switch supported, refuted := shown(schemas.FactSupported), shown(schemas.FactRefuted); {
	case supported == refuted:
		return schemas.FactInconclusive
	case supported:
		return schemas.FactSupported
	default:
		return schemas.FactRefuted
	}
}

func (e testedExperiment) outcome() string {
	switch e.Rerun {
	case sameOutput:
		return say.F("%s; okstra ran it again, with the same output", e.Result)
	case otherOutput:
		return say.F("%s, which does not count: okstra ran it again, and did not get that output", e.Result)
	default:
	}
	unchecked := say.F("%s; on the worker's word, as okstra did not run it again", e.Result)
	if e.own.NotRun == "" {
		return unchecked
	}
	return say.F("%s: %s", unchecked, e.own.NotRun)
}

func (e testedExperiment) transcript() string {
	reported := "$ " + e.Command + "\n" + e.Output
	if e.Rerun == otherOutput {
		return fmt.Sprintf("%s\n[okstra's own run, exit code %d]\n%s", reported, e.own.ExitCode, text.Tail(e.own.Output, longestOutput))
	}
	return reported
}

func transcript(facts []testedFact) string {
	var parts []string
	for _, f := range facts {
		parts = append(parts, fmt.Sprintf("%s is %s: %s", f.ID, f.Result, f.Statement))
		for _, e := range f.Experiments {
			parts = append(parts, fmt.Sprintf("%s\n[%s]", e.transcript(), e.outcome()))
		}
	}
	return strings.Join(parts, "\n\n")
}

func conclude(s run.State) run.Outcome {
	o, reading, drafted := lead.Drafted[schemas.TrialReading](s)
	facts, err := factsStep.Result(s)
	if err != nil {
		return lead.Lacking(s, err)
	}
	tested := judge(s, facts)
	o.Sections = sections(tested, reading)
	o.Body = lead.JSON(struct {
		Facts []testedFact `json:"facts"`
		schemas.TrialReading
	}{tested, reading})
	if !drafted {
		return o
	}
	o.Verdict = "facts-settled"
	if slices.ContainsFunc(tested, func(f testedFact) bool { return f.Result == schemas.FactInconclusive }) {
		o.Verdict = "inconclusive"
	}
	o.Next = lead.Ready(route.OptionSelection, cmp.Or(s.Draft.Next.Rationale, "The directions are compared again, with these results."))
	return o
}

func sections(facts []testedFact, reading schemas.TrialReading) []schemas.Section {
	table := schemas.NewTable([]string{"Fact", "Statement", "Result"}, facts, func(f testedFact) []string {
		return []string{f.ID, f.Statement, string(f.Result)}
	})
	var experiments []schemas.Block
	for _, f := range facts {
		for _, e := range f.Experiments {
			experiments = append(experiments, schemas.Block{Caption: say.F("%s, by %s: %s", f.ID, e.worker, e.outcome()), Code: e.transcript()})
		}
	}
	return []schemas.Section{
		{Title: "Facts", Blocks: []schemas.Block{{Table: table}, {Caption: "What follows", Items: reading.Implications}}},
		{Title: "Experiments", Blocks: experiments},
	}
}
