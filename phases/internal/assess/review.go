package assess

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"okstra/internal/code/cite"
	"okstra/internal/git"
	"okstra/internal/lang/say"
	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/internal/sys/disk"
	"okstra/internal/text"
	"okstra/phases/internal/assess/gate"
	"okstra/phases/internal/assess/proof"
	"okstra/phases/internal/ledger"
	"okstra/phases/internal/worktree"
	"okstra/phases/lead"
	"okstra/prompts"
	"okstra/schemas"
)

// A Panel is [Reviewers] with any shape of answer.
type Panel interface {
	hear(context.Context, *lead.Lead, Policy, Brief) error
	brief(context.Context, []Assessment) (Brief, error)
}

// Reviewers are the run's analysers, each of which answers with a T.
// Beside findings, a T may have what [opinion] has.
type Reviewers[T lead.Analysis] struct {
	Step schemas.Step
	// Brief says what they are told of changes whose commands have run.
	Brief func(ctx context.Context, checked []Assessment) (Brief, error)
	// Check, if set, lists the faults of an answer. Amend, if set, alters a valid one before its findings go on record.
	Check func(T) []string
	Amend func(T) T
}

// A Brief is what reviewers are told, and where they look.
type Brief struct {
	// About names the changes that are worth a review, where there are several. With none, nobody is asked.
	About []string
	Data  any
	// Attachments are for voters too, and ForVoters for them alone. A run's one change is shown without being listed here.
	Attachments, ForVoters []prompts.Attachment
	// Each, if set, gives the nth reviewer what it is told in place of Data and Attachments.
	Each func(n int) lead.Assignment
	// They read a throw-away checkout of Commit, or the worktree at Dir, or else the tree that the run guards already.
	Commit, Dir string
	// Playground is what they may run tests on. A run's one change has its own.
	Playground Playground
	// Base is where a finding's check must pass for the finding to be the change's. A run's one change has its own.
	Base string
	// Owed are earlier blockers that the changes are to mend. The checks that proved them must pass.
	Owed []gate.Blocker
	// Contenders, where there are several changes, names those that a vote could still put first.
	Contenders func(run.State) ([]string, error)
}

// BatchKey is the key of the reviewers' batch in an attempt, or for 0 in a run that assesses once.
func BatchKey(attempt int) string {
	if attempt == 0 {
		return lead.AnalyseKey
	}
	return fmt.Sprintf("verify-%d", attempt)
}

// brief says what the reviewers are to do, which is nothing where an earlier review is kept.
func brief(ctx context.Context, l *lead.Lead, p Policy, first Change, checked []Assessment) (b Brief, err error) {
	var shown []prompts.Attachment
	if p.Attempt == 0 {
		shown, err = material(ctx, l, first, checked[0])
	}
	if err != nil || checked[0].Kept != nil {
		return b, err
	}
	if b, err = p.Reviewers.brief(ctx, checked); p.Attempt == 0 {
		b.About, b.Base, b.Attachments = []string{first.Name}, first.Base, append(shown, b.Attachments...)
		b.Playground = Playground{Commit: first.Head}
	}
	return b, err
}

// inTree guards the tree that the reviewers read, for the length of do.
func (b Brief) inTree(ctx context.Context, l *lead.Lead, p Policy, do func() error) error {
	if p.Untrusted {
		l.NoChecks = "you have not agreed to run the pull request's code"
	}
	guarded := func(tree git.Repo) error {
		if err := l.Guard(ctx, "guard", tree.Dir); err != nil {
			return err
		}
		return do()
	}
	switch {
	case b.Commit != "":
		return worktree.WithCheckout(ctx, l, "subject", b.Commit, guarded)
	case b.Dir != "":
		return guarded(git.Repo{Dir: b.Dir})
	default:
		return do()
	}
}

func (r Reviewers[T]) brief(ctx context.Context, checked []Assessment) (Brief, error) {
	return r.Brief(ctx, checked)
}

