// Package planfile is a plan as the YAML file that the operator edits.
package planfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"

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
