package brief

import (
	"slices"
	"strings"

	"okstra/internal/text"
	"okstra/internal/text/markdown"
	"okstra/internal/text/textfile"

	"gopkg.in/yaml.v3"
)

const (
	confirmationsKey = "reporter-confirmations"
	// typeKey names the task type whose template a brief was made from.
	typeKey = "brief-for"
	// A title and a byline may stand above the front matter. Further down, --- is the reporter's own.
	maxLinesAbove = 5
	// YAML takes many times its size in memory.
	maxFrontMatter = 64 << 10
)

// ownKeys make a block front matter even below a title.
var ownKeys = []string{"title", typeKey, "scan-scope", "out-of-scope", "priority-lenses", "candidate-cap", "mcp-servers"}

// A Field is a key of the front matter. Its value is a list, or one line with commas.
type Field struct {
	Line   int
	Values []string
}

type frontMatter struct {
	title         string
	confirmations Confirmations
	fields        map[string]Field
	// before and after are the text around it, and lines the number of line ends between them.
	before, after string
	lines         int
}

func (f frontMatter) numbered() string {
	return blankHints(f.before + strings.Repeat("\n", f.lines) + f.after)
}

var (
	closingLine = text.Pattern(`(?m)^[ \t]*(-{3,}|\.\.\.)[ \t\x{A0}]*$`)
	// A block that names this key holds a gate, so it is never quietly taken for prose.
	confirmationsLine = text.Pattern(`(?im)^[\s"']*reporter[-_ ]?confirm\w*["' ]*[:=]`)
)

// splitFrontMatter returns the front matter, if there is any, with the text around it.
func splitFrontMatter(source, name string) (frontMatter, error) {
	offset, number, above := 0, 0, 0
	for line := range strings.Lines(source) {
		before := source[:offset]
		offset += len(line)
		number++
		line = strings.TrimSpace(line)
		if above > maxLinesAbove || (line != "" && slices.Collect(markdown.Lines(line))[0].Fence) {
			break
		}
		if strings.HasPrefix(line, "---") && strings.Trim(line, "-") == "" {
			fields, after, err := readBlock(source[offset:], name, number, above == 0)
			if err != nil {
				return frontMatter{}, err
			}
			if fields != nil {
				front, err := readFields(fields, name)
				front.before, front.after = before, after
				front.lines = strings.Count(source[len(before):len(source)-len(after)], "\n")
				return front, err
			}
		}
		if line != "" {
			above++
		}
	}
	return frontMatter{after: source}, nil
}

// readBlock parses what follows the --- on line opened. It returns no fields when that is prose.
func readBlock(rest, name string, opened int, atTop bool) (fields *yaml.Node, after string, err error) {
	head := rest[:min(len(rest), maxFrontMatter)]
	end := closingLine().FindStringIndex(head)
	if end == nil {
		if confirmationsLine().MatchString(head) {
			err = textfile.Errorf(name, opened, "the front matter is not closed; end it with a line of `---`")
		}
		return nil, "", err
	}
	block := head[:end[0]]
	gated := confirmationsLine().MatchString(block)
	fields, err = textfile.YAML(strings.Repeat("\n", opened)+block, name) // padded, so that lines keep their numbers
	isMapping := err == nil && fields != nil && fields.Kind == yaml.MappingNode
	switch {
	case isMapping && (gated || atTop || slices.ContainsFunc(ownKeys, func(key string) bool { return valueOf(fields, key) != nil })):
		return fields, rest[end[1]:], nil
	case !gated:
		return nil, "", nil
	case err == nil:
		err = textfile.Errorf(name, opened+1, "the front matter is not a list of keys; write each as `key: value`, with a space after the colon")
	}
	return nil, "", err
}

func valueOf(fields *yaml.Node, key string) *yaml.Node {
	for pair := range slices.Chunk(fields.Content, 2) {
		if textfile.Key(pair[0].Value) == key {
			return pair[1]
		}
	}
	return nil
}

func readFields(fields *yaml.Node, name string) (frontMatter, error) {
	front := frontMatter{fields: map[string]Field{}}
	if title := valueOf(fields, "title"); title != nil {
		front.title = text.Line(title.Value)
	}
	for pair := range slices.Chunk(fields.Content, 2) {
		key, value := textfile.Key(pair[0].Value), pair[1]
		if values := valuesOf(value); len(values) > 0 {
			front.fields[key] = Field{Line: pair[0].Line, Values: values}
		}
		switch {
		case text.Closest(key, []string{confirmationsKey}) == "":
			continue // other tools keep their own keys here
		case key != confirmationsKey:
			return front, textfile.Errorf(name, pair[0].Line, "unknown key %q; did you mean %q?", pair[0].Value, confirmationsKey)
		case front.confirmations != "":
			return front, textfile.Errorf(name, pair[0].Line, "%s is given twice; keep one", confirmationsKey)
		case value.Tag == "!!null":
			continue
		}
		front.confirmations = Confirmations(strings.ToLower(strings.Trim(value.Value, " \n\u00A0“”‘’")))
		if !slices.Contains([]Confirmations{Complete, Partial, Skipped, Pending}, front.confirmations) {
			return front, textfile.Errorf(name, value.Line, "%s is %q; use complete, partial, skipped or pending", confirmationsKey, value.Value)
		}
	}
	return front, nil
}

func valuesOf(node *yaml.Node) (values []string) {
	var given []string
	switch {
	case node.Kind == yaml.SequenceNode:
		for _, item := range node.Content {
			given = append(given, item.Value)
		}
	case node.Kind == yaml.ScalarNode && node.Tag != "!!null":
		given = strings.FieldsFunc(node.Value, func(r rune) bool { return r == ',' || r == '\n' })
	}
	for _, value := range given {
		if value = strings.Trim(value, " \t\u00A0“”‘’`"); value != "" {
			values = append(values, value)
		}
	}
	return values
}
