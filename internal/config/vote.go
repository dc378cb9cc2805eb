package config

import "strconv"

// Vote holds the switches of the vote on findings.
type Vote struct {
	// Rounds is nil when left out, and 0 for no vote.
	Rounds *int
	Mode   VoteMode
}

// VoteMode says whether voters read the sources again.
type VoteMode string

// The values of vote.mode.
const (
	Lightweight    VoteMode = "lightweight"
	FullReanalysis VoteMode = "full-reanalysis"
)

// RoundsFor returns the most rounds for a task type that by itself has usual. One that does not vote never does.
func (vote Vote) RoundsFor(usual int) int {
	if vote.Rounds == nil || usual == 0 {
		return usual
	}
	return *vote.Rounds
}

func (vote *Vote) keys() keys {
	return keys{"rounds": into(&vote.Rounds, rounds), "mode": into(&vote.Mode, func(v value) (VoteMode, error) {
		word, err := oneOf(string(Lightweight), string(FullReanalysis))(v)
		return VoteMode(word), err
	})}
}

func rounds(v value) (*int, error) {
	if on, err := boolean(v); err == nil && !on {
		return new(0), nil
	}
	word, err := oneOf("off", "0", "1", "2", "3", "4", "5")(v)
	if word == "" {
		return nil, err
	}
	n, _ := strconv.Atoi(word) // off is 0
	return &n, err
}
