package techverification

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/phases"
	"okstra/phases/internal/route"
	"okstra/schemas"
)

// longestOutput is how much of an experiment's output goes on into reports and prompts, in bytes.
const longestOutput = 4 << 10

// A testedFact is a fact with what the experiments made of it.
type testedFact struct {
	fact
	Result      schemas.FactResult   `json:"result"`
	Experiments []schemas.Experiment `json:"experiments"`
	// workers holds who ran each of the experiments. Later prompts are not told.
	workers []string
}

func judge(s run.State, facts []fact) []testedFact {
	answers := phases.Answers[schemas.Trials](s, phases.AnalyseKey)
	tested := make([]testedFact, len(facts))
	for i, f := range facts {
		t := testedFact{fact: f}
		for _, answer := range answers {
			for _, e := range answer.Value.Experiments {
				if e.Fact == f.ID {
					e.Output = text.Head(e.Output, longestOutput)
					t.Experiments, t.workers = append(t.Experiments, e), append(t.workers, answer.Worker.ID)
				}
			}
		}
		t.Result = resultOf(t.Experiments)
		tested[i] = t
	}
	return tested
}

// resultOf settles a fact only if something was run, and nothing that was run says otherwise.
func resultOf(experiments []schemas.Experiment) schemas.FactResult {
	shown := func(result schemas.FactResult) bool {
		return slices.ContainsFunc(experiments, func(e schemas.Experiment) bool {
			return e.Result == result && strings.TrimSpace(e.Command) != "" && strings.TrimSpace(e.Output) != ""
		})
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

func session(e schemas.Experiment) string { return fmt.Sprintf("$ %s\n%s", e.Command, e.Output) }

func transcript(facts []testedFact) string {
	var parts []string
	for _, f := range facts {
		parts = append(parts, fmt.Sprintf("%s is %s: %s", f.ID, f.Result, f.Statement))
		for _, e := range f.Experiments {
			parts = append(parts, fmt.Sprintf("%s\n[%s]", session(e), e.Result))
		}
	}
	return strings.Join(parts, "\n\n")
}

func conclude(s run.State) run.Outcome {
	o, reading, drafted := phases.Drafted[schemas.TrialReading](s)
	facts, err := factsStep.Result(s)
	if err != nil {
		return phases.Lacking(s, err)
	}
	tested := judge(s, facts)
	o.Sections = sections(tested, reading)
	o.Body = phases.JSON(struct {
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
	o.Next = phases.Ready(route.OptionSelection, cmp.Or(s.Draft.Next.Rationale, "The directions are compared again, with these results."))
	return o
}

func sections(facts []testedFact, reading schemas.TrialReading) []schemas.Section {
	table := schemas.NewTable([]string{"Fact", "Statement", "Result"}, facts, func(f testedFact) []string {
		return []string{f.ID, f.Statement, string(f.Result)}
	})
	var experiments []schemas.Block
	for _, f := range facts {
		for i, e := range f.Experiments {
			experiments = append(experiments, schemas.Block{Caption: fmt.Sprintf("%s, by %s: %s", f.ID, f.workers[i], e.Result), Code: session(e)})
		}
	}
	return []schemas.Section{
		{Title: "Facts", Blocks: []schemas.Block{{Table: table}, {Caption: "What follows", Items: reading.Implications}}},
		{Title: "Experiments, as the workers reported them", Blocks: experiments},
	}
}
