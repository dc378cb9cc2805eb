package phases

import (
	"encoding/json"
	"fmt"
	"slices"

	"okstra/internal/run"
	"okstra/schemas"
)

// A ballot is one round as its voters see it.
type ballot struct {
	*Lead
	round int
	state run.State
}

func (b ballot) queue() []schemas.Finding {
	return slices.DeleteFunc(slices.Clone(b.state.Findings), func(f schemas.Finding) bool { return f.Class != "" })
}

// asked returns the queued findings that voter did not write.
func (b ballot) asked(voter string) []schemas.Finding {
	return slices.DeleteFunc(b.queue(), func(f schemas.Finding) bool { return slices.Contains(f.Authors, voter) })
}

func (b ballot) voters() []run.Worker {
	active := b.state.Active(run.RoleAnalyser)
	if len(active) < 2 && len(Answers[schemas.Analysis](b.state, AnalyseKey)) < 2 {
		return nil
	}
	return slices.DeleteFunc(active, func(w run.Worker) bool { return len(b.asked(w.ID)) == 0 })
}

// An item is a finding with nothing that tells who wrote it or how the count stands.
type item struct {
	ID       string             `json:"id"`
	Title    string             `json:"title"`
	Detail   string             `json:"detail"`
	Severity schemas.Severity   `json:"severity"`
	Evidence []schemas.Evidence `json:"evidence"`
	// Reasons are those of earlier rounds, in alphabetical order, which gives no voter away.
	Reasons []string `json:"reasons,omitempty"`
}

func items(findings []schemas.Finding) []item {
	blind := make([]item, len(findings))
	for i, f := range findings {
		blind[i] = item{ID: f.ID, Title: f.Title, Detail: f.Detail, Severity: f.Severity, Evidence: []schemas.Evidence{}}
		for _, e := range f.Evidence {
			blind[i].Evidence = append(blind[i].Evidence, schemas.Evidence{Citation: e.Citation, Check: e.Check})
		}
	}
	return blind
}

// reasons returns what was said of f before round.
func reasons(f schemas.Finding, round int) []string {
	var said []string
	for _, v := range f.Votes {
		if v.Round < round && v.Verdict.Counts() && v.Reason != "" {
			said = append(said, v.Reason)
		}
	}
	slices.Sort(said)
	return slices.Compact(said)
}

type ownFinding struct {
	ID    string `json:"id"`
	Title string `json:"title"`
}

type ballotInput struct {
	Round       int          `json:"round"`
	Adversarial bool         `json:"adversarial"`
	Items       []item       `json:"items"`
	Own         []ownFinding `json:"own"`
}

func (b ballot) input(voter string) ballotInput {
	asked := b.asked(voter)
	input := ballotInput{Round: b.round, Adversarial: b.state.Adversarial, Items: items(asked), Own: []ownFinding{}}
	for i, f := range asked {
		input.Items[i].Reasons = reasons(f, b.round)
	}
	for _, f := range b.own(voter) {
		input.Own = append(input.Own, ownFinding{f.ID, f.Title})
	}
	return input
}

// own returns the findings that voter raised.
func (b ballot) own(voter string) []schemas.Finding {
	return slices.DeleteFunc(slices.Clone(b.state.Raised), func(f schemas.Finding) bool { return f.Authors[0] != voter })
}

// ownIDs maps what voter may call its findings to their ids. The id that it gave
// one will do, unless that is also one of the ids that it was shown.
func (b ballot) ownIDs(voter string) map[string]string {
	own, ids := b.own(voter), map[string]string{}
	for _, f := range own {
		ids[f.Sources[0][len(voter)+1:]] = f.ID
	}
	for _, f := range own {
		ids[f.ID] = f.ID
	}
	return ids
}

// cast journals, once, a vote of voter on each finding that it was asked about. Where it gave none, that is a verification error.
func (b ballot) cast(voter string, opinions []schemas.Opinion) error {
	key := fmt.Sprintf("votes/%d/%s", b.round, voter)
	if b.State().Has(key) {
		return nil
	}
	given := make(map[string]schemas.Opinion, len(opinions))
	for _, opinion := range opinions {
		if opinion.Verdict.Counts() {
			given[opinion.ID] = opinion
		}
	}
	own := b.ownIDs(voter)
	missing := "it gave no vote on this finding"
	if d, _ := b.State().Latest(voter); d.Failure != "" {
		missing = d.Reason
	}
	files := b.Files()
	var votes []schemas.Vote
	for _, f := range b.asked(voter) {
		vote := schemas.Vote{Finding: f.ID, Worker: voter, Round: b.round, Verdict: schemas.VerificationError, Reason: missing}
		if opinion, ok := given[f.ID]; ok {
			vote.Verdict, vote.Reason, vote.SameAs = opinion.Verdict, opinion.Reason, own[opinion.SameAs]
			vote.CounterEvidence = files.CheckAll(opinion.CounterEvidence)
		}
		votes = append(votes, vote)
	}
	return b.journal.Once(key, run.VotesCast{Votes: votes})
}

// withoutUnasked drops from a ballot the votes on items that its voter was not given. They
// count for nothing, so whatever is wrong with them must not cost it the rest.
func withoutUnasked(step schemas.Step, given any, answer string) string {
	var ballot struct {
		Votes []json.RawMessage `json:"votes"`
	}
	var input struct{ Items []struct{ ID string } }
	isBallot := step == schemas.StepVote || step == schemas.StepPlanVote
	if !isBallot || json.Unmarshal([]byte(answer), &ballot) != nil || len(ballot.Votes) == 0 || json.Unmarshal(JSON(given), &input) != nil {
		return answer
	}
	asked := map[string]bool{}
	for _, item := range input.Items {
		asked[item.ID] = true
	}
	ballot.Votes = slices.DeleteFunc(ballot.Votes, func(vote json.RawMessage) bool {
		var on struct{ ID string }
		return json.Unmarshal(vote, &on) != nil || !asked[on.ID]
	})
	return string(JSON(ballot))
}
