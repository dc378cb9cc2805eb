package proof

import (
	"context"
	"io"
	"strings"

	"gopkg.in/yaml.v3"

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
	return parseList(r, gate.KnownFile, longestKnown, "each entry is an item of a list, with a command, and either a test's name as flaky or a reason as environment", gate.Known.Whole)
}

// parseList reads a YAML list that a person keeps. Form says what is wanted of an item that is not whole.
func parseList[T any](r io.Reader, name string, limit int, form string, whole func(T) bool) ([]T, error) {
	content, err := textfile.Read(r, name, limit)
	if err != nil {
		return nil, err
	}
	list, err := textfile.YAML(content, name)
	if err != nil || list == nil {
		return nil, err
	}
	if list.Kind != yaml.SequenceNode {
		return nil, textfile.Errorf(name, list.Line, "%s", form)
	}
	items := make([]T, len(list.Content))
	for i, item := range list.Content {
		if item.Decode(&items[i]) != nil || !whole(items[i]) {
			return nil, textfile.Errorf(name, item.Line, "%s", form)
		}
	}
	return items, nil
}
