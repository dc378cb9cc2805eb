package schemas

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"okstra/internal/lang/say"
	"okstra/internal/list"
)

// A Question is something that only the operator can answer.
type Question struct {
	Kind        QuestionKind `json:"kind"`
	Statement   string       `json:"statement" doc:"a question that a non-developer can act on"`
	Checked     string       `json:"checked" doc:"path:line that you read first"`
	HumanOnly   string       `json:"humanOnly,omitempty" lenient:"true" doc:"or why only a person can know"`
	Options     []string     `json:"options"`
	Recommended string       `json:"recommended" doc:"one of the options"`
	Why         string       `json:"why" doc:"why that one"`
	Blocks      Blocks       `json:"blocks"`
	Ticket      string       `json:"ticket,omitempty" lenient:"true"`
}

// QuestionKind is what a question asks for.
type QuestionKind string

// The kinds of question.
const (
	KindMaterial  QuestionKind = "material"
	KindDecision  QuestionKind = "decision"
	KindDataPoint QuestionKind = "data-point"
)

func (QuestionKind) values() []string { return names(KindMaterial, KindDecision, KindDataPoint) }

// Blocks is what has to wait for an answer.
type Blocks string

// What a question can block.
const (
	BlocksApproval  Blocks = "approval"
	BlocksNextPhase Blocks = "next-phase"
	BlocksNothing   Blocks = "none"
)

func (Blocks) values() []string { return names(BlocksApproval, BlocksNextPhase, BlocksNothing) }

// A Category says why a question blocks a plan's approval.
type Category string

// The categories. [AsSelect] fits only a [UserDecision], and for the others is recorded as [AsAcceptRisk].
const (
	UserDecision        Category = "user-decision"
	NoncriticalDissent  Category = "noncritical-dissent"
	CorrectnessCritical Category = "correctness-critical" // a path or symbol that does not match, or an uncovered requirement
)

// A Clarification is a question on a task's list, with what became of it.
type Clarification struct {
	ID string `json:"id"`
	Question
	// OptionIDs holds an id for each option of one of okstra's own questions; see [Choice].
	OptionIDs []string `json:"optionIds,omitempty"`
	// Key names the question within its run, so that a resumed lead does not ask twice.
	Key string `json:"key"`
	// Origin is the task type of the run that asked. Inherited marks one asked by an earlier run.
	Origin    string `json:"origin"`
	Inherited bool   `json:"inherited,omitempty"`
	Scope     Scope  `json:"scope,omitempty"`
	Form      Form   `json:"form,omitempty"`
	// Category is set on a question that blocks approval.
	Category Category `json:"category,omitempty"`
	// Lacks lists the rules that a worker's question misses.
	Lacks []string `json:"lacks,omitempty"`
	// FromBrief marks one that a row of the brief raised. No report was built on its recommendation.
	FromBrief bool `json:"fromBrief,omitempty"`
	// Prefix is that of the row, such as "intent-check". Scripts read the statement, so it is kept apart.
	Prefix string `json:"prefix,omitempty"`
	// Detail is preformatted text to read before answering, such as a diff.
	Detail string `json:"detail,omitempty"`
	// Compare sets the options side by side: a first column of criteria, then one column for each option.
	Compare *Table `json:"compare,omitempty"`
	// Prefill is the text to edit, with FormText.
	Prefill string `json:"prefill,omitempty"`
	// Flag names the option of the next run that can stand in for an answer.
	Flag string `json:"flag,omitempty"`
	// Reviewable lists what an objection may name by its id, in a question that asks for a review.
	Reviewable []Reviewable `json:"reviewable,omitempty"`

	Status ClarificationStatus `json:"status"`
	// Answer is the operator's words as typed, and Picked the options that they name.
	Answer      string      `json:"answer"`
	Picked      []string    `json:"picked,omitempty"`
	Disposition Disposition `json:"disposition,omitempty"`
}

// Scope is how long a clarification matters.
type Scope string

// The scopes.
const (
	ScopeTask   Scope = ""       // it goes into later runs, open or answered
	ScopeReport Scope = "report" // its answer goes into later runs; left open, it lapses with the next one
	ScopeRun    Scope = "run"    // it steers this run only, as a rate limit or a budget does
)

// Form is what counts as an answer.
type Form string

// The forms.
const (
	FormFree Form = ""     // an option, or any words
	FormOne  Form = "one"  // exactly one option
	FormMany Form = "many" // any of the options, or "none"
	FormText Form = "text" // an option, or Prefill after editing
)

// ClarificationStatus is how far a clarification has come.
type ClarificationStatus string

// The statuses. A later run makes an answered one resolved or obsolete.
const (
	Open     ClarificationStatus = "open"
	Answered ClarificationStatus = "answered"
	Resolved ClarificationStatus = "resolved"
	Obsolete ClarificationStatus = "obsolete"
)

// Disposition is what the operator means by an answer.
type Disposition string

// The dispositions. The first three unblock; the others wait for a new run to take them in.
const (
	AsAnswer          Disposition = "answer"
	AsSelect          Disposition = "select"
	AsAcceptRisk      Disposition = "accept-risk"
	AsRequestRevision Disposition = "request-revision"
	AsReject          Disposition = "reject"
)

// Dispositions lists every [Disposition].
func Dispositions() []Disposition {
	return []Disposition{AsAnswer, AsSelect, AsAcceptRisk, AsRequestRevision, AsReject}
}

// Objects reports whether d sends the work back.
func (d Disposition) Objects() bool { return d == AsRequestRevision || d == AsReject }

