package fix

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"okstra/internal/code/cite"
	"okstra/internal/run"
	"okstra/internal/run/matrix"
	"okstra/internal/text"
	"okstra/phases/internal/assess"
	"okstra/phases/internal/assess/gate"
	"okstra/phases/internal/ledger"
	"okstra/phases/lead"
	"okstra/prompts"
	"okstra/schemas"
)

// A blind is a candidate as its reviewers see it. It has nothing that names its author.
type blind struct {
	ID    string             `json:"id"`
	Files []string           `json:"files"`
	Kind  schemas.ChangeKind `json:"kind,omitempty"`
	Test  string             `json:"test,omitempty"`
	// Cause and Summary are its author's claims.
	Cause   string `json:"claimedCause,omitempty"`
	Summary string `json:"claimedChange,omitempty"`
	// Ran is okstra's line on its own checks, and Warnings what those leave to weigh.
	Ran      string   `json:"ran"`
	Warnings []string `json:"warnings,omitempty"`
	// Matrix has what each other candidate's test did on its code.
	Matrix []foreignTest `json:"matrix,omitempty"`
}

type foreignTest struct {
	Of string `json:"testOf"`
	matrix.Cell
}

type reviewInput struct {
	Candidates []blind `json:"candidates"`
	// Upheld is what stood against the candidates before their repair.
	Upheld   []string `json:"upheldBefore,omitempty"`
	Revising bool     `json:"revising,omitempty"`
	// HasKinds tells the prompt whether a candidate claims to change no behaviour.
	HasKinds bool `json:"-"`
}

// survivors returns the ids of the candidates that are worth a review. When none has passed its checks
// and no repair is left or of use, those will do that a waiver could still clear.
func survivors(candidates []judged, last bool) (ids []string) {
	var waivable []string
	for _, c := range candidates {
		switch {
		case len(c.Holding) > 0, c.Evidence.Stopped != "":
		case len(c.Failures) == 0:
			ids = append(ids, c.ID)
		case last && c.OnlyWaivable(), c.Unmendable():
			waivable = append(waivable, c.ID)
		}
	}
	if ids == nil {
		return waivable
	}
	return ids
}

// assess hands an attempt's candidates, whose trees are in dirs, to the pipeline. It returns the ids of those that got a review.
// Failed are those of the attempt before, if this one repairs them.
func (f *fixer) assess(ctx context.Context, a attempt, dirs map[string]string, failed []judged, again *assess.Again) (ids []string, err error) {
	changes, err := f.changes(a)
	if err != nil {
		return nil, err
	}
	changes[0].Again = again
	if err := f.takeDisputes(a.Goal, failed != nil); err != nil {
		return nil, err
	}
	_, err = lead.Do(f.Lead, matrix.GridStep(f.attempts), func() (rows []matrix.Row, _ error) {
		for _, c := range a.Candidates {
			rows = append(rows, matrix.Row{Candidate: c.ID, Worker: c.Worker})
		}
		return rows, nil
	})
	if err != nil {
		return nil, err
	}
	x := crossing{fixer: f, attempt: a, proven: map[string]bool{}}
	_, err = assess.Run(ctx, f.Lead, assess.Policy{Attempt: f.attempts, Checked: x.own, Reviewers: assess.Reviewers[review]{
		Step: schemas.StepVerify,
		Brief: func(ctx context.Context, _ []assess.Assessment) (b assess.Brief, err error) {
			if err := x.foreign(ctx); err != nil {
				return b, err
			}
			b, err = f.brief(a.Goal, dirs, failed)
			ids = b.About
			return b, err
		},
		Amend: func(r review) review {
			r.Findings = f.attribute(r.Findings, ids)
			return r
		},
	}}, changes...)
	if len(lead.Answers[review](f.State(), assess.BatchKey(f.attempts))) == 0 {
		return nil, err
	}
	return ids, err
}

