package textfile

import (
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"
)

// YAML parses the one document in text, which is nil when there is none.
func YAML(text, name string) (*yaml.Node, error) {
	text = pastedSpacing.ReplaceAllStringFunc(text, func(s string) string { return strings.ReplaceAll(s, "\u00A0", " ") })
	decoder := yaml.NewDecoder(strings.NewReader(text))
	var root *yaml.Node
	for {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, syntaxError(err, text, name)
		case len(document.Content) == 0 || document.Content[0].Tag == "!!null":
		case root != nil:
			return nil, Errorf(name, document.Line, "a second YAML document starts here; remove the `---` line")
		default:
			root = document.Content[0]
		}
	}
}

var (
	// Text copied from a web page has no-break spaces, which YAML takes for letters.
	pastedSpacing = regexp.MustCompile(`(?m)^[ \x{A0}-]+|[:,]\x{A0}+`)
	syntaxMessage = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`)
)

// usualSlips are faults that the parser words obscurely, or reports without their line.
var usualSlips = []struct {
	pattern *regexp.Regexp
	cause   string
}{
	{regexp.MustCompile(`[^\P{Cc}\t\n]`), "holds a control character, such as a terminal's colour code; remove it"},
	{regexp.MustCompile("(?m)^```"), "a Markdown fence is not YAML; remove the ``` lines"},
	{regexp.MustCompile(`(?m)^ *\t[ \t]*\S`), "indented with a tab, which YAML forbids; use spaces"},
}

func syntaxError(err error, text, name string) error {
	for _, slip := range usualSlips {
		if at := slip.pattern.FindStringIndex(text); at != nil {
			return &Error{Name: name, Line: 1 + strings.Count(text[:at[0]], "\n"), Cause: slip.cause}
		}
	}
	parts := syntaxMessage.FindStringSubmatch(err.Error())
	line, _ := strconv.Atoi(parts[1]) // the parser leaves out the number of the first line
	return Errorf(name, max(line, 1), "not valid YAML (%s); write `key: value`, check the indentation, and quote a value that holds `: `", parts[2])
}

// Key returns the usual spelling of a key that may be typed in other letter case, or with _ or spaces for -.
func Key(typed string) string {
	return strings.ToLower(strings.Join(strings.Fields(strings.ReplaceAll(typed, "_", " ")), "-"))
}

// List reads a YAML list that a person keeps. Form says what is wanted of an item that is not whole.
func List[T any](r io.Reader, name string, limit int, form string, whole func(T) bool) ([]T, error) {
	content, err := Read(r, name, limit)
	if err != nil {
		return nil, err
	}
	list, err := YAML(content, name)
	if err != nil || list == nil {
		return nil, err
	}
	if list.Kind != yaml.SequenceNode {
		return nil, Errorf(name, list.Line, "%s", form)
	}
	items := make([]T, len(list.Content))
	for i, item := range list.Content {
		if item.Decode(&items[i]) != nil || !whole(items[i]) {
			return nil, Errorf(name, item.Line, "%s", form)
		}
	}
	return items, nil
}
