package config

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"okstra/internal/list"
	"okstra/internal/sys/disk"
	"okstra/internal/text/textfile"
)

// A Proposal is the commands that okstra suggests for a project's config.
type Proposal struct {
	Kinds []string // what the project was recognised as, as in "Go" or "pnpm"
	Setup string
	QA    []Check
	// Lacking lists the parts of the project that are left out.
	Lacking []Lack
}

// A Lack is a part of a project that cannot be tested here, since its program is not on the PATH.
type Lack struct{ Kind, Program string }

// Empty reports whether p proposes nothing.
func (p Proposal) Empty() bool { return p.Setup == "" && len(p.QA) == 0 }

// Lines returns p as a config's commands are shown for trust, as in "qa.test: go test ./...".
func (p Proposal) Lines() []string {
	return slices.Concat(Config{Worktree: Worktree{Setup: p.Setup}}.commands(), Config{QA: p.QA}.commands())
}

// Unset returns the part of p whose keys neither config sets, trusted or not. `qa: {}` and `setup: ""` set theirs.
func (p Proposal) Unset(projectRoot string) (Proposal, error) {
	for _, path := range []string{filepath.Join(disk.ConfigHome(), "config.yaml"), projectFile(projectRoot)} {
		d, err := readDocument(path)
		if err != nil {
			return Proposal{}, err
		}
		if d.sets("worktree", "setup") {
			p.Setup = ""
		}
		if d.sets("qa") {
			p.QA = nil
		}
	}
	return p, nil
}

// Decline records that the operator wants no proposal for the keys of p, in any task of the project.
func Decline(projectRoot string, p Proposal) error {
	for key, proposed := range map[string]bool{"setup": p.Setup != "", "qa": len(p.QA) > 0} {
		if proposed {
			if err := disk.WriteSynced(trustRecord(projectRoot, "declined "+key), nil); err != nil {
				return err
			}
		}
	}
	return nil
}

// Undeclined returns the part of p that the operator has not declined.
func (p Proposal) Undeclined(projectRoot string) Proposal {
	if disk.Exists(trustRecord(projectRoot, "declined setup")) {
		p.Setup = ""
	}
	if disk.Exists(trustRecord(projectRoot, "declined qa")) {
		p.QA = nil
	}
	return p
}

// Save adds the unset part of p to the project's config, and leaves the rest of the file as it is. It trusts nothing.
func Save(projectRoot string, p Proposal) error {
	_, _, err := addTo(projectRoot, p)
	return err
}

// Accept is Save for a proposal that the operator has read. Its commands are trusted, unless the file
// holds others that are not: trust is of the whole file, so that [Load] then reports them all as untrusted.
func Accept(projectRoot string, p Proposal) error {
	before, after, err := addTo(projectRoot, p)
	if err != nil || untrusted(projectRoot, Config{}, before) != nil || len(after.commands()) == 0 {
		return err
	}
	return Trust(projectRoot, digestOf(after.commands()))
}

func addTo(projectRoot string, p Proposal) (before, after Config, err error) {
	if p, err = p.Unset(projectRoot); err != nil {
		return before, after, err
	}
	d, err := readDocument(projectFile(projectRoot))
	if err != nil || p.Empty() {
		return d.config, d.config, err
	}
	before, after = d.config, d.config
	if p.Setup != "" {
		after.Worktree.Setup = p.Setup
		d.add("worktree", []Check{{"setup", p.Setup}})
	}
	if len(p.QA) > 0 {
		after.QA = p.QA
		d.add("qa", p.QA)
	}
	if read, err := parse(d.text, d.path); err != nil || !reflect.DeepEqual(read, after) {
		return before, after, textfile.Errorf(d.path, 0, "is laid out so that okstra cannot add to it safely; add these yourself:\n  %s", strings.Join(p.Lines(), "\n  "))
	}
	return before, after, d.write(projectRoot)
}

// A document is a config file as text that can be added to.
type document struct {
	path, text string
	original   []byte
	config     Config
}

func readDocument(path string) (document, error) {
	d := document{path: path}
	_, err := readFile(path) // refuses what is no regular file, or too large
	if err != nil {
		return d, err
	}
	if d.original, err = os.ReadFile(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return d, fmt.Errorf("read config: %w", err)
	}
	if d.text, err = textfile.Read(bytes.NewReader(d.original), path, maxSize); err != nil {
		return d, err
	}
	d.config, err = parse(d.text, path)
	return d, err
}

// lookUp returns the nodes of a key and of its value, or nils. With no keys, the value is the document.
func (d document) lookUp(keys ...string) (key, value *yaml.Node) {
	value, _ = textfile.YAML(d.text, d.path) // addTo parses the outcome again, and reports a fault
	for _, name := range keys {
		if value == nil {
			break
		}
		pairs := resolve(value).Content
		key, value = nil, nil
		for i := 0; i+1 < len(pairs); i += 2 {
			if textfile.Key(unquote(pairs[i].Value)) == name {
				key, value = pairs[i], pairs[i+1]
			}
		}
	}
	return key, value
}

func (d document) sets(keys ...string) bool {
	_, value := d.lookUp(keys...)
	return value != nil && value.Tag != "!!null"
}