// gather has the reviewers answer, each in a tree of its own if it may run tests.
func (r Reviewers[T]) gather(ctx context.Context, l *lead.Lead, key string, b Brief) (_ []lead.Answer[T], err error) {
	var trees map[string]*lead.WritableTree
	if !hearingStep.For(b.About[0]).Taken(l.State()) {
		if trees, err = b.Playground.open(ctx, l, key); err != nil {
			return nil, err
		}
	}
	answers, err := lead.Gather(ctx, l, lead.Batch[T]{
		Key: key, Step: r.Step, Workers: l.State().Active(run.RoleAnalyser), Announce: run.PhaseEntered{Phase: run.Phase(r.Step)},
		Assign: func(w run.Worker) lead.Assignment {
			a := lead.Assignment{Data: b.Data, Attachments: b.Attachments}
			if b.Each != nil {
				a = b.Each(seatOf(l, w))
			}
			if a.Writable = trees[w.ID]; a.Writable != nil {
				a.Attachments = append(slices.Clip(a.Attachments), b.Playground.attachment(l.Config))
			}
			return a
		},
		Check: r.Check,
	})
	if err != nil || trees == nil {
		return answers, err
	}
	return answers, discardTrees(ctx, l)
}

// hear leaves the changes unreviewed if nobody answers, so that a report can still show what okstra ran.
func (r Reviewers[T]) hear(ctx context.Context, l *lead.Lead, p Policy, b Brief) error {
	key := BatchKey(p.Attempt)
	answers, err := r.gather(ctx, l, key, b)
	if err != nil || len(answers) == 0 {
		return err
	}
	for i := 0; i < len(answers) && r.Amend != nil; i++ {
		answers[i].Value = r.Amend(answers[i].Value)
	}
	for _, name := range b.About {
		if _, err := lead.Do(l, hearingStep.For(name), func() (hearing, error) { return listen(l, key), nil }); err != nil {
			return err
		}
	}
	c := b.voteOn(l, p)
	if p.Attempt == 0 {
		if err := lead.Collect(l, key, answers); err != nil {
			return err
		}
		return l.Try(ctx, c)
	}
	var earlier int
	for attempt := 1; attempt < p.Attempt; attempt++ {
		earlier += min(len(lead.Answers[opinion](l.State(), BatchKey(attempt))), 1)
	}
	return lead.Deliberate(ctx, l, earlier, answers, c)
}

// AcceptanceFaults makes sure that an unmet requirement is put to the vote.
func AcceptanceFaults(a schemas.Acceptance) []string {
	if slices.ContainsFunc(a.Findings, func(c schemas.Claim) bool { return c.Severity != schemas.Minor }) {
		return nil
	}
	var faults []string
	for _, r := range a.Requirements {
		if r.Status == schemas.Unmet {
			faults = append(faults, fmt.Sprintf("%s is unmet, but no finding is critical or major; raise one that shows it", r.ID))
		}
	}
	return faults
}

// An opinion is what a reviewer's answer says beside its findings. Each task type asks for the parts that it needs.
type opinion struct {
	Verdict      schemas.PassFail           `json:"verdict"`
	Mended       []string                   `json:"mended"`
	Requirements []schemas.RequirementCheck `json:"requirements"`
	Checked      string                     `json:"checked"`
}

// A hearing is the reviewers' opinions, taken together.
type hearing struct {
	// Failing are the workers whose verdict was FAIL, and Mended the earlier findings that all of them call mended.
	Failing []string                `json:"failing,omitempty"`
	Mended  []string                `json:"mended,omitempty"`
	Support map[string]gate.Support `json:"support,omitempty"`
	// Checked has what each reviewer says that it looked at.
	Checked []string `json:"checked,omitempty"`
}

// longestChecked is how much of that is kept, in bytes.
const longestChecked = 400

