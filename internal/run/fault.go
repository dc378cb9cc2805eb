package run

import (
	"errors"

	"okstra/internal/lang/say"
	"okstra/schemas"
)

// A Fault is an error on its way to another process, where it is worded and exited by as it would have been here.
type Fault struct {
	Message string        `json:"message"`
	Said    say.Sentences `json:"said,omitempty"`
	// Status is that of a [Refusal], and Completed for [ErrAlreadyDone].
	Status schemas.Status `json:"status,omitempty"`
}

// FaultOf returns the fault of an error, which is not nil.
func FaultOf(err error) *Fault {
	refusal, _ := errors.AsType[Refusal](err)
	f := &Fault{Message: err.Error(), Said: say.Behind(err.Error(), nil), Status: refusal.Status}
	if errors.Is(err, ErrAlreadyDone) {
		f.Status = schemas.Completed
	}
	return f
}

func (f *Fault) Error() string { return f.Message }

func (f *Fault) Unwrap() error {
	switch f.Status {
	case "":
		return nil
	case schemas.Completed:
		return ErrAlreadyDone
	default:
		return Refusal{Status: f.Status, Message: f.Message}
	}
}
