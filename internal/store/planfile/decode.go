package planfile

import (
	"reflect"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"okstra/internal/text/textfile"
	"okstra/schemas"
)

// Decode reads a plan from YAML. Errors call it name. Unlike a worker's answer it may hold no unknown key,
// since that would be a part of the edit which is lost.
func Decode(source, name string) (plan schemas.Plan, err error) {
	root, err := textfile.YAML(source, name)
	if err != nil {
		return plan, err
	}
	if root == nil {
		return plan, ErrUnchanged
	}
	r := reader{name: name, lines: strings.Split(source, "\n")}
	err = r.read(root, reflect.ValueOf(&plan).Elem(), "the plan")
	return plan, err
}

type reader struct {
	name  string
	lines []string
}

func (r reader) fault(at *yaml.Node, format string, args ...any) error {
	return textfile.Errorf(r.name, at.Line, format, args...)
}

func (r reader) read(node *yaml.Node, into reflect.Value, key string) error {
	if mark := r.firstRune(node); node.Kind == yaml.AliasNode || mark == '!' || mark == '&' {
		return r.fault(node, "%s starts with %c, which YAML would take out; put the value in quotes", key, mark)
	}
	requires, isResources := into.Addr().Interface().(*schemas.Resources)
	switch empty := node.Kind == yaml.ScalarNode && node.Value == ""; {
	case isResources && node.Kind == yaml.ScalarNode && node.Tag != "!!null":
		return requires.UnmarshalText([]byte(node.Value))
	case isResources:
		return r.list(node, reflect.ValueOf(&requires.List).Elem(), key)
	case into.Kind() == reflect.Slice:
		return r.list(node, into, key)
	case empty:
		return nil
	case into.Kind() == reflect.Pointer:
		into.Set(reflect.New(into.Type().Elem()))
		return r.read(node, into.Elem(), key)
	case into.Kind() == reflect.Struct:
		return r.keys(node, into, key)
	case node.Kind != yaml.ScalarNode:
		return r.fault(node, "%s must be one value; put it in quotes if it holds `: `, or starts with [ or {", key)
	default:
		return r.scalar(node, into, key)
	}
}

// firstRune shows the ! of a negated command, of which the parser leaves no trace.
func (r reader) firstRune(node *yaml.Node) rune {
	if node.Line >= 1 && node.Line <= len(r.lines) && node.Column >= 1 {
		if line := []rune(r.lines[node.Line-1]); node.Column <= len(line) {
			return line[node.Column-1]
		}
	}
	return ' '
}

func (r reader) list(node *yaml.Node, into reflect.Value, key string) error {
	items := node.Content
	switch {
	case node.Kind == yaml.SequenceNode:
	case node.Kind == yaml.ScalarNode && (node.Value == "" || node.Tag == "!!null"):
	default:
		items = []*yaml.Node{node}
	}
	into.Set(reflect.MakeSlice(into.Type(), len(items), len(items)))
	for i, item := range items {
		if err := r.read(item, into.Index(i), "an entry of "+key); err != nil {
			return err
		}
	}
	return nil
}

func (r reader) keys(node *yaml.Node, into reflect.Value, key string) error {
	var known []string
	fields := slices.DeleteFunc(reflect.VisibleFields(into.Type()), func(f reflect.StructField) bool { return f.Anonymous })
	for _, field := range fields {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		known = append(known, name)
	}
	if node.Kind != yaml.MappingNode {
		return r.fault(node, "%s must have keys, of: %s", key, strings.Join(known, ", "))
	}
	seen := map[int]bool{}
	for pair := range slices.Chunk(node.Content, 2) {
		i := slices.IndexFunc(known, func(name string) bool { return bare(name) == bare(pair[0].Value) })
		switch {
		case i < 0:
			return r.fault(pair[0], "%s has no key %.40q; its keys are: %s", key, pair[0].Value, strings.Join(known, ", "))
		case seen[i]:
			return r.fault(pair[0], "%s is given twice; keep one", known[i])
		}
		seen[i] = true
		if err := r.read(pair[1], into.FieldByIndex(fields[i].Index), known[i]); err != nil {
			return err
		}
	}
	return nil
}

// bare makes dependsOn, depends_on and Depends On the same.
func bare(key string) string { return strings.ReplaceAll(textfile.Key(key), "-", "") }

func (r reader) scalar(node *yaml.Node, into reflect.Value, key string) error {
	switch into.Kind() {
	case reflect.Int:
		n, err := strconv.Atoi(strings.TrimSpace(node.Value))
		if err != nil {
			return r.fault(node, "%s is %.40q, and must be a whole number", key, node.Value)
		}
		into.SetInt(int64(n))
	case reflect.Bool:
		var yes bool
		if yaml.Unmarshal([]byte(node.Value), &yes) != nil {
			return r.fault(node, "%s is %.40q, and must be true or false", key, node.Value)
		}
		into.SetBool(yes)
	default:
		value, allowed := node.Value, schemas.Values(into.Interface())
		if allowed != nil {
			if value = textfile.Key(value); !slices.Contains(allowed, value) {
				return r.fault(node, "%s is %.40q, and must be one of: %s", key, node.Value, strings.Join(allowed, ", "))
			}
		}
		into.SetString(value)
	}
	return nil
}
