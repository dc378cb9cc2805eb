package services

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"okstra/internal/sys/disk"
	"okstra/internal/text"
)

// UsualFiles returns the Compose files that Docker Compose would take in dir.
func UsualFiles(dir string) []string {
	for _, name := range []string{"compose.yaml", "compose.yml", "docker-compose.yaml", "docker-compose.yml"} {
		if disk.Exists(filepath.Join(dir, name)) {
			if override := strings.Replace(name, ".", ".override.", 1); disk.Exists(filepath.Join(dir, override)) {
				return []string{name, override}
			}
			return []string{name}
		}
	}
	return nil
}

// A composeFile is what `compose config` prints: one file, in the long syntax, with absolute paths. Rest keeps what okstra leaves alone.
type (
	composeFile struct {
		Services map[string]*composeService `yaml:"services"`
		Networks map[string]rest            `yaml:"networks,omitempty"`
		Volumes  map[string]rest            `yaml:"volumes,omitempty"`
		Rest     rest                       `yaml:",inline"`
	}
	composeService struct {
		Image       string             `yaml:"image,omitempty"`
		Build       *build             `yaml:"build,omitempty"`
		NetworkMode string             `yaml:"network_mode,omitempty"`
		Environment map[string]*string `yaml:"environment,omitempty"`
		Ports       []publishedPort    `yaml:"ports,omitempty"`
		Volumes     []mount            `yaml:"volumes,omitempty"`
		Rest        rest               `yaml:",inline"`
	}
	build struct {
		Context string `yaml:"context"`
		Rest    rest   `yaml:",inline"`
	}
	publishedPort struct {
		Target    int    `yaml:"target"`
		Published string `yaml:"published,omitempty"`
		HostIP    string `yaml:"host_ip"`
		Protocol  string `yaml:"protocol,omitempty"`
	}
	mount struct {
		Type     string `yaml:"type"`
		Source   string `yaml:"source,omitempty"`
		Target   string `yaml:"target"`
		ReadOnly bool   `yaml:"read_only,omitempty"`
		Rest     rest   `yaml:",inline"`
	}
	rest = map[string]any
)

// Compose reads the file again, and takes a lone $ for a variable.
func escaped(s string) string   { return strings.ReplaceAll(s, "$", "$$") }
func unescaped(s string) string { return strings.ReplaceAll(s, "$$", "$") }

// ownFile has Docker Compose read the stack's files, and returns them as one that is the instance's own.
func (in *Instance) ownFile(ctx context.Context, engine *Engine, s Stack) ([]byte, error) {
	args := slices.Concat(engine.Compose, []string{"--project-name", in.Name()})
	for _, name := range s.Files {
		if !disk.Exists(disk.From(s.Tree, name)) {
			return nil, fmt.Errorf("the base has no %s; okstra takes it from there, since a Compose file can mount anything. Commit it to the base, or give its absolute path", name)
		}
		args = append(args, "--file", disk.From(s.Tree, name))
	}
	whole, err := output(ctx, s.Overrides, slices.Concat(args, []string{"config", "--"}, s.Only)...)
	if err != nil {
		return nil, err
	}
	return in.own([]byte(whole), s)
}

// own takes from a file each name, port and folder that it would share with another instance, or with the operator's own containers.
func (in *Instance) own(whole []byte, s Stack) ([]byte, error) {
	var f composeFile
	if err := yaml.Unmarshal(whole, &f); err != nil {
		return nil, fmt.Errorf("read what `compose config` printed: %w", err)
	}
	if f.Volumes == nil {
		f.Volumes = map[string]rest{}
	}
	for name := range f.Volumes {
		f.Volumes[name] = rest{}
	}
	for _, network := range f.Networks {
		delete(network, "name")
		delete(network, "external")
	}
	built := map[string]string{}
	names := slices.Sorted(maps.Keys(f.Services))
	for _, name := range names {
		if c := f.Services[name]; c.Build != nil && c.Image != "" {
			built[c.Image], c.Image = in.Name()+"-"+name, ""
		}
	}
	in.Usual = nil
	for _, name := range names {
		c := f.Services[name]
		if c.NetworkMode == "host" {
			return nil, fmt.Errorf("%s has `network_mode: host`, so it cannot have ports of its own; list its ports instead", name)
		}
		c.Image = cmp.Or(built[c.Image], c.Image)
		for _, key := range []string{"container_name", "profiles", "restart"} {
			delete(c.Rest, key)
		}
		for _, entry := range s.Overrides {
			variable, value, _ := strings.Cut(entry, "=")
			if _, has := c.Environment[variable]; has {
				c.Environment[variable] = new(escaped(value))
			}
		}
		for i, port := range c.Ports {
			if usual, _ := strconv.Atoi(port.Published); port.Protocol != "udp" {
				in.Usual = append(in.Usual, Port{Service: name, Target: port.Target, Usual: usual})
			}
			c.Ports[i].Published, c.Ports[i].HostIP = "", "127.0.0.1"
		}
		if err := in.ownPaths(c, f.Volumes, s.Tree); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	return yaml.Marshal(f)
}

// ownPaths leads a container to the worktree's files, if there is one. Otherwise it gets copies of those that it could change.
// A folder that the base lacks holds data, and becomes an empty volume.
func (in *Instance) ownPaths(c *composeService, volumes map[string]rest, tree string) (err error) {
	if c.Build != nil {
		delete(c.Build.Rest, "tags")
		if c.Build.Context, err = in.inWorktree(c.Build.Context, tree); err != nil {
			return err
		}
	}
	for i, m := range c.Volumes {
		switch source := unescaped(m.Source); {
		case m.Type != "bind":
		case !m.ReadOnly && holdsData(source, tree):
			name := "data-" + text.Digest(source)
			c.Volumes[i], volumes[name] = mount{Type: "volume", Source: name, Target: m.Target}, rest{}
		case in.Worktree != "":
			c.Volumes[i].Source, err = in.inWorktree(m.Source, tree)
		case !m.ReadOnly && disk.Within(source, tree):
			own := filepath.Join(in.Dir, "mounts", text.Digest(source))
			c.Volumes[i].Source, err = escaped(own), copyOnce(source, own)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func holdsData(path, tree string) bool {
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		return false
	}
	entries, _ := os.ReadDir(path)
	return !disk.Within(path, tree) || !slices.ContainsFunc(entries, func(e os.DirEntry) bool { return !strings.HasPrefix(e.Name(), ".git") && e.Name() != ".keep" })
}

func (in *Instance) inWorktree(written, tree string) (string, error) {
	path := unescaped(written)
	if in.Worktree == "" || !disk.Within(path, tree) {
		return written, nil
	}
	name := strings.TrimPrefix(path, tree)
	if path = disk.Resolved(in.Worktree + name); in.Task != "" && !disk.Within(path, disk.Resolved(in.Worktree)) {
		return "", fmt.Errorf(".%s is a link that leads out of the worktree; remove it", name)
	}
	return escaped(path), nil
}

// copyOnce makes a copy that a container's user can read, whoever that is.
func copyOnce(from, to string) error {
	info, err := os.Stat(from)
	switch {
	case err != nil || disk.Exists(to):
		return err
	case info.IsDir():
		return os.CopyFS(to, os.DirFS(from))
	}
	return cmp.Or(disk.Copy(from, to), os.Chmod(to, info.Mode().Perm()))
}