// Checked says what the reviewers looked at, so that a review with no finding can be weighed too.
func (a Assessment) Checked() []string {
	if a.hearing == nil {
		return nil
	}
	return list.Map(a.hearing.Checked, func(words string) string { return say.F("A reviewer checked: %s", words) })
}

// hearingOf lacks the support, which needs the files. It is nil if nobody answered.
func hearingOf(s run.State, key string) *hearing {
	answers := lead.Answers[opinion](s, key)
	if len(answers) == 0 {
		return nil
	}
	var h hearing
	var opinions []opinion
	for _, answer := range answers {
		if opinions = append(opinions, answer.Value); answer.Value.Verdict == schemas.Fail {
			h.Failing = append(h.Failing, answer.Worker.ID)
		}
		if words := text.Line(answer.Value.Checked); words != "" {
			h.Checked = list.Add(h.Checked, text.Head(words, longestChecked))
		}
	}
	h.Mended = mendedByAll(opinions)
	return &h
}

func mendedByAll(opinions []opinion) []string {
	if len(opinions) == 0 {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(opinions[0].Mended), func(id string) bool {
		return slices.ContainsFunc(opinions, func(o opinion) bool { return !slices.Contains(o.Mended, id) })
	})
}

func listen(l *lead.Lead, key string) hearing {
	s := l.State()
	h := *hearingOf(s, key)
	h.Support = map[string]gate.Support{}
	for _, answer := range lead.Answers[opinion](s, key) {
		for _, r := range answer.Value.Requirements {
			p, evidence := h.Support[r.ID], l.Files().Queried(s.ToolCalls(answer.Worker.ID)).CheckAll(r.Evidence)
			switch i := slices.IndexFunc(evidence, schemas.Evidence.Holds); {
			case r.Status == schemas.Met && i >= 0:
				p.Cited = cite.Place(evidence[i].Citation)
			case r.Status == schemas.NeedsService:
				p.NeedsService = true
			case r.Status == schemas.Unmet || (i < 0 && slices.ContainsFunc(evidence, schemas.Evidence.Invented)):
				p.Doubted = true
			}
			h.Support[r.ID] = p
		}
	}
	return h
}

// A prompt carries this much of the commits' messages.
const longestMessages = 16 << 10

// DiffFile is the name, in the run's folder, of the diff of the change called name.
func DiffFile(name string) string { return cmp.Or(name, "changes") + ".diff" }

func saveDiff(ctx context.Context, l *lead.Lead, c Change) (proof.Diff, error) {
	d, err := proof.ReadDiff(ctx, l, c.Change)
	if err != nil {
		return d, err
	}
	return d, disk.Write(l.Dir().Path(DiffFile(c.Name)), []byte(d.Whole))
}

// material saves the diff of a run's one change, and returns all that its reviewers need to see.
func material(ctx context.Context, l *lead.Lead, c Change, a Assessment) ([]prompts.Attachment, error) {
	d, err := saveDiff(ctx, l, c)
	if err != nil {
		return nil, err
	}
	l.Reviewing(d.Whole)
	log, err := worktree.Project(l.Store).Log(ctx, c.Base, c.Head)
	if err != nil {
		return nil, err
	}
	var messages strings.Builder
	for _, commit := range log {
		fmt.Fprintf(&messages, "%s\n\n", strings.TrimSpace(ledger.Short(commit.ID)+" "+commit.Subject+"\n"+commit.Body))
	}
	return append([]prompts.Attachment{
		{Title: "The commits' messages, which are only claims", Text: text.Head(l.Redact(strings.TrimSpace(messages.String())), longestMessages)},
		{Title: fmt.Sprintf("The diff from %s to %s", ledger.Short(c.Base), ledger.Short(c.Head)), Text: a.Marked(d.Shown)},
		a.attachment(),
	}, ledger.OtherProjects(l.History, l.Store.Project())...), nil
}
