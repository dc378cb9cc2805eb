package run

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"okstra/internal/lang/say"
	"okstra/internal/text"
	"okstra/schemas"
)

// An Operator attends a run: a person at the console, a script that reads PROGRESS lines, or the demo's stand-in.
type Operator interface {
	// Witness is shown each change of state, in order, once it is on disk. It must not call the lead.
	Witness(before, after State)
	// Decide is told what the run needs, and returns the command that settles it,
	// [Skip] when nobody will, or the zero Command when one will be sent later.
	Decide(s State, need Need) Command
}

// A Need is something that waits for the operator.
type Need struct {
	Kind NeedKind `json:"kind"`
	// Question is a clarification's id, with NeedAnswer.
	Question string `json:"question,omitempty"`
	Title    string `json:"title"`
	Blocking bool   `json:"blocking"`
	// Ships marks the question of what is to be done with a change that has passed.
	Ships bool `json:"ships,omitempty"`
}

// NeedKind is the kind of decision that a need calls for.
type NeedKind string

// The kinds of need.
const (
	NeedAnswer   NeedKind = "answer"
	NeedApproval NeedKind = "approval"
	NeedTeardown NeedKind = "teardown"
)

// Needs lists what waits for the operator, in the order to take it.
func (s State) Needs() []Need {
	var needs []Need
	for _, c := range s.Clarifications {
		if c.Status == schemas.Open {
			needs = append(needs, NeedFor(c))
		}
	}
	if s.asksAboutPanes() {
		needs = append(needs, Need{Kind: NeedTeardown, Title: "Keep or clean the panes that are left?"})
	}
	if s.awaitsApproval() {
		needs = append(needs, Need{Kind: NeedApproval, Title: "Read and approve the plan", Blocking: true})
	}
	return needs
}

func (s State) asksAboutPanes() bool {
	return len(s.Leftovers) > 0 && (s.Status == schemas.Running || s.Finished)
}

// NeedFor returns the need that an open clarification is.
func NeedFor(c schemas.Clarification) Need {
	return Need{Kind: NeedAnswer, Question: c.ID, Title: c.Statement, Blocking: c.Blocking(), Ships: c.Ships()}
}

// A Command is a decision or an order of the operator.
type Command struct {
	Verb     Verb   `json:"verb"`
	Worker   string `json:"worker,omitempty"`
	Dispatch string `json:"dispatch,omitempty"`
	Question string `json:"question,omitempty"`
	Text     string `json:"text,omitempty"`
	// Disposition may be left empty for a plain answer or pick.
	Disposition schemas.Disposition `json:"disposition,omitempty"`
	// Digest, when set, is that of the plan which the operator has read.
	Digest string `json:"digest,omitempty"`
}

// Verb is what a command does.
type Verb string

// The verbs, with the fields of [Command] that each uses.
const (
	Answer  Verb = "answer"  // Question, Text, Disposition
	Skip    Verb = "skip"    // Question: the run goes on, or pauses, and the question stays open
	Approve Verb = "approve" // Digest
	Object  Verb = "object"  // Disposition, Text: send the report back for a revision, or reject it
	Keep    Verb = "keep"    // leave the panes open
	Clean   Verb = "clean"   // close them
	Retry   Verb = "retry"   // Worker
	Stop    Verb = "stop"    // Worker, and for the lead the Dispatch of one of its commands
	Focus   Verb = "focus"   // Worker: go to its pane
	Note    Verb = "note"    // Text, and the Worker if it is for one
	Cancel  Verb = "cancel"  // stop the workers and the run
)

// The causes with which a lead is told to halt.
var (
	// ErrCancelled stops the workers.
	ErrCancelled = errors.New("cancelled by the operator")
	// ErrDetached leaves workers in tmux and cmux running, for a later lead to adopt.
	ErrDetached = errors.New("the console was closed")
	// ErrParked leaves the run live, for a decision to wake. It is also the refusal of a command that must wake it.
	ErrParked = errors.New("the run has no lead while it waits for you")
)

// ErrOvertaken is wrapped by the error of a run that was admitted, and lost its work to another before it did any.
// Such a run is void: it is left out of its task's history, where it would hide the run that won.
var ErrOvertaken = errors.New("another run got there first")

// ErrAlreadyDone wraps the refusal of a command whose effect is already there.
var ErrAlreadyDone = errors.New("already done")

// The longest answer or note, in bytes.
const longestText = 256 << 10

// Check returns why c cannot be carried out in state s.
func (s State) Check(c Command) error {
	if len(c.Text) > longestText && c.Verb != EditPlan {
		return say.Errorf("the text is larger than the limit of %d KB; put it in a file of the project and name that", longestText>>10)
	}
	switch c = s.AsWaiver(c); c.Verb {
	case Waive:
		return s.checkWaive(c)
	case Answer:
		return s.checkAnswer(c)
	case Approve:
		return s.CheckApproval(c.Digest)
	case EditPlan:
		return s.CheckEdit(c.Digest)
	case Address:
		return s.checkAddress(c.Digest)
	case Object:
		return s.checkObjection(c)
	case Keep, Clean:
		if !s.asksAboutPanes() {
			return errors.New("no panes await that choice")
		}
		return nil
	case Focus:
		if d, _ := s.Latest(c.Worker); d.Pane == nil {
			return say.Errorf("%s has no open pane; zoom its tile to read its output", c.Worker)
		}
		return nil
	default:
		return s.checkLive(c)
	}
}

