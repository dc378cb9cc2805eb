package proof

import (
	"context"
	"io"
	"strings"

	"okstra/internal/text/textfile"
	"okstra/phases/internal/assess/gate"
)

const longestKnown = 1 << 20

// known reads the project's record from the base, so that no change can excuse itself.
func (r prover) known(ctx context.Context) ([]gate.Known, error) {
	content, exists := r.repo.ReadFile(ctx, r.Base, gate.KnownFile)
	if !exists {
		return nil, nil
	}
	known, err := parseKnown(strings.NewReader(content))
	for i, k := range known {
		known[i] = gate.Known{Command: r.Redact(k.Command), Flaky: r.Redact(k.Flaky), Environment: r.Redact(k.Environment)}
	}
	return known, err
}

func parseKnown(r io.Reader) ([]gate.Known, error) {
	return textfile.List(r, gate.KnownFile, longestKnown, "each entry is an item of a list, with a command, and either a test's name as flaky or a reason as environment", gate.Known.Whole)
}
