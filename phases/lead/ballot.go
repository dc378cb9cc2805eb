package lead

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"okstra/internal/config"
	"okstra/internal/list"
	"okstra/internal/report"
	"okstra/internal/run"
	"okstra/internal/run/stance"
	"okstra/prompts"
	"okstra/schemas"
)

// A ballot is one round on findings as its voters see it.
type ballot struct {
	lead *Lead
	// first is the number of the first round on these findings.
	round, first int
	state        run.State
	terms        schemas.VoteTerms
	// queue holds the findings that have no class, as they stood before the round.
	queue []schemas.Finding
}

// newBallot takes the findings on the changes that are at stake. In a run that has no candidates, those have no name.
func newBallot(l convergence, round int, atStake []string) ballot {
	b := ballot{lead: l.Lead, round: round, first: l.first, state: l.State(), terms: l.Terms}
	for _, f := range b.state.Findings {
		if b.terms.Lean && l.InDoubt != nil && !l.InDoubt(f) {
			continue
		}
		if f.Class == "" && (!b.terms.BlockingOnly || f.Severity != schemas.Minor) && (!b.terms.ChecksFirst || slices.Contains(atStake, f.Candidate)) {
			f.Votes = slices.DeleteFunc(slices.Clone(f.Votes), func(v schemas.Vote) bool { return v.Round >= round })
			b.queue = append(b.queue, f)
		}
	}
	return b
}

// An opinion is a vote, or an author's reply with the evidence that it adds.
type opinion struct {
	schemas.Opinion
	evidence []schemas.Citation
}

func (b ballot) asRound(attachments []prompts.Attachment) Round[schemas.Ballot, opinion] {
	asked := map[string][]string{}
	for _, w := range b.state.Workers {
		asked[w.ID] = b.asked(w.ID)
	}
	return Round[schemas.Ballot, opinion]{
		Key: roundKey(b.round), Step: schemas.StepVote, Voters: b.state.Active(run.RoleAnalyser),
		Announce: run.RoundOpened{Round: b.round, Queue: len(b.queue)},
		Asked:    func(voter string) []string { return asked[voter] },
		Assign: func(voter string, ids []string) Assignment {
			return Assignment{Duty: "vote", Data: b.input(voter, ids), Attachments: attachments}
		},
		Read: b.read, cast: b.cast,
		Missing: func(id, reason string) opinion {
			return opinion{Opinion: schemas.Opinion{ID: id, Verdict: schemas.VerificationError, Reason: reason}}
		},
	}
}

// asked returns the ids of the queued findings of which a worker has something to read that it has not read yet.
func (b ballot) asked(worker string) []string {
	alone := len(b.state.Active(run.RoleAnalyser)) < 2 && len(Answers[schemas.Analysis](b.state, AnalyseKey)) < 2
	var ids []string
	for _, f := range b.queue {
		if author := slices.Contains(f.Authors, worker); (author && b.newToAuthor(f, worker)) || (!author && !alone && b.newToVoter(f, worker)) {
			ids = append(ids, f.ID)
		}
	}
	return ids
}

func (b ballot) newToAuthor(f schemas.Finding, author string) bool {
	objected := slices.ContainsFunc(objections(f, b.terms), func(v schemas.Vote) bool { return v.Worker != author && v.Round == b.round-1 })
	return objected || slices.ContainsFunc(f.Checks, func(c schemas.CheckRun) bool { return b.justRan(c) && c.Result.Passed() })
}

func (b ballot) newToVoter(f schemas.Finding, voter string) bool {
	var last schemas.Verdict
	for _, v := range f.Votes {
		switch {
		case v.Verdict == schemas.VerificationError:
		case v.Worker == voter:
			last = v.Verdict
		case v.Round == b.round-1 && v.Reason != "":
			return true
		}
	}
	// A check that passed only bears out a voter who disagrees.
	return last == "" || slices.ContainsFunc(f.Checks, func(c schemas.CheckRun) bool {
		return b.justRan(c) && (c.Result.Failed() || (c.Result.Passed() && last.Agrees()))
	})
}

// justRan reports whether c was due right before this round.
func (b ballot) justRan(c schemas.CheckRun) bool {
	if c.Round == 0 && b.terms.ChecksFirst {
		return b.round == b.first
	}
	return max(c.Round, 1) == b.round-1
}

type ownFinding struct {
	ID    string `json:"id"`
	Title string `json:"title"`
}

type ballotInput struct {
	Round       int             `json:"round"`
	Adversarial bool            `json:"adversarial"`
	Lightweight bool            `json:"lightweight,omitempty"`
	Subject     schemas.Subject `json:"subject,omitempty"`
	Items       []item          `json:"items"`
	// Disputed holds the voter's own findings. They are apart from Items, so that a worker which only knows how to vote leaves them as they are.
	Disputed []item       `json:"disputed,omitempty"`
	Own      []ownFinding `json:"own"`
}

