package lead

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"

	"okstra/internal/lang/say"
	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/phases/internal/followup"
	"okstra/schemas"
)

// noReport is the verdict of a run whose report writer failed.
const noReport = "no-report"

// blockedStep holds the refusal that ended a type's conduct.
var blockedStep = run.Step[string]{Key: "blocked"}

// outcome is the type's conclusion, with the gates that hold for every type on top.
func (t TaskType) outcome(s run.State) run.Outcome {
	again := say.F("Once that is mended: okstra run %s --task %s", s.Type, s.Task)
	reason, err := blockedStep.Optional(s)
	switch {
	case len(s.Violations) > 0:
		return deadEnd(s, schemas.ContractViolated, say.Join(s.Violations, " "), say.F("A worker broke its contract. %s", again))
	case err != nil:
		return Lacking(s, err)
	case reason != nil:
		return deadEnd(s, schemas.Blocked, *reason, say.F("The run could not go on. %s", again))
	default:
		o := held(s, t.Conclude(s))
		followup.Gather(s, &o, "")
		if o.Plan != nil {
			o.Plan.Warnings = slices.Concat(o.Plan.Warnings, questionWarnings(s))
		}
		return o
	}
}

// held returns o, waiting for the approval and the answers that it needs.
func held(s run.State, o run.Outcome) run.Outcome {
	s.HoldForApproval(&o)
	holdForClarifications(s, &o)
	return o
}

// outcomeAfterDecision is what a concluded run comes to with the decisions that have come since. The type
// judges again only if it still arrives at the stored verdict without them: one that does not has changed
// since, and would rewrite what the run found.
func (t TaskType) outcomeAfterDecision(s run.State) run.Outcome {
	o := *s.Outcome
	if t.outcome(s.AsConcluded()).Verdict == o.Verdict {
		return t.outcome(s)
	}
	switch o.Rerun = nil; {
	case o.Status != schemas.AwaitingInput:
	case o.Plan != nil:
		o.Status, o.Next = schemas.Completed, Ready(o.Next.Phase, "The plan is approved.")
	default:
		o.Status, o.Next = schemas.Blocked, Ready(s.Type, say.F(
			"Your answer is on record, but this okstra cannot judge a run of workflow %d again. A new run takes the answer in.", s.Workflow))
	}
	return held(s, o)
}

func deadEnd(s run.State, status schemas.Status, summary, rationale string) run.Outcome {
	return run.Outcome{Status: status, Conclusion: schemas.Conclusion{
		Verdict: string(status), Summary: summary,
		Next: schemas.Next{Phase: s.Type, Status: schemas.NextBlocked, Rationale: rationale},
	}}
}

func holdForClarifications(s run.State, o *run.Outcome) {
	for _, c := range s.Clarifications {
		if c.Departs() && !c.Inherited {
			o.Rerun = append(o.Rerun, c.ID)
		}
	}
	if c, ok := list.Find(s.Clarifications, schemas.Clarification.Holding); ok {
		o.Next = schemas.Next{Phase: c.Origin, Status: schemas.NextReady, Rationale: say.F("%s sent the work back (%s); a new run takes that in.", c.ID, c.Disposition)}
		if o.Then = nil; o.Status == schemas.AwaitingInput {
			o.Status = schemas.Completed
		}
		return
	}
	for _, c := range slices.Backward(s.Clarifications) {
		if !c.Blocking() || o.Status == schemas.Blocked {
			continue
		}
		o.Status, o.Then = schemas.AwaitingInput, nil
		if c.Blocks == schemas.BlocksNextPhase || o.Plan != nil {
			o.Next.Status, o.Next.Rationale = schemas.NextPending, say.F("%s awaits your answer: %s", c.ID, run.AnswerCommand(s.Task, c))
		}
	}
}

