package run

import "time"

// A Pulse is what a launcher knows of its worker before the result is in.
// It is for the screen only, so it lives in a file of its own and not in the journal.
type Pulse struct {
	// Dispatch names the job that this pulse is of.
	Dispatch string `json:"dispatch"`
	Model    string `json:"model,omitempty"`
	Tokens   int    `json:"tokens,omitempty"`
	// Limited is set while the CLI waits out a rate limit; RetryAt is when it tries again, if it said.
	Limited bool      `json:"limited,omitempty"`
	RetryAt time.Time `json:"retryAt,omitzero"`
}
