package config

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"okstra/internal/sys/disk"
	"okstra/internal/text"
	"okstra/internal/text/textfile"
)

// Sandbox says what confined commands get beyond their tree.
type Sandbox struct {
	// Write and Read are absolute once the config is loaded.
	Write []string `json:"write,omitempty"`
	Read  []string `json:"read,omitempty"`
	// Env names the secret variables that they keep.
	Env []string `json:"env,omitempty"`
	// Network and Enabled are nil when left out.
	Network *bool `json:"network,omitempty"`
	Enabled *bool `json:"enabled,omitempty"`
}

// Off reports whether the operator has switched confinement off.
func (s Sandbox) Off() bool { return s.Enabled != nil && !*s.Enabled }

// Online reports whether every command gets the network.
func (s Sandbox) Online() bool { return s.Network != nil && *s.Network }

func (s *Sandbox) keys() keys {
	paths := func(v value) ([]string, error) { return listOf(v, value.word) }
	return keys{
		"write": into(&s.Write, paths), "read": into(&s.Read, paths), "env": into(&s.Env, variableNames),
		"network": into(&s.Network, setBoolean), "enabled": into(&s.Enabled, setBoolean),
	}
}

func variableNames(v value) ([]string, error) {
	return listOf(v, func(item value) (string, error) {
		name, err := item.word()
		if err == nil && strings.ContainsAny(name, "=$ ") {
			err = item.errorf("takes a variable's name alone, as in DATABASE_URL")
		}
		return name, err
	})
}

// anchor makes the paths absolute. A relative one starts at the project's root.
func (s Sandbox) anchor(projectRoot string) {
	home, _ := os.UserHomeDir() // with none, the path leads nowhere
	for _, paths := range [][]string{s.Write, s.Read} {
		for i, path := range paths {
			if path == "~" || strings.HasPrefix(path, "~/") {
				path = cmp.Or(home, "~") + path[1:]
			}
			if paths[i] = filepath.Clean(path); !filepath.IsAbs(path) {
				paths[i] = filepath.Join(projectRoot, path)
			}
		}
	}
}

// With adds up the lists, since what the operator's machine needs and what the project needs are both needed.
func (s Sandbox) With(top Sandbox) Sandbox {
	return Sandbox{
		Write: slices.Concat(s.Write, top.Write), Read: slices.Concat(s.Read, top.Read), Env: slices.Concat(s.Env, top.Env),
		Network: cmp.Or(top.Network, s.Network), Enabled: cmp.Or(top.Enabled, s.Enabled),
	}
}

// Lines returns s as lines of a config, with ~ for the home folder.
func (s Sandbox) Lines() (lines []string) {
	for _, e := range s.entries() {
		lines = append(lines, "sandbox."+e.key+": "+e.flow())
	}
	return lines
}

// A sandboxEntry is a key that is set, with its values as YAML.
type sandboxEntry struct {
	key    string
	values []string
	isList bool
}

func (e sandboxEntry) flow() string {
	if e.isList {
		return "[" + strings.Join(e.values, ", ") + "]"
	}
	return e.values[0]
}

var plainWord = text.Pattern(`^(~/)?[\w./-]+$`)

func listEntry(key string, words []string) sandboxEntry {
	home, _ := os.UserHomeDir()
	e := sandboxEntry{key: key, isList: true}
	for _, word := range words {
		if home != "" && disk.Within(word, home) {
			word = "~" + word[len(home):]
		}
		if !plainWord().MatchString(word) {
			word = strconv.Quote(word)
		}
		e.values = append(e.values, word)
	}
	return e
}

func (s Sandbox) entries() []sandboxEntry {
	return slices.DeleteFunc([]sandboxEntry{
		listEntry("write", s.Write), listEntry("read", s.Read), listEntry("env", s.Env),
		{key: "network", values: strings.Fields(spelled(s.Network))}, {key: "enabled", values: strings.Fields(spelled(s.Enabled))},
	}, func(e sandboxEntry) bool { return len(e.values) == 0 })
}

// AcceptSandbox adds what the operator has agreed to to the project's config, and trusts it as [Accept] does.
func AcceptSandbox(projectRoot string, more Sandbox) error {
	d, err := readDocument(projectFile(projectRoot))
	if err != nil {
		return err
	}
	for _, e := range more.entries() {
		d.extend("sandbox", e)
	}
	after, err := parse(d.text, d.path)
	want := d.config
	want.Sandbox = more.With(want.Sandbox)
	if err != nil || !slices.Equal(after.Sandbox.Lines(), want.Sandbox.Lines()) {
		return textfile.Errorf(d.path, 0, "is laid out so that okstra cannot add to it safely; add this yourself: %s", strings.Join(more.Lines(), "; "))
	}
	return d.accept(projectRoot, after)
}

// CopyLine returns the line of a config that has each fresh checkout get the files.
func CopyLine(files []string) string { return "worktree.copy: " + listEntry("copy", files).flow() }

// AcceptCopy is [AcceptSandbox] for worktree.copy.
func AcceptCopy(projectRoot string, files []string) error {
	d, err := readDocument(projectFile(projectRoot))
	if err != nil {
		return err
	}
	d.extend("worktree", listEntry("copy", files))
	after, err := parse(d.text, d.path)
	if err != nil || !slices.Equal(after.Worktree.Copy, slices.Concat(files, d.config.Worktree.Copy)) {
		return textfile.Errorf(d.path, 0, "is laid out so that okstra cannot add to it safely; add this yourself: %s", CopyLine(files))
	}
	return d.accept(projectRoot, after)
}

// extend sets a key of a section, or puts the values at the start of its list.
func (d *document) extend(section string, e sandboxEntry) {
	switch _, old := d.lookUp(section, e.key); {
	case !d.sets(section, e.key):
		const blank = "okstra-blank"
		d.add(section, []Check{{e.key, blank}})
		d.text = strings.NewReplacer(`"`+blank+`"`, e.flow(), blank, e.flow()).Replace(d.text)
	case isFlow(old):
		d.insert(d.offset(old)+1, strings.Join(e.values, ", ")+commaIf(old))
	case old.Kind == yaml.SequenceNode:
		for _, value := range slices.Backward(e.values) {
			d.insert(d.offset(old), "- "+value+"\n"+strings.Repeat(" ", old.Column-1))
		}
	}
}

// accept writes d, which now reads as after, and trusts it if it was trusted before.
func (d document) accept(projectRoot string, after Config) error {
	if err := d.write(projectRoot); err != nil || untrusted(projectRoot, Config{}, d.config) != nil {
		return err
	}
	return Trust(projectRoot, digestOf(after.commands()))
}

// AllowUnconfined records that the operator lets a project's commands run where the system has no sandbox.
func AllowUnconfined(projectRoot string) error {
	return disk.WriteSynced(trustRecord(projectRoot, "unconfined"), []byte(projectRoot+"\n"))
}

// AllowsUnconfined reports whether [AllowUnconfined] was called for the project.
func AllowsUnconfined(projectRoot string) bool {
	return disk.Exists(trustRecord(projectRoot, "unconfined"))
}

func spelled(b *bool) string {
	if b == nil {
		return ""
	}
	return strconv.FormatBool(*b)
}