func (b ballot) input(voter string, ids []string) ballotInput {
	input := ballotInput{Round: b.round, Adversarial: b.state.Adversarial, Subject: b.terms.Subject, Items: []item{}}
	input.Lightweight = b.lead.Config.Vote.Mode == config.Lightweight && !input.Adversarial
	for _, f := range b.queue {
		if !slices.Contains(ids, f.ID) {
			continue
		}
		blind := itemOf(f)
		if !slices.Contains(f.Authors, voter) {
			blind.Reasons = reasons(f)
			input.Items = append(input.Items, blind)
			continue
		}
		for _, v := range objections(f, b.terms) {
			blind.Objections = append(blind.Objections, objection{v.Verdict, v.Severity, v.Relevance, v.Reason, withoutExcerpts(v.CounterEvidence)})
		}
		slices.SortStableFunc(blind.Objections, func(x, y objection) int { return cmp.Compare(x.Reason, y.Reason) })
		input.Disputed = append(input.Disputed, blind)
	}
	input.Own = list.Map(b.own(voter), func(f schemas.Finding) ownFinding { return ownFinding{f.ID, f.Title} })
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

// read takes a worker's votes on the findings of others, and its replies on its own.
func (b ballot) read(worker string, answer schemas.Ballot) map[string]opinion {
	wrote, given := map[string]bool{}, map[string]opinion{}
	for _, f := range b.queue {
		wrote[f.ID] = slices.Contains(f.Authors, worker)
	}
	for _, o := range answer.Votes {
		if o.Verdict.Counts() && !wrote[o.ID] {
			given[o.ID] = opinion{Opinion: o}
		}
	}
	for _, r := range answer.Replies {
		if verdict := schemas.Verdict(r.Stand); verdict.Replies() && wrote[r.ID] {
			given[r.ID] = opinion{schemas.Opinion{ID: r.ID, Verdict: verdict, Reason: r.Reason, Severity: r.Severity, Check: r.Check}, r.Evidence}
		}
	}
	return given
}

// cast journals a worker's opinions of one batch, once, with their citations checked. An author that gave no reply stands by its finding.
func (b ballot) cast(batch, worker string, opinions []opinion) error {
	key := fmt.Sprintf("votes/%s/%s", strings.TrimPrefix(batch, "vote-"), worker)
	if b.lead.State().Has(key) {
		return nil
	}
	own, files := b.ownIDs(worker), filesOf(b.lead)
	var votes []schemas.Vote
	for _, o := range opinions {
		f, queued := b.state.Finding(o.ID)
		if !queued || (slices.Contains(f.Authors, worker) && !o.Verdict.Replies()) {
			continue
		}
		var twins []string
		for _, id := range (schemas.Vote{SameAs: o.SameAs}).Twins() {
			twins = list.Add(twins, own[id])
		}
		sameAs := cmp.Or(own[o.SameAs], strings.Join(slices.DeleteFunc(twins, func(id string) bool { return id == "" }), ", "))
		tree := files(f.Candidate).Queried(b.lead.State().ToolCalls(worker))
		votes = append(votes, schemas.Vote{
			Finding: f.ID, Worker: worker, Round: b.round, Verdict: o.Verdict, Reason: o.Reason,
			Severity: o.Severity, Relevance: o.Relevance, SameAs: sameAs, Check: o.Check,
			CounterEvidence: tree.CheckAll(o.CounterEvidence), Evidence: tree.CheckAll(o.evidence),
		})
	}
	return b.lead.journal.Once(key, run.VotesCast{Votes: votes})
}

// An item is a finding with nothing that tells who wrote it or how the count stands.
type item struct {
	ID        string             `json:"id"`
	Title     string             `json:"title"`
	Detail    string             `json:"detail"`
	Severity  schemas.Severity   `json:"severity"`
	Candidate string             `json:"candidate,omitempty"`
	Evidence  []schemas.Evidence `json:"evidence"`
	// Reasons are those of earlier rounds, in alphabetical order, which gives no voter away.
	Reasons []string `json:"reasons,omitempty"`
	// Objections stand in for Reasons when the item goes back to its author.
	Objections []objection `json:"objections,omitempty"`
	Checks     []ranCheck  `json:"checks,omitempty"`
}

type objection struct {
	Verdict         schemas.Verdict    `json:"verdict"`
	Severity        schemas.Severity   `json:"severity,omitempty"`
	Relevance       schemas.Relevance  `json:"relevance,omitempty"`
	Reason          string             `json:"reason"`
	CounterEvidence []schemas.Evidence `json:"counterEvidence,omitempty"`
}

// A ranCheck is a check as okstra ran it, or tried to.
type ranCheck struct {
	Outcome    string `json:"outcome"`
	Transcript string `json:"transcript"`
}

func itemOf(f schemas.Finding) item {
	blind := item{ID: f.ID, Title: f.Title, Detail: f.Detail, Severity: f.Severity, Candidate: f.Candidate, Evidence: withoutExcerpts(f.Evidence)}
	for _, c := range f.Checks {
		if c.Result.Passed() || c.Result.Failed() || (c.Result != nil && c.Result.Output != "") {
			blind.Checks = append(blind.Checks, ranCheck{report.CheckOutcome(c), report.CheckText(c)})
		}
	}
	return blind
}

func withoutExcerpts(evidence []schemas.Evidence) []schemas.Evidence {
	return list.Map(evidence, func(e schemas.Evidence) schemas.Evidence {
		return schemas.Evidence{Citation: e.Citation, Check: e.Check}
	})
}

// reasons returns what has been said of f.
func reasons(f schemas.Finding) []string {
	var said []string
	for _, v := range f.Votes {
		if v.Verdict != schemas.VerificationError && v.Reason != "" {
			said = append(said, v.Reason)
		}
	}
	slices.Sort(said)
	return slices.Compact(said)
}

// objections returns the standing votes that call f false or, where it would block a change, harmless.
func objections(f schemas.Finding, terms schemas.VoteTerms) []schemas.Vote {
	var against []schemas.Vote
	for _, stand := range stance.On(f) {
		for _, v := range stand.Votes {
			harmless := (v.Severity == schemas.Minor && (f.Severity != schemas.Minor || f.RaisedAs != "")) || v.Relevance == schemas.NotFromThisChange
			if v.Verdict == schemas.Disagree || (harmless && terms.Subject == schemas.SubjectChange) {
				against = append(against, v)
			}
		}
	}
	return against
}