// brief shows the reviewers the candidates that have survived their checks.
func (f *fixer) brief(g goal, dirs map[string]string, failed []judged) (b assess.Brief, err error) {
	candidates, err := judgeAttempt(f.State(), f.attempts)
	if err != nil {
		return b, err
	}
	told := append(g.attachments(), g.whatIsBefore(f.origin.Base)...)
	b = assess.Brief{Base: g.From, Attachments: slices.Clone(told), ForVoters: []prompts.Attachment{whereTheCodeIs}}
	b.Owed, b.Contenders = f.owed(g, failed != nil), func(s run.State) ([]string, error) { return contenders(s, f.attempts) }
	b.About, err = lead.Do(f.Lead, nth(survivorStep, f.attempts), func() ([]string, error) { return survivors(candidates, failed != nil), nil })
	input := reviewInput{Revising: g.Change != ""}
	f.Candidates = map[string]lead.Candidate{}
	b.Playground = assess.Playground{Commit: g.From, Branches: map[string]string{"before": g.From}}
	for _, c := range candidates {
		if slices.Contains(b.About, c.ID) {
			own := lead.Candidate{Dir: dirs[c.ID], Diff: c.Diff, Base: g.From, Twins: c.Terms.Twins}
			for _, twin := range own.Twins { // an earlier one's findings may come to a vote, and its tree is gone
				if _, has := f.Candidates[twin]; !has || twin == c.ID {
					f.Candidates[twin] = own
				}
			}
			b.Playground.Branches[c.ID] = c.Head
			shown := blindOf(c, matrix.Of(f.State(), f.attempts))
			shown.Cause, shown.Summary = nameless(c.Cause, f.State().Workers), nameless(c.Summary, f.State().Workers)
			input.Candidates, input.HasKinds = append(input.Candidates, shown), input.HasKinds || shown.Kind != ""
			b.Attachments = append(b.Attachments, prompts.Attachment{Title: "The diff of candidate " + c.ID, Text: c.Marked(c.Diff)})
		}
	}
	for _, c := range failed {
		input.Upheld = append(input.Upheld, ledger.Lines(slices.Concat(c.Holding, gate.Unvoted(f.State(), c.Findings)))...)
	}
	slices.Sort(input.Upheld)
	input.Upheld = slices.Compact(input.Upheld)
	diffs := b.Attachments[len(told):]
	b.Each = func(reviewer int) lead.Assignment {
		own := input
		own.Candidates = rotated(input.Candidates, reviewer)
		return lead.Assignment{Data: own, Attachments: slices.Concat(told, rotated(diffs, reviewer))}
	}
	return b, err
}

// rotated begins with the nth of items, since readers favour what comes first.
func rotated[T any](items []T, n int) []T {
	n %= len(items)
	return slices.Concat(items[n:], items[:n])
}

// longestClaim is how much reviewers read of each thing that an author says, in bytes.
const longestClaim = 1500

// nameless returns an author's words without the name of any worker or provider.
func nameless(words string, workers []run.Worker) string {
	var names []string
	for _, w := range workers {
		names = append(names, regexp.QuoteMeta(w.ID), regexp.QuoteMeta(cmp.Or(w.Provider, w.ID)))
	}
	name := regexp.MustCompile(`(?i)\b(?:` + strings.Join(names, "|") + `)\b`)
	name.Longest()
	return text.Head(name.ReplaceAllString(words, "[a worker]"), longestClaim)
}

// whereTheCodeIs tells voters what reviewers learn from their duty.
var whereTheCodeIs = prompts.Attachment{
	Title: "Where the code is",
	Text:  "The current directory has the code before the candidates. A finding is about that code with the diff of its `candidate` applied, and so are its citations.",
}

func blindOf(c judged, m matrix.Matrix) blind {
	b := blind{ID: c.ID, Files: c.Files, Kind: c.Kind, Test: c.Test.Command, Ran: c.Ran, Warnings: slices.Concat(ledger.Lines(c.Failures), c.Risks, c.Warnings, c.Notes)}
	for _, row := range m {
		for i, cell := range row.Cells {
			if row.Candidate == c.ID && m[i].Candidate != c.ID && cell.Result != matrix.Void {
				b.Matrix = append(b.Matrix, foreignTest{m[i].Candidate, cell})
			}
		}
	}
	return b
}

// attribute gives each claim a candidate. One that names none stands against each whose code it quotes, or else against all.
func (f *fixer) attribute(claims []claim, ids []string) (attributed []claim) {
	for _, c := range claims {
		about := []string{named(c.Candidate, ids)}
		if about[0] == "" {
			about = slices.DeleteFunc(slices.Clone(ids), func(id string) bool {
				tree := cite.In(f.Candidates[id].Dir, f.State().Folder, f.Secrets())
				return !slices.ContainsFunc(tree.CheckAll(c.Evidence), schemas.Evidence.Holds)
			})
		}
		if len(about) == 0 {
			about = ids
		}
		for _, id := range about {
			one := c
			if one.Candidate = id; len(about) > 1 {
				one.ID = strings.TrimPrefix(c.ID+"-"+id, "-")
			}
			attributed = append(attributed, one)
		}
	}
	return attributed
}
