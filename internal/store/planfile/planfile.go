// Package planfile is a plan as the YAML file that the operator edits.
package planfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"okstra/internal/lang/say"
	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/internal/sys/disk"
	"okstra/internal/text/textfile"
	"okstra/schemas"
)

const (
	largest = 2 << 20
	heading = `# Edit the plan, save it and close the editor. okstra checks it again, and shows what changed.
# Votes on what you change lapse, and the plan needs your approval afterwards.
# Quote a value that holds ": " or " #". To drop the edit, empty this file.

`
)

// ErrUnchanged is the result of an edit that was dropped, or that changes nothing.
var ErrUnchanged = fmt.Errorf("the plan is unchanged: %w", run.ErrAlreadyDone)

// A File holds an edit of a run's plan from when it is begun until it is taken in or dropped, so that none is lost.
type File struct {
	Path string
	// Name is the path as the operator is told it.
	Name string
	plan *schemas.PlanRecord
}

// Of returns the file for the plan that s published.
func Of(st *store.Store, s run.State) File {
	path := st.Dir(s.Ref).Path("plan.edit.yaml")
	return File{Path: path, Name: st.Rel(path), plan: s.Plan()}
}

// Begun reports whether an edit waits in the file.
func (f File) Begun() bool { return disk.Exists(f.Path) }

// Begin writes the plan to the file, unless an earlier edit waits there.
func (f File) Begin() error {
	if f.Begun() {
		return nil
	}
	data, err := Encode(f.plan.Plan)
	if err != nil {
		return err
	}
	return disk.Write(f.Path, data)
}

// Finish sends the edited plan to its run, and removes the file. After a refusal the file stays, and the error names it.
func (f File) Finish(send func(run.Command) error) error {
	command, err := f.command()
	if err == nil {
		err = send(command)
	}
	if err != nil && !errors.Is(err, run.ErrAlreadyDone) {
		return say.Errorf("%w\nyour edit is kept in %s, and the next edit goes on from it; to drop it, empty that file", err, f.Name)
	}
	if removed := os.Remove(f.Path); removed != nil && !errors.Is(removed, fs.ErrNotExist) {
		return removed
	}
	if err != nil {
		return ErrUnchanged
	}
	return nil
}

func (f File) command() (run.Command, error) {
	file, err := os.Open(f.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return run.Command{}, ErrUnchanged
	} else if err != nil {
		return run.Command{}, err
	}
	defer file.Close()
	source, err := textfile.Read(file, f.Name, largest)
	if err != nil {
		return run.Command{}, err
	}
	plan, err := Decode(source, f.Name)
	if err != nil {
		return run.Command{}, err
	}
	body, err := json.Marshal(plan)
	return run.Command{Verb: run.EditPlan, Digest: f.plan.Digest, Text: string(body)}, err
}

// Encode returns plan as YAML, with the keys that report.json has.
func Encode(plan schemas.Plan) ([]byte, error) {
	body, err := json.Marshal(plan)
	if err != nil {
		return nil, err
	}
	tokens := json.NewDecoder(bytes.NewReader(body))
	tokens.UseNumber()
	root, err := nodeOf(tokens)
	if err != nil {
		return nil, err
	}
	out := bytes.NewBufferString(heading)
	encoder := yaml.NewEncoder(out)
	encoder.SetIndent(2)
	err = errors.Join(encoder.Encode(root), encoder.Close())
	return out.Bytes(), err
}

// nodeOf reads one JSON value, and keeps the order of its keys.
func nodeOf(tokens *json.Decoder) (*yaml.Node, error) {
	token, err := tokens.Token()
	if err != nil {
		return nil, err
	}
	switch token := token.(type) {
	case nil:
		return &yaml.Node{Kind: yaml.SequenceNode}, nil
	case string:
		return textNode(token), nil
	case json.Delim:
		node := &yaml.Node{Kind: yaml.SequenceNode}
		if token == '{' {
			node.Kind = yaml.MappingNode
		}
		for tokens.More() {
			member, err := nodeOf(tokens)
			if err != nil {
				return nil, err
			}
			node.Content = append(node.Content, member)
		}
		_, err := tokens.Token()
		return node, err
	default:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: fmt.Sprint(token)}, nil
	}
}

// textNode falls back on escapes for a text that would not be read back as it is, such as lines that start with a tab.
func textNode(words string) *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: words}
	written, err := yaml.Marshal([]*yaml.Node{node})
	if err == nil {
		if back, err := textfile.YAML(string(written), ""); err == nil && back != nil && len(back.Content) == 1 && back.Content[0].Value == words {
			return node
		}
	}
	node.Style = yaml.DoubleQuotedStyle
	return node
}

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
