package ledger

import (
	"fmt"

	"okstra/internal/lang/say"
	"okstra/schemas"
)

// An Obstacle is something that blocks a release: a failure that the lead found, or a finding that holds.
type Obstacle struct {
	What     string           `json:"what"`
	Severity schemas.Severity `json:"severity"`
	// MendedBy is a task type.
	MendedBy string `json:"mendedBy"`
}

func (o Obstacle) String() string {
	return say.F("%s (%s; to be mended in %s)", o.What, o.Severity, o.MendedBy)
}

// A Risk is what a verification could not check.
type Risk struct {
	Statement string `json:"statement"`
	Owner     string `json:"owner"`
	BlocksIf  string `json:"blocksIf,omitempty"`
}

func (r Risk) String() string {
	if r.BlocksIf == "" {
		return fmt.Sprintf("%s (owner: %s)", r.Statement, r.Owner)
	}
	return say.F("%s (owner: %s; a blocker if: %s)", r.Statement, r.Owner, r.BlocksIf)
}