// checkLive checks the commands that only a run with a lead can take.
func (s State) checkLive(c Command) error {
	if s.Status != schemas.Running {
		return say.Errorf("the run is %s, so there is nothing to %s", s.Status, c.Verb)
	}
	switch c.Verb {
	case Retry, Stop:
		return s.checkOrder(c)
	case Note:
		return s.checkNote(c)
	case TakeOver:
		return s.checkTakeOver(c.Worker)
	case Skip, Cancel:
	default:
		return fmt.Errorf("unknown command %q", c.Verb)
	}
	return nil
}

func (s State) checkAnswer(c Command) error {
	question, ok := s.Clarification(c.Question)
	switch {
	case !ok:
		return fmt.Errorf("task %s has no question %q; `okstra show %s` lists them", s.Task, c.Question, s.Task)
	case question.Status != schemas.Open && question.Answer == c.Text && c.Text != "":
		return fmt.Errorf("%s has that answer: %w", c.Question, ErrAlreadyDone)
	case question.Status != schemas.Open:
		return say.Errorf("%s is %s and does not reopen; to change course, say so in the brief of a new run", c.Question, question.Status)
	case c.Disposition != "" && !slices.Contains(schemas.Dispositions(), c.Disposition):
		return fmt.Errorf("unknown disposition %q; choose from %v", c.Disposition, schemas.Dispositions())
	case strings.TrimSpace(c.Text) == "":
		return say.Errorf("the answer to %s is empty", c.Question)
	case c.Disposition.Objects() && question.Scope != schemas.ScopeRun:
		return nil
	}
	_, err := question.Pick(c.Text)
	return err
}

func (s State) checkObjection(c Command) error {
	switch {
	case s.Outcome == nil:
		return errors.New("the run has no report yet")
	case !c.Disposition.Objects():
		return fmt.Errorf("an objection is %s or %s", schemas.AsRequestRevision, schemas.AsReject)
	case c.Disposition == schemas.AsRequestRevision && strings.TrimSpace(c.Text) == "":
		return errors.New("say what should change, so that the next run can change it")
	}
	return nil
}

func (s State) checkOrder(c Command) error {
	if d, known := s.Dispatch(c.Dispatch); known && c.Verb == Stop && d.Worker == LeadID && c.Worker == LeadID {
		if !d.Running() {
			return say.Errorf("`%s` has ended, so there is nothing to stop", d.Gist())
		}
		return nil
	}
	if err := s.checkWorker(c.Worker); err != nil {
		return err
	}
	worker, _ := s.Worker(c.Worker)
	d, open := s.inOpenBatch(c.Worker)
	switch {
	case c.Verb == Stop && worker.Out:
		return say.Errorf("%s is stopped: %w", c.Worker, ErrAlreadyDone)
	case c.Verb == Retry && !worker.Out && (!open || d.Status == schemas.DispatchCompleted):
		return say.Errorf("%s has nothing to try again", c.Worker)
	}
	return nil
}

func (s State) checkWorker(id string) error {
	if worker, ok := s.Worker(id); !ok || worker.Role == RoleLead {
		return say.Errorf("%q is no worker of this run", id)
	}
	return nil
}

// AnswerCommand returns the command line that answers c, with its recommended option if it has one.
func AnswerCommand(task string, c schemas.Clarification) string {
	answer := "'your answer'"
	if i := slices.Index(c.Options, c.Recommended); i >= 0 || (len(c.Options) > 0 && c.Form != schemas.FormFree) {
		i = max(i, 0)
		// Where options are numbers themselves, an option's number may name another.
		if answer = strconv.Itoa(i + 1); slices.Contains(c.Options, answer) {
			answer = text.ShellQuote(c.Options[i])
		}
	}
	return fmt.Sprintf("okstra answer %s %s %s", task, c.ID, answer)
}

// A Refusal is a gate's no. It says what is missing and how to supply it.
type Refusal struct {
	// Status is [schemas.AwaitingInput] when a word from the operator would open the gate, else [schemas.Blocked].
	Status  schemas.Status
	Message string
}

// Refuse returns a [Refusal].
func Refuse(status schemas.Status, format string, args ...any) error {
	return Refusal{Status: status, Message: say.F(format, args...)}
}

func (r Refusal) Error() string { return r.Message }

// AlreadyDone returns an [ErrAlreadyDone] in words of its own.
func AlreadyDone(format string, args ...any) error { return alreadyDone(say.F(format, args...)) }

type alreadyDone string

func (a alreadyDone) Error() string { return string(a) }
func (alreadyDone) Unwrap() error   { return ErrAlreadyDone }
