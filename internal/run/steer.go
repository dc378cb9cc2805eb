package run

import (
	"errors"
	"strings"

	"okstra/internal/lang/say"
	"okstra/schemas"
)

// TakeOver has a Worker that writes make way for the operator, whose terminal must then run the dispatch that is [ByHand].
const TakeOver Verb = "take over"

// An Occasion is why a dispatch goes on from the one before it.
type Occasion string

// The occasions.
const (
	AfterNote  Occasion = "note"
	AfterStall Occasion = "stall"
	// ByHand is the operator in the worker's place. It is sent no prompt and gives no answer: [AfterHand] is asked for that.
	ByHand    Occasion = "by-hand"
	AfterHand Occasion = "after-hand"
)

// A Delivery is how a note gets to a worker that is running.
type Delivery string

// The deliveries.
const (
	InTurn       Delivery = "in-turn"    // its CLI takes it after the tool that is running
	ByContinuing Delivery = "continuing" // it is paused, and goes on with the note
	Later        Delivery = "later"      // its next dispatch has it
)

// The events of steering.
type (
	// NoteAdded holds words for one worker, or for all.
	NoteAdded struct {
		Text   string `json:"text"`
		Worker string `json:"worker,omitempty"`
	}
	// NotePassed says how a running dispatch got those that are for it, up to that count of the run's Notes.
	NotePassed struct {
		Dispatch string   `json:"dispatch"`
		Notes    int      `json:"notes"`
		Delivery Delivery `json:"delivery"`
	}
	// TakeOverOrdered makes a worker's next dispatch the operator's.
	TakeOverOrdered struct {
		Worker string `json:"worker"`
	}
)

func (e NoteAdded) apply(s *State, _ Record) { s.Notes = plus(s.Notes, e) }

func (e NotePassed) apply(s *State, _ Record) {
	s.editDispatch(e.Dispatch, func(d *Dispatch) { d.Notes, d.Delivery = e.Notes, e.Delivery })
}

func (e TakeOverOrdered) apply(s *State, _ Record) {
	s.setOut(e.Worker, false)
	if d, open := s.inOpenBatch(e.Worker); open {
		s.editDispatch(d.Name, func(d *Dispatch) { d.Retry, d.Stop, d.TakeOver = false, false, true })
	}
}

func (e NoteAdded) isFor(worker string) bool { return e.Worker == "" || e.Worker == worker }

// NotesFor returns the notes in the prompt of d. Those who judge work are told what its author was, but not who that is.
func (s State) NotesFor(d DispatchStarted) (notes []string) {
	for _, note := range s.Notes {
		if note.isFor(d.Worker) {
			notes = append(notes, note.Text)
		} else if d.Step != schemas.StepAnalyse && d.Step != schemas.StepExecute {
			notes = append(notes, "Said to another worker: "+note.Text)
		}
	}
	return notes
}

// Unpassed returns the notes for d's worker that came after its prompt, and that nobody has tried to pass on.
func (s State) Unpassed(d Dispatch) (notes []string) {
	for _, note := range s.Notes[min(d.Notes, len(s.Notes)):] {
		if note.isFor(d.Worker) && d.Worker != LeadID && d.Name != "" {
			notes = append(notes, note.Text)
		}
	}
	return notes
}

func (s State) checkNote(c Command) error {
	switch {
	case strings.TrimSpace(c.Text) == "":
		return errors.New("the note is empty")
	case c.Worker != "":
		return s.checkWorker(c.Worker)
	default:
		return nil
	}
}

func (s State) checkTakeOver(worker string) error {
	if err := s.checkWorker(worker); err != nil {
		return err
	}
	switch d, open := s.inOpenBatch(worker); {
	case !open || d.Step != schemas.StepExecute || d.Status == schemas.DispatchCompleted:
		return say.Errorf("%s is not changing code now, so there is nothing to take over", worker)
	case d.TakeOver || d.Occasion == ByHand && d.Running():
		return say.Errorf("%s is in your hands already, in another pane or terminal", worker)
	default:
		return nil
	}
}
