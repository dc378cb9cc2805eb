package publish

import (
	"context"
	"slices"
	"strings"

	"okstra/internal/lang/say"
	"okstra/phases/internal/commits"
	"okstra/phases/internal/questions"
	"okstra/phases/lead"
	"okstra/schemas"
)

// The options of the questions. An option's id is also the flag's value.
var (
	ActionPush  = schemas.Choice{ID: schemas.PushID, Label: "push: push the branch and open a pull request"}
	ActionLocal = schemas.Choice{ID: schemas.LocalID, Label: "local: check the branch out in my checkout"}
	ActionSkip  = schemas.Choice{ID: "skip", Label: "skip: leave everything as it is"}

	textAccept = schemas.Choice{ID: "accept", Label: "accept: push, and open the pull request with this text"}
	textCancel = schemas.Choice{ID: "cancel", Label: "cancel: push nothing"}

	unseenInclude = schemas.Choice{ID: "include", Label: "include: push all the same"}
)

// Choices lists those options, for a task type's own list.
func Choices() []schemas.Choice {
	return []schemas.Choice{ActionPush, ActionLocal, ActionSkip, ActionFollow, textAccept, textCancel, unseenInclude}
}

// Choose asks c, unless a flag has answered it beforehand.
func Choose(ctx context.Context, l *lead.Lead, flag string, c schemas.Clarification) (_ schemas.Clarification, err error) {
	c.Scope = schemas.ScopeRun
	if flag == "" {
		return l.Ask(ctx, c, questions.Pause)
	}
	c.Status, c.Answer = schemas.Answered, flag
	c.Picked, err = c.Pick(flag)
	return c, err
}

// mostBases bounds the branches on offer. Any other can be typed.
const mostBases = 8

// DefaultBase picks the remote's default branch, and asks only if it has none.
func DefaultBase(ctx context.Context, p *Publisher) (string, error) {
	if usual := p.remoteDefault(ctx, p.baseRemote); usual != "" {
		return usual, nil
	}
	return AskBase(ctx, p)
}

// remoteDefault goes by what was last fetched when the remote does not say. The fetch that follows reports a remote that is down.
func (p *Publisher) remoteDefault(ctx context.Context, remote string) string {
	usual, _ := p.repo.RemoteDefault(ctx, remote)
	if usual == "" {
		usual, _ = p.repo.DefaultBranch(ctx, remote)
	}
	return usual
}

// AskBase has the operator pick the branch that the pull request goes into.
func AskBase(ctx context.Context, p *Publisher) (string, error) {
	bases, err := lead.Do(p.lead, basesStep, func() ([]string, error) { return p.bases(ctx) })
	if err != nil {
		return "", err
	}
	question := schemas.Question{Statement: say.F("Which branch of %s is the pull request to go into?", p.baseRemote), Options: bases}
	if len(bases) > 0 {
		question.Recommended = bases[0]
	}
	if p.Advised != "" {
		question.Recommended, question.Why = p.Advised, "The work builds on that branch, which is not merged yet."
		if !slices.Contains(bases, p.Advised) {
			question.Options = append(question.Options, p.Advised)
		}
	}
	answer, err := p.lead.Ask(ctx, schemas.Clarification{Key: "base", Scope: schemas.ScopeRun, Question: question}, questions.Pause)
	if len(answer.Picked) > 0 {
		return answer.Picked[0], err
	}
	return strings.TrimSpace(answer.Answer), err
}

// bases lists the branches that a pull request might go into, the likeliest first.
func (p *Publisher) bases(ctx context.Context) ([]string, error) {
	known, err := p.repo.RemoteBranches(ctx, p.baseRemote)
	usual := p.remoteDefault(ctx, p.baseRemote)
	var bases []string
	for _, name := range slices.Concat([]string{strings.TrimPrefix(p.Trunk, p.baseRemote+"/"), usual}, protected, known) {
		exists := slices.Contains(known, name) || (name == usual && name != "")
		if exists && name != p.Branch && !slices.Contains(bases, name) && len(bases) < mostBases {
			bases = append(bases, name)
		}
	}
	return bases, err
}

// Text returns the pull request's text as --pr-text has it, which is the proposed one without that flag, and "" for cancel.
func Text(l *lead.Lead, o Proposal) string {
	switch flag := strings.TrimSpace(l.Option("pr-text")); strings.ToLower(flag) {
	case "", textAccept.ID:
		return o.Text
	case textCancel.ID:
		return ""
	default:
		return flag
	}
}

// GivesText reports whether --pr-text holds a text, rather than an answer that fits any.
func GivesText(l *lead.Lead) bool { return Text(l, Proposal{}) != "" }

// AskText returns the pull request's text, title first, or "" if the operator cancels. One that is open keeps its own.
func (p *Publisher) AskText(ctx context.Context, o Proposal) (string, error) {
	if o.Open != nil {
		return Text(p.lead, o), nil
	}
	p.told = p.told || p.lead.Option("pr-text") == ""
	var detail string
	if gaps := o.SelfCheck(o.Text); len(gaps) > 0 {
		detail = say.F("The text looks unfinished. You may accept it all the same.\n%s", say.Join(gaps, "\n"))
	}
	answer, err := Choose(ctx, p.lead, p.lead.Option("pr-text"), schemas.Clarification{
		Key: strings.TrimSuffix("text/"+p.Key, "/"), Form: schemas.FormText, Prefill: o.Text, Detail: detail,
		Question: schemas.Question{
			Statement: say.F("Open a pull request from %s into %s with this text? Its first line is the title, and you can edit it.", p.Branch, o.Base),
			Checked:   say.Join(append(commits.ScratchNote(o.Scratch), o.Merges()), "\n"), Recommended: textAccept.Label,
		},
	}.Offering(textAccept, textCancel))
	switch {
	case err != nil || answer.Took(textCancel):
		return "", err
	case answer.Took(textAccept):
		return answer.Prefill, nil // what they read, which an earlier workflow may have drafted
	default:
		return strings.TrimSpace(answer.Answer), nil
	}
}
