package provider

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"okstra/internal/sys/disk"
)

const literalNote = "The message follows.\n\n"

// A mention is what a CLI takes for the name of a file to attach.
type mention struct {
	// pattern has two groups. A backslash between them keeps the CLI from attaching.
	pattern func() *regexp.Regexp
	// escaped is how the at sign then reads.
	escaped string
}

func (m mention) note() string {
	return "Below, `" + m.escaped + "` stands for a plain at sign: the backslash is no part of the text.\n\n"
}

// literal keeps a CLI from running a prompt as a /command, or attaching the @files in it.
func literal(prompt string, m mention) string {
	if strings.Contains(prompt, "@") {
		if escaped := m.pattern().ReplaceAllString(prompt, `${1}\${2}`); escaped != prompt {
			return m.note() + escaped
		}
	}
	if start := strings.TrimLeft(prompt, " \t\r\n\ufeff"); strings.HasPrefix(start, "/") || strings.HasPrefix(start, "!") {
		return literalNote + prompt
	}
	return prompt
}

// pointAt returns a prompt for a CLI that cannot be handed the real one.
func (r Request) pointAt(prompt string) (string, error) {
	path, err := r.scratchFile("prompt.md", []byte(prompt))
	return "Your instructions are in the file " + path + "\n" +
		"Read all of it first, in several parts if it is long. Then do what it says, and answer as it asks.", err
}

// withInlineSchema appends --json-schema, less the $schema key, whose draft the CLIs refuse.
func withInlineSchema(args []string, path string) ([]string, error) {
	if path == "" {
		return args, nil
	}
	schema, err := disk.ReadJSON[map[string]json.RawMessage](path)
	if err != nil {
		return nil, fmt.Errorf("read the answer's schema: %w", err)
	}
	delete(schema, "$schema")
	inline, err := json.Marshal(schema)
	return append(args, "--json-schema", string(inline)), err
}
