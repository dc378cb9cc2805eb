package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"okstra/internal/text"
	"okstra/internal/text/textfile"

	"gopkg.in/yaml.v3"
)

// A value is a YAML node that knows where it stands, so that every fault names its file, line and key.
type value struct {
	file, key string
	node      *yaml.Node
}

// keys says how to read each key of a mapping.
type keys map[string]func(value) error

func into[T any](field *T, read func(value) (T, error)) func(value) error {
	return func(v value) (err error) {
		*field, err = read(v)
		return err
	}
}

func (v value) errorf(format string, args ...any) error {
	cause := fmt.Sprintf(format, args...)
	if v.key != "" {
		cause = text.Line(v.key) + ": " + cause
	}
	return &textfile.Error{Name: v.file, Line: v.node.Line, Cause: cause}
}

func (v value) at(node *yaml.Node) value {
	v.node = resolve(node)
	return v
}

// holding returns a value for a part of v's text.
func (v value) holding(part string) value {
	return v.at(&yaml.Node{Kind: yaml.ScalarNode, Value: part, Line: v.node.Line})
}

func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// entries visits a mapping in file order.
func (v value) entries(visit func(name string, entry value) error) error {
	if v.node.Kind != yaml.MappingNode {
		return v.errorf("expected lines of `key: value`, with a space after the colon")
	}
	seen := map[string]int{}
	for pair := range slices.Chunk(v.node.Content, 2) {
		name := unquote(pair[0].Value)
		folded := strings.ToLower(name)
		if line, twice := seen[folded]; twice {
			return v.at(pair[0]).errorf("%q is already set on line %d; keep one", name, line)
		}
		seen[folded] = pair[0].Line
		entry := v.at(pair[1])
		entry.key = strings.TrimPrefix(v.key+"."+name, ".")
		if err := visit(name, entry); err != nil {
			return err
		}
	}
	return nil
}

// fields reads a mapping whose keys are fixed. A key with no value is left unset.
func (v value) fields(known keys) error {
	names := slices.Sorted(maps.Keys(known))
	for pair := range slices.Chunk(v.node.Content, 2) {
		if typed := unquote(pair[0].Value); v.node.Kind == yaml.MappingNode && known[textfile.Key(typed)] == nil {
			return v.at(pair[0]).errorf("unknown key %q; %s", typed, advise(typed, names))
		}
	}
	return v.entries(func(name string, entry value) error {
		if entry.node.Tag == "!!null" {
			return nil
		}
		return known[textfile.Key(name)](entry)
	})
}

// named reads a mapping whose keys the writer chooses.
func named[T any](read func(name string, v value) (T, error)) func(value) (map[string]T, error) {
	return func(v value) (map[string]T, error) {
		all := map[string]T{}
		return all, v.entries(func(name string, entry value) (err error) {
			name = strings.ToLower(name)
			all[name], err = read(name, entry)
			return err
		})
	}
}

// listOf reads a sequence, or one line with commas.
func listOf(v value, read func(value) (string, error)) ([]string, error) {
	items := []*yaml.Node{v.node}
	if v.node.Kind == yaml.SequenceNode {
		items = v.node.Content
	}
	all := []string{}
	for _, node := range items {
		item := v.at(node)
		line, err := item.word()
		if err != nil {
			return nil, err
		}
		for part := range strings.SplitSeq(line, ",") {
			if strings.TrimSpace(part) == "" {
				continue
			}
			word, err := read(item.holding(part))
			if err != nil {
				return nil, err
			}
			all = append(all, word)
		}
	}
	return all, nil
}

// script is text for a shell, kept as written.
func (v value) script() (string, error) {
	if v.node.Kind != yaml.ScalarNode {
		return "", v.errorf("expected one value; put it in quotes if it holds `: ` or starts with [ or {")
	}
	if v.node.Tag == "!!null" {
		return "", nil
	}
	if strings.ContainsRune(v.node.Value, '\u00A0') {
		return "", v.errorf("holds a no-break space, as text copied from a web page does; retype its spaces")
	}
	return strings.TrimSpace(v.node.Value), nil
}

func (v value) word() (string, error) {
	word, err := v.script()
	if strings.ContainsFunc(word, unicode.IsControl) {
		return "", v.errorf("%q holds a control character; write it on one line", word)
	}
	return unquote(word), err
}

// unquote drops the curly quotes that word processors type, which YAML takes for letters.
func unquote(s string) string { return strings.Trim(strings.TrimSpace(s), "“”‘’") }

func oneOf(choices ...string) func(value) (string, error) {
	return func(v value) (string, error) {
		word, err := v.word()
		if err == nil && !slices.Contains(choices, textfile.Key(word)) {
			err = v.errorf("unknown value %q; %s", word, advise(word, choices))
		}
		return textfile.Key(word), err
	}
}

func advise(typed string, choices []string) string {
	if meant := text.Closest(typed, choices); meant != "" {
		return fmt.Sprintf("did you mean %q?", meant)
	}
	return "use one of " + strings.Join(choices, ", ")
}
