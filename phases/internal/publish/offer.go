package publish

import (
	"context"
	"errors"
	"slices"
	"strings"

	"okstra/internal/lang/say"
	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/internal/run/matrix"
	"okstra/phases/internal/commits"
	"okstra/phases/internal/questions"
	"okstra/phases/internal/route"
	"okstra/phases/lead"
	"okstra/schemas"
)

var (
	editText  = schemas.Choice{ID: "edit", Label: "edit: edit the pull request's text, then push"}
	pushOnly  = schemas.Choice{ID: ActionPush.ID, Label: "push: push the branch"}
	settle    = schemas.Choice{ID: "settle", Label: "settle: have the workers merge the base and settle the conflicts first"}
	mendMerge = schemas.Choice{ID: "revise", Label: "revise: have the workers merge the base and mend what fails"}
)

// OfferChoices lists the options that only an [Offer] has, for a task type's own list.
func OfferChoices() []schemas.Choice { return []schemas.Choice{editText, settle, mendMerge} }

// An Offer is the one question on what is to become of work that has passed.
type Offer struct {
	// Turn tells it from the run's other offers. Action, if set, is the value of --action, which stands in for the whole question.
	Turn, Action string
	Statement    string
	// Lines come before what is known of the remote, and After after that.
	Lines, After []string
	Diff         string
	Compare      *schemas.Table
	// Local is [ActionLocal] in the caller's words, or zero where it would do nothing. More are the caller's own options.
	Local schemas.Choice
	More  []schemas.Choice
	// Unasked, if set, says whether the push needs no question, and may say why it does.
	Unasked func(Proposal) (allowed bool, why string, err error)
}

// Offer asks, and carries the answer out. One of the caller's own options changes nothing.
func (p *Publisher) Offer(ctx context.Context, o Offer) (result Result, answer schemas.Clarification, err error) {
	defer func() { result, err = p.Settled(result, err) }()
	switch o.Action {
	case ActionLocal.ID:
		result, err = p.CheckOut(ctx)
		return result, answer, err
	case ActionSkip.ID:
		return p.Unchanged(Skipped), answer, nil
	}
	proposal, err := p.Propose(ctx, DefaultBase)
	noPush, stopped := errors.AsType[Stop](err)
	if err != nil && (!stopped || noPush.Landed || o.Action != "") {
		return result, answer, err
	}
	words := Text(p.lead, proposal)
	// A conflict cannot be tested, and only the question can have it settled.
	allowed, why := o.Action != "" && (len(proposal.Conflicts) == 0 || words == ""), ""
	if !allowed && !stopped && o.Unasked != nil {
		if allowed, why, err = o.Unasked(proposal); err != nil {
			return result, answer, err
		}
	}
	if why != "" {
		o.Statement = say.Join([]string{why, o.Statement}, " ")
	}
	if allowed {
		result, err = p.Push(ctx, proposal, words)
		return result, answer, err
	}
	question := p.question(o, proposal, words, noPush)
	if stopped && len(question.Options) == 1 {
		return result, answer, noPush
	}
	if diff, whose, err := p.Swayed(ctx); err != nil {
		return result, answer, err
	} else if whose != "" {
		question.Statement, question.Detail, p.Shown = say.Join([]string{question.Statement, whose}, " "), diff, true
	}
	p.told = true
	switch answer, err = p.lead.Ask(ctx, question, questions.Pause); {
	case err != nil:
	case (Pushes(answer) || answer.Took(editText)) && stopped:
		err = noPush
	case Pushes(answer):
		result, err = p.Push(ctx, proposal, words)
	case answer.Took(editText):
		if words, err = p.AskText(ctx, proposal); err == nil {
			result, err = p.Push(ctx, proposal, words)
		}
	case answer.Took(ActionLocal):
		result, err = p.CheckOut(ctx)
	default:
		result = p.Unchanged(Skipped)
		result.Revise = answer.Took(settle) || answer.Took(mendMerge)
	}
	return result, answer, err
}

