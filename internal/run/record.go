package run

import (
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"reflect"
	"time"

	"okstra/internal/lang/say"
	"okstra/schemas"
)

// A Record is one line of a journal.
type Record struct {
	// Seq counts from 1.
	Seq int
	At  time.Time
	// Key, when set, names a step that happens once in a run, however often the run is resumed.
	Key   string
	Event Event
	// Said has the sentences behind the event's texts, but for those that an earlier record has.
	Said say.Sentences
}

// eventTypes holds the stored name of each event. Journals outlive releases: add names, never change one.
var eventTypes = map[string]Event{
	"started": Started{}, "resumed": Resumed{}, "intake-done": IntakeDone{}, "phase-entered": PhaseEntered{},
	"remembered": Remembered{}, "noticed": Noticed{}, "violated": Violated{}, "persisting": Persisting{},
	"concluded": Concluded{}, "teardown-asked": TeardownAsked{}, "teardown-chosen": TeardownChosen{},
	"finished": Finished{}, "halted": Halted{}, "parked": Parked{},
	"prompts-frozen": PromptsFrozen{}, "commands-frozen": CommandsFrozen{}, "carried-over": CarriedOver{},

	"prompts-prepared": PromptsPrepared{}, "backend-chosen": BackendChosen{}, "batch-opened": BatchOpened{},
	"dispatch-started": DispatchStarted{}, "pane-opened": PaneOpened{}, "dispatch-ended": DispatchEnded{},
	"backed-off": BackedOff{}, "collected": Collected{}, "batch-closed": BatchClosed{}, "reclaimed": Reclaimed{},

	"findings-raised": FindingsRaised{}, "round-opened": RoundOpened{}, "votes-cast": VotesCast{}, "tallied": Tallied{},
	"critic-heard": CriticHeard{}, "writer-called": WriterCalled{}, "drafted": Drafted{}, "plan-round-opened": PlanRoundOpened{},

	"vote-opened": VoteOpened{}, "check-ended": CheckEnded{}, "check-disputed": CheckDisputed{}, "finding-waived": FindingWaived{}, "plan-edited": PlanEdited{},

	"question-raised": QuestionRaised{}, "question-answered": QuestionAnswered{}, "questions-settled": QuestionsSettled{},
	"plan-approved": PlanApproved{}, "retry-ordered": RetryOrdered{}, "stop-ordered": StopOrdered{}, "note-added": NoteAdded{},
	"note-passed": NotePassed{}, "take-over-ordered": TakeOverOrdered{},
}

type envelope struct {
	SchemaVersion int             `json:"schemaVersion"`
	Seq           int             `json:"seq"`
	At            time.Time       `json:"at"`
	Type          string          `json:"type"`
	Key           string          `json:"key,omitempty"`
	Data          json.RawMessage `json:"data"`
	// Sum shows damage that leaves the line valid JSON.
	Sum uint32 `json:"crc32"`
	// Said has a sum of its own, so that Sum means what it does in every release.
	Said    json.RawMessage `json:"said,omitempty"`
	SaidSum uint32          `json:"saidCrc32,omitempty"`
}

func (e envelope) sum() uint32 {
	return crc32.Update(crc32.ChecksumIEEE([]byte(e.Type+e.Key)), crc32.IEEETable, e.Data)
}

// MarshalJSON writes r as it is stored.
func (r Record) MarshalJSON() ([]byte, error) {
	data, err := json.Marshal(r.Event)
	if err != nil {
		return nil, err
	}
	for name, sample := range eventTypes {
		if reflect.TypeOf(sample) == reflect.TypeOf(r.Event) {
			e := envelope{SchemaVersion: schemas.Version, Seq: r.Seq, At: r.At, Type: name, Key: r.Key, Data: data}
			if len(r.Said) > 0 {
				e.Said, _ = json.Marshal(r.Said) // strings always encode
			}
			e.Sum, e.SaidSum = e.sum(), crc32.ChecksumIEEE(e.Said)
			return json.Marshal(e)
		}
	}
	return nil, fmt.Errorf("event %T has no stored name", r.Event)
}

// UnmarshalJSON reads a stored record. One from a later release is a [NewerError].
func (r *Record) UnmarshalJSON(line []byte) error {
	var e envelope
	err := json.Unmarshal(line, &e)
	if e.SchemaVersion > schemas.Version {
		return NewerError{e.SchemaVersion}
	}
	if err != nil {
		return err
	}
	sample, known := eventTypes[e.Type]
	if !known {
		return fmt.Errorf("unknown event %.40q, which a later okstra may have written", e.Type)
	}
	if e.Sum != e.sum() || e.SaidSum != crc32.ChecksumIEEE(e.Said) {
		return errors.New("its checksum does not match")
	}
	event := reflect.New(reflect.TypeOf(sample))
	if err := json.Unmarshal(e.Data, event.Interface()); err != nil {
		return err
	}
	*r = Record{Seq: e.Seq, At: e.At, Key: e.Key, Event: event.Elem().Interface().(Event)}
	if e.Said == nil {
		return nil
	}
	return json.Unmarshal(e.Said, &r.Said)
}

// NewerError refuses a file that a later release of okstra wrote.
type NewerError struct{ Version int }

func (e NewerError) Error() string {
	return fmt.Sprintf("it has schemaVersion %d, and this okstra reads up to %d; upgrade okstra to open it", e.Version, schemas.Version)
}
