package config

import (
	"cmp"
	"os"
	"path/filepath"
	"strconv"
	"strings"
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

// under adds up the lists, since what the operator's machine needs and what the project needs are both needed.
func (s Sandbox) under(top Sandbox) Sandbox {
	return Sandbox{
		Write: append(s.Write, top.Write...), Read: append(s.Read, top.Read...), Env: append(s.Env, top.Env...),
		Network: cmp.Or(top.Network, s.Network), Enabled: cmp.Or(top.Enabled, s.Enabled),
	}
}

func spelled(b *bool) string {
	if b == nil {
		return ""
	}
	return strconv.FormatBool(*b)
}