// add puts entries into the mapping of a top-level key, in the style of what surrounds them.
func (d *document) add(section string, entries []Check) {
	_, root := d.lookUp()
	key, mapping := d.lookUp(section)
	_, blank := d.lookUp(section, entries[0].Name)
	switch {
	case blank != nil:
		d.replace(blank, " "+strconv.Quote(entries[0].Command))
	case key == nil && isFlow(root):
		d.insert(d.offset(root)+1, strconv.Quote(section)+": {"+inFlow(entries)+"}"+commaIf(root))
	case key == nil:
		indent := ""
		if root != nil {
			indent = strings.Repeat(" ", root.Column-1)
		}
		if d.text != "" && !strings.HasSuffix(d.text, "\n") {
			d.text += "\n"
		}
		end := len(d.text)
		if root != nil { // before a closing marker
			if i := documentEnd(d.text[d.offset(root):]); i >= 0 {
				end = d.offset(root) + i + 1
			}
		}
		d.insert(end, indent+section+":\n"+inBlock(entries, indent+"  "))
	case isFlow(mapping):
		d.insert(d.offset(mapping)+1, inFlow(entries)+commaIf(mapping))
	case mapping.Tag == "!!null" && (mapping.Value != "" || isFlow(root)):
		d.replace(mapping, " {"+inFlow(entries)+"}")
	default:
		indent := key.Column + 1
		if len(mapping.Content) > 0 {
			indent = mapping.Content[0].Column - 1
		}
		line, _, _ := strings.Cut(d.text[d.offset(key):], "\n")
		d.insert(d.offset(key)+len(line), "\n"+strings.TrimSuffix(inBlock(entries, strings.Repeat(" ", indent)), "\n"))
	}
}

func documentEnd(text string) int {
	if i := strings.Index(text, "\n..."); i >= 0 {
		return i
	}
	return strings.Index(text, "\n---")
}

func isFlow(node *yaml.Node) bool { return node != nil && node.Style&yaml.FlowStyle != 0 }

func commaIf(mapping *yaml.Node) string { return strings.Repeat(", ", min(len(mapping.Content), 1)) }

func inFlow(entries []Check) string {
	pairs := list.Map(entries, func(e Check) string { return strconv.Quote(e.Name) + ": " + strconv.Quote(e.Command) })
	return strings.Join(pairs, ", ")
}

func inBlock(entries []Check, indent string) string {
	var block strings.Builder
	for _, e := range entries {
		line, err := yaml.Marshal(map[string]string{e.Name: e.Command})
		if err != nil || bytes.Count(line, []byte("\n")) > 1 {
			line = []byte(inFlow([]Check{e}) + "\n")
		}
		block.WriteString(indent + string(line))
	}
	return block.String()
}

func (d document) offset(node *yaml.Node) int {
	lines := strings.SplitAfter(d.text, "\n")
	above := lines[:min(node.Line, len(lines))-1]
	line := []rune(lines[len(above)])
	return len(strings.Join(above, "")) + len(string(line[:min(node.Column-1, len(line))]))
}

func (d *document) insert(at int, text string) {
	at = min(at, len(d.text))
	d.text = d.text[:at] + text + d.text[at:]
}

// replace writes text, which starts with a space, in place of a null.
func (d *document) replace(null *yaml.Node, text string) {
	at := d.offset(null)
	d.text = strings.TrimRight(d.text[:at], " ") + text + strings.TrimPrefix(d.text[at:], null.Value)
}

// write keeps the file's encoding and mode, and a link to it. A link comes with a clone, so it may not lead out of the project.
func (d document) write(projectRoot string) error {
	data, err := textfile.EncodeLike(d.original, d.text)
	if err != nil {
		return fmt.Errorf("write %s: %w", d.path, err)
	}
	if err := os.MkdirAll(filepath.Dir(d.path), 0o755); err != nil {
		return err
	}
	root, err := os.OpenRoot(projectRoot)
	if err != nil {
		return err
	}
	defer root.Close()
	path, mode := d.path, fs.FileMode(0o644)
	info, err := root.Stat(projectFile(""))
	if err == nil {
		mode = info.Mode().Perm()
		path, err = filepath.EvalSymlinks(path)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("cannot add to %s: %w; make it a file of the project, or edit it yourself", d.path, err)
	}
	if err := disk.WriteSynced(path, data); err != nil {
		return err
	}
	return os.Chmod(path, mode)
}

// SaveTeardown sets teardown in the operator's own config, and leaves the rest of the file as it is.
func SaveTeardown(choice string) error {
	d, err := readDocument(filepath.Join(disk.ConfigHome(), "config.yaml"))
	if err != nil {
		return err
	}
	want := d.config
	want.Teardown = choice
	switch _, value := d.lookUp("teardown"); {
	case value != nil:
		at := d.offset(value)
		old := strings.TrimLeft(d.text[at:], `"'`)
		quotes := len(d.text) - at - len(old)
		d.text = strings.TrimRight(d.text[:at], " ") + " " + choice + old[min(len(value.Value)+quotes, len(old)):]
	default:
		if _, root := d.lookUp(); isFlow(root) {
			d.insert(d.offset(root)+1, `"teardown": `+strconv.Quote(choice)+commaIf(root))
		} else {
			d.text = strings.TrimPrefix(strings.TrimSuffix(d.text, "\n")+"\n", "\n") + "teardown: " + choice + "\n"
		}
	}
	if read, err := parse(d.text, d.path); err != nil || !reflect.DeepEqual(read, want) {
		return textfile.Errorf(d.path, 0, "is laid out so that okstra cannot change it safely; set `teardown: %s` yourself", choice)
	}
	data, err := textfile.EncodeLike(d.original, d.text)
	if err != nil {
		return fmt.Errorf("write %s: %w", d.path, err)
	}
	path, err := filepath.EvalSymlinks(d.path) // the file may be a link into the operator's dotfiles
	if err != nil {
		return disk.WriteSynced(d.path, data)
	}
	info, err := os.Stat(path)
	if err == nil {
		err = disk.WriteSynced(path, data)
	}
	if err != nil {
		return err
	}
	return os.Chmod(path, info.Mode().Perm())
}