// question is the one modal. Stop, unless zero, says why pushing is not on offer.
func (p *Publisher) question(o Offer, proposal Proposal, words string, stop Stop) schemas.Clarification {
	choices, remote, noPush := []schemas.Choice{o.Local}, []string{proposal.Merges()}, stop.Why
	switch {
	case noPush != "":
		remote = []string{noPush}
	case proposal.Open != nil:
		choices = []schemas.Choice{{ID: ActionPush.ID, Label: say.F("push: push the branch, which updates %s", proposal.Open.URL)}, o.Local}
	case proposal.noForge != "":
		choices, remote = []schemas.Choice{pushOnly, o.Local, editText}, append(remote, say.F("okstra cannot open the pull request: %s.", proposal.noForge))
	default:
		choices, remote = []schemas.Choice{ActionPush, o.Local, editText}, append(remote, firstGaps(proposal.SelfCheck(words))...)
	}
	choices = slices.DeleteFunc(slices.Concat(choices, o.More, []schemas.Choice{ActionSkip}), func(c schemas.Choice) bool { return c.ID == "" })
	advised := choices[0]
	if noPush == "" && proposal.noForge == "" && p.lead.State().Request.Repair == nil {
		choices = append(choices, ActionFollow)
	}
	if noPush == "" && len(proposal.Conflicts) > 0 { // such a merge cannot be tested
		choices, advised = append(choices, settle), settle
	} else if stop.OnMerge {
		choices, advised = append(choices, mendMerge), mendMerge
	}
	return schemas.Clarification{
		Key: matrix.QuestionKey + o.Turn, Scope: schemas.ScopeRun, Form: schemas.FormOne, Detail: o.Diff, Compare: o.Compare, Prefill: words,
		Question: schemas.Question{Statement: o.Statement, Checked: say.Join(slices.Concat(list.Add(o.Lines, commits.ScratchNote(proposal.Scratch)...), remote, o.After), "\n"), Recommended: advised.Label},
	}.Offering(choices...)
}

// mostGaps bounds the lines on the pull request's text, which must not push the diff out of view.
const mostGaps = 3

func firstGaps(gaps []string) []string {
	if len(gaps) == 0 {
		return nil
	}
	// A count of one more would take the line that it saves.
	if more := len(gaps) - mostGaps; more > 1 {
		gaps = append(gaps[:mostGaps:mostGaps], say.F("There are %d more such places.", more))
	}
	return append([]string{"The pull request's text looks unfinished. Pick edit to see it."}, gaps...)
}

// An Ending is what became of an offer.
type Ending struct {
	Result
	// Refused says why the work could not be shipped, and Mend names the task type that can help.
	Refused string `json:"refused,omitempty"`
	Mend    string `json:"mend,omitempty"`
}

// Ending returns s as that of a run.
func (s Stop) Ending(l *lead.Lead) Ending { return Ending{Refused: l.Redact(s.Why), Mend: s.Mend} }

// AddTo tells the ending in the outcome of s. Later is the command that ships what was left unshipped.
func (e Ending) AddTo(s run.State, o *run.Outcome, later string) {
	if e.Refused != "" {
		o.Status, o.Summary = schemas.Blocked, say.F("%s\n\n%s", o.Summary, e.Refused)
		o.Next = lead.Ready(e.Mend, "The work passed, but was not shipped.")
		return
	}
	if e.Revise {
		o.Next, o.Then = lead.Ready(route.Fix, say.F("To have it mended on its branch: okstra revise %s", s.Task)), new(s.Request.Revision())
		return
	}
	o.Summary = strings.TrimSpace(say.F("%s\n%s", say.F("%s\n\n%s", o.Summary, e.Summary), e.ToDo))
	o.Sections = append([]schemas.Section{e.Section()}, o.Sections...)
	switch o.Next = Shipped(s); {
	case e.Verdict == Skipped || e.Verdict == Cancelled:
		o.Next.Rationale = say.F("To ship it later: %s", later)
	case e.Verdict == Landed:
		o.Next.Rationale = "The work has landed."
	case e.Command != "":
		o.Next.Rationale = say.F("To open the pull request:\n%s", e.Command)
	}
}

// Shipped is the next step of a task whose work is out of okstra's hands.
func Shipped(s run.State) schemas.Next {
	return lead.Ready(schemas.Done, say.F("To change it further: okstra revise %s", s.Task))
}