// Prefixed returns the statement as people and workers get it, after the prefix of its row.
func (c Clarification) Prefixed() string {
	if c.Prefix == "" {
		return c.Statement
	}
	return say.F("%s: %s", c.Prefix, c.Statement)
}

// StopsTask reports whether q's author holds that the task cannot go on without an answer.
func (q Question) StopsTask() bool { return q.Blocks == BlocksNextPhase || q.Blocks == BlocksApproval }

// Blocking reports whether something waits for an answer to c.
func (c Clarification) Blocking() bool { return c.Status == Open && c.Blocks != BlocksNothing }

// The ids of the options that ship a change.
const (
	PushID  = "push"
	LocalID = "local"
)

// Ships reports whether c asks what is to be done with a change that has passed.
func (c Clarification) Ships() bool {
	return slices.Contains(c.OptionIDs, PushID) || slices.Contains(c.OptionIDs, LocalID)
}

// MendID is the id of the only option of a question that an accepted risk, with a reason, answers with a waiver.
const MendID = "mend"

// Waivable reports whether c is about something that holds a change back until it is mended or waived.
func (c Clarification) Waivable() bool { return slices.Equal(c.OptionIDs, []string{MendID}) }

// Holding reports whether c was answered with an objection that no run has taken in yet.
func (c Clarification) Holding() bool { return c.Status == Answered && c.Disposition.Objects() }

// Departs reports whether the answer to c is not the one that was recommended.
func (c Clarification) Departs() bool {
	return c.Status == Answered && c.Disposition == AsAnswer && c.Scope == ScopeTask && !c.FromBrief &&
		c.Recommended != "" && !slices.Contains(c.Picked, c.Recommended) && c.Answer != c.Recommended
}

// Pick returns the options that answer names, and refuses an answer that does not fit c's form.
func (c Clarification) Pick(answer string) ([]string, error) {
	answer = strings.TrimSpace(answer)
	if option, ok := c.option(answer); ok {
		return []string{option}, nil
	}
	switch c.Form {
	case FormOne:
		return nil, c.noSuchOption(answer)
	case FormMany:
		return c.pickMany(answer)
	default:
		return nil, nil
	}
}

func (c Clarification) pickMany(answer string) ([]string, error) {
	switch strings.ToLower(answer) {
	case "none":
		return nil, nil
	case "all":
		return c.Options, nil
	}
	var picked []string
	for word := range strings.FieldsSeq(strings.ReplaceAll(answer, ",", " ")) {
		option, ok := c.option(word)
		if !ok {
			return nil, c.noSuchOption(word)
		}
		picked = list.Add(picked, option)
	}
	return picked, nil
}

// option finds an option by its text, its id or its number. In a choice, a first word that only one option has will do.
func (c Clarification) option(name string) (string, bool) {
	var byFirstWord []string
	for _, option := range c.Options {
		if strings.EqualFold(option, name) {
			return option, true
		}
		if first, _, _ := strings.Cut(option, " "); strings.EqualFold(strings.TrimRight(first, ":,"), name) {
			byFirstWord = append(byFirstWord, option)
		}
	}
	if i := slices.IndexFunc(c.OptionIDs, func(id string) bool { return strings.EqualFold(id, name) }); i >= 0 && i < len(c.Options) && c.Form != FormFree {
		return c.Options[i], true
	}
	if n, err := strconv.Atoi(name); err == nil && n >= 1 && n <= len(c.Options) {
		return c.Options[n-1], true
	}
	if len(byFirstWord) == 1 && c.Form != FormFree {
		return byFirstWord[0], true
	}
	return "", false
}

func (c Clarification) noSuchOption(name string) error {
	var choices strings.Builder
	for i, option := range c.Options {
		fmt.Fprintf(&choices, "\n  %d  %s", i+1, option)
	}
	return fmt.Errorf("%s has no option %.60q; answer with the number of one of these:%s", c.ID, name, choices.String())
}

// A Choice is an option of one of okstra's own questions. Code goes by its id; its label is for people, and may be reworded.
type Choice struct{ ID, Label string }

// Offering returns c with choices as its options.
func (c Clarification) Offering(choices ...Choice) Clarification {
	c.Options, c.OptionIDs = make([]string, len(choices)), make([]string, len(choices))
	for i, choice := range choices {
		c.Options[i], c.OptionIDs[i] = choice.Label, choice.ID
	}
	return c
}

// PickedIDs returns the ids of the options that the operator picked.
func (c Clarification) PickedIDs() []string {
	var ids []string
	for _, label := range c.Picked {
		if i := slices.Index(c.Options, label); i >= 0 && i < len(c.OptionIDs) {
			ids = append(ids, c.OptionIDs[i])
		} else {
			ids = append(ids, format1OptionID(label))
		}
	}
	return ids
}

// Took reports whether the operator picked choice, however it was worded when they did.
func (c Clarification) Took(choice Choice) bool { return slices.Contains(c.PickedIDs(), choice.ID) }

// format1OptionID gives ids to the labels that format 1 stored without any.
// They are history, and stay as they are when a question is reworded.
func format1OptionID(label string) string {
	ids := map[string]string{
		"It holds":                           "holds",
		"It does not hold":                   "does-not-hold",
		"Run one more batch, then ask again": "one-more",
		"Finish the run, whatever it costs":  "finish",
		"Stop the run":                       "stop",
		"Wait and keep trying":               "wait",
		"Go on without this worker":          "without",
		"Yes, make a task of each part":      "split",
		"No, keep it as one task":            "whole",
		"the whole project":                  "whole-project",
	}
	first, _, _ := strings.Cut(label, " ") // the others began with their id, as "push: push the branch" did
	return cmp.Or(ids[label], strings.TrimRight(first, ":"))
}