// Drafted returns the outcome that the report writer's draft proposes, for a type's Conclude to start
// from, and the draft's body. With no draft it is assembled from the votes, and ok is false.
func Drafted[Body any](s run.State) (o run.Outcome, body Body, ok bool) {
	o = run.Outcome{Status: schemas.Completed}
	if snapshot, err := snapshotStep.Result(s); err == nil { // a type that reads a commit takes none
		o.Commit = snapshot.Commit
	}
	if s.Draft == nil || json.Unmarshal(s.Draft.Body, &body) != nil {
		o.Verdict, o.Summary = noReport, assembledSummary(s)
		o.Next = schemas.Next{Status: schemas.NextPending, Rationale: say.F(
			"The report writer failed, so no next step was picked. To try another: okstra run %s --task %s --writer PROVIDER", s.Type, s.Task)}
		return o, body, false
	}
	o.Summary, o.Body, o.Next = s.Draft.Summary, s.Draft.Body, Ready(s.Draft.Next.Phase, s.Draft.Next.Rationale)
	o.FollowUps = followup.Drafted(s)
	return o, body, true
}

// Ready returns phase as a next step that can be taken. [schemas.Done] is terminal, and no phase is pending.
func Ready(phase, rationale string) schemas.Next {
	switch phase {
	case "":
		return schemas.Next{Status: schemas.NextPending, Rationale: "The report writer picked no next step."}
	case schemas.Done:
		return schemas.Next{Phase: phase, Status: schemas.NextTerminal, Rationale: rationale}
	default:
		return schemas.Next{Phase: phase, Status: schemas.NextReady, Rationale: rationale}
	}
}

func assembledSummary(s run.State) string {
	upheld := upheldTitles(s)
	summary := say.F("The report writer failed, so okstra assembled this report from the votes: %d of %s upheld.",
		len(upheld), text.Count(len(s.Findings), "finding"))
	return say.Join(append([]string{summary}, upheld[:min(len(upheld), 5)]...), "\n")
}

func upheldTitles(s run.State) []string {
	return list.Map(list.Where(s.Findings, schemas.Finding.Upheld), func(f schemas.Finding) string { return say.F("%s %s", f.ID, f.Title) })
}

// JSON encodes a value that is built from strings, numbers and the like, as a report's body is.
func JSON(value any) json.RawMessage {
	data, err := json.Marshal(value)
	if err != nil {
		panic(fmt.Sprintf("lead: a %T is no JSON: %v", value, err))
	}
	return data
}

func sameJSON(a, b any) bool { return bytes.Equal(JSON(a), JSON(b)) }

// Cited returns the findings that a draft cites by id, each with what the vote made of it.
func Cited(s run.State, ids []string) []string {
	cited := make([]string, len(ids))
	for i, id := range ids {
		cited[i] = say.F("%s (no such finding)", id)
		if f, ok := s.Finding(id); ok {
			cited[i] = say.F("%s (%s)", f.ID, standing(s, f))
		}
	}
	return cited
}

// Unvoted returns a section that says why a lean analysis has findings that nobody voted on, or none.
func Unvoted(s run.State) []schemas.Section {
	if !slices.ContainsFunc(s.Findings, s.Unvoted) {
		return nil
	}
	return []schemas.Section{{Title: "Findings with no vote", Blocks: []schemas.Block{
		{Text: "With --auto, the unverified findings went to the report writer with no vote. They await no decision."},
	}}}
}

func standing(s run.State, f schemas.Finding) string {
	switch {
	case f.Upheld():
		return "upheld"
	case f.Rejected():
		return "rejected"
	case s.Unvoted(f):
		return "unvoted"
	default:
		return "undecided"
	}
}

// concludes is false for the outcome of a run that came to no checked report.
func concludes(o run.Outcome) bool {
	isDeadEnd := o.Status == schemas.ContractViolated || (o.Verdict == string(schemas.Blocked) && len(o.Body) == 0)
	return !isDeadEnd && o.Verdict != noReport
}
