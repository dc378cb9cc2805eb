package provider

import (
	"cmp"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"okstra/internal/git"
	"okstra/internal/sys/disk"
	"okstra/internal/sys/sandbox"
	"okstra/internal/text"
)

const confinedNote = `# Your sandbox

You can write only this tree and temporary folders. The operator's files, keys and sockets are out of your reach, so change no
code or test to get round that, and say which commands you could not run. If git cannot make a commit, leave the work for okstra to commit.

`

// Confined reports whether s's workers run in the sandbox, where there is one. A command is the operator's own program.
func (s Spec) Confined() bool {
	if s.Sandbox != nil {
		return *s.Sandbox
	}
	return len(s.Command) == 0
}

// Kept names the secret variables of this process that s's workers need. It is not known for every program of the operator's.
func (s Spec) Kept() (names []string, known bool) {
	c, err := lookup(s)
	if err != nil || needsOf(c, s) == nil {
		return nil, false
	}
	n := needsOf(c, s).of(s)
	return slices.DeleteFunc(text.SecretNames(os.Environ()), func(name string) bool { return !n.keeps(name) }), true
}

// needsOf returns nil for a program of the operator's whose needs are not known, unless they have asked for it to be confined.
func needsOf(c *cli, s Spec) *needs {
	if c.needs != nil {
		return c.needs
	}
	for _, known := range slices.Concat(builtins, presets) {
		if len(s.ACP) > 0 && filepath.Base(c.program) == known.program {
			return known.needs
		}
	}
	if s.Sandbox != nil && *s.Sandbox {
		return &needs{}
	}
	return nil
}

// A confinement is what the sandbox means for one worker.
type confinement struct {
	// policy is nil for a worker that is not confined.
	policy *sandbox.Policy
	// home holds the private folders, at their paths from a home folder.
	home       string
	logins     Logins
	set, unset []string
	// saved has the folder in which its conversation outlasts home, if there is one.
	saved []string
}

func confine(c *cli, program string, r Request) (confinement, error) {
	known := needsOf(c, r.Spec)
	if known == nil {
		return confinement{policy: r.aroundProject()}, nil
	}
	n := known.of(r.Spec)
	if r.Policy == nil {
		return confinement{unset: n.withheld()}, nil
	}
	p := *r.Policy
	p.Keychain, p.Write, p.Read = n.keychain, append(slices.Clone(p.Write), r.Scratch), slices.Concat(p.Read, r.Images, n.readable(program, r))
	if p.Home == nil { // the operator has opened theirs
		return confinement{policy: &p, unset: n.withheld()}, nil
	}
	home := *p.Home
	p.Home = &home
	home.Links, home.Files = maps.Collect(maps.All(home.Links)), maps.Collect(maps.All(home.Files))
	// A CLI's login shell may start with the system's PATH, which the operator's own profile would have mended.
	plain, _ := splitPath()
	for _, name := range []string{".profile", ".zprofile"} {
		if _, lent := home.Links[name]; !lent {
			home.Files[name] = "export PATH=" + text.ShellQuote(strings.Join(plain, ":")) + `:"$PATH"` + "\n"
		}
	}
	if p.Keychain && runtime.GOOS == "darwin" {
		p.Home.Links["Library/Keychains"] = filepath.Join(os.Getenv("HOME"), "Library/Keychains")
		p.Write = append(p.Write, p.Home.Links["Library/Keychains"])
	}
	made := confinement{policy: &p, home: filepath.Join(r.Scratch, "state"), unset: n.withheld()}
	for _, f := range n.folders {
		if err := made.furnish(f); err != nil {
			return made, err
		}
	}
	for _, file := range n.files {
		if name, ok := strings.CutPrefix(file, os.Getenv("HOME")+"/"); ok && isFile(file) {
			p.Home.Links[name] = file
		}
	}
	return made, nil
}

func isFile(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.Mode().IsRegular() && filepath.IsAbs(name)
}

// readable lists the programs that the worker starts, and the files that okstra, its command and its variables name.
func (n needs) readable(program string, r Request) []string {
	home := os.Getenv("HOME")
	files := slices.Concat(n.files, r.Command, r.ACP, []string{r.Prompt, r.Schema, r.Input})
	for _, entry := range os.Environ() {
		if name, value, _ := strings.Cut(entry, "="); n.keeps(name) {
			files = append(files, value)
		}
	}
	paths := append(slices.DeleteFunc(files, func(name string) bool { return !isFile(name) }), sandbox.Program(program, home)...)
	for _, link := range r.Servers {
		paths = append(paths, link.Command)
	}
	for _, f := range n.folders { // some install themselves there
		if inner, ok := strings.CutPrefix(disk.Resolved(program), disk.Resolved(f.real())+"/"); ok && f.path != "" {
			top, _, _ := strings.Cut(inner, "/")
			paths = append(paths, filepath.Join(f.real(), top))
		}
	}
	return paths
}

// furnish makes the private stand-in of a folder, and has the worker find it at its usual place.
func (c *confinement) furnish(f folder) error {
	from, to := f.real(), filepath.Join(c.home, f.path)
	if f.path != "" {
		c.policy.Home.Links[f.path] = to
	}
	switch _, taken := c.policy.Home.Links[path.Dir(f.path)]; {
	case f.variable == "":
	case taken: // by the commands' cache, or a folder that the config lends
		c.set = append(c.set, f.variable+"="+strings.TrimSuffix(to, "/"+f.tail))
	default:
		c.unset = append(c.unset, f.variable)
	}
	each := func(patterns []string, place func(from, to string) error) (err error) {
		for _, pattern := range patterns {
			names, _ := fs.Glob(os.DirFS(from), pattern) // the patterns are well formed
			for _, name := range names {
				if private := filepath.Join(to, name); name != ownSkill && !strings.HasPrefix(name, "skills/.") && !disk.Exists(private) {
					err = cmp.Or(err, os.MkdirAll(filepath.Join(to, path.Dir(name)), 0o700), place(filepath.Join(from, name), private))
					if f.path == "" {
						c.policy.Home.Links[name] = private
					}
				}
			}
		}
		return err
	}
	return cmp.Or(os.MkdirAll(to, 0o700),
		each(f.settings, func(from, to string) error {
			c.policy.Read = append(c.policy.Read, from)
			return os.Symlink(from, to)
		}),
		each(f.copies, copyPrivately),
		each(f.logins, c.logins.add))
}

func copyPrivately(from, to string) error {
	if !isFile(from) {
		return nil
	}
	content, _ := os.ReadFile(from) // the CLI could not have read it either
	return os.WriteFile(to, content, 0o600)
}

// nests reports whether a CLI's own sandbox can start in the worker's. Where it cannot, every command fails, and the CLI exits 0.
func (c confinement) nests() bool {
	if c.policy == nil {
		return true
	}
	if c.policy.Kind != sandbox.Bubblewrap {
		return false
	}
	inner := exec.Command("bwrap", "--unshare-all", "--ro-bind", "/", "/", "--proc", "/proc", "--dev", "/dev", "/bin/sh", "-c", ":")
	inner.Dir = "/"
	_, err := sandbox.Policy{Kind: c.policy.Kind, Network: true, Read: []string{inner.Path}}.Run(inner)
	return err == nil
}

// aroundProject is the policy of an agent whose needs are not known. It keeps all that it had, but cannot write the project, or what is okstra's.
func (r Request) aroundProject() *sandbox.Policy {
	if r.Policy == nil {
		return nil
	}
	p := sandbox.Policy{Kind: r.Policy.Kind, Network: true, Keychain: true, Write: slices.Clone(r.Policy.Write)}
	var closed []string
	for _, dir := range []string{disk.StateHome(), disk.ConfigHome(), r.Project, git.DirsOf(r.Project).Common, r.Dir} {
		if disk.Exists(dir) && (dir != r.Dir || !r.Write) {
			closed = append(closed, disk.Resolved(dir))
		}
	}
	// Landlock takes no right back, so there a folder on the way to one of those is opened piece by piece.
	piecewise := p.Kind == sandbox.Landlock
	if !piecewise {
		p.Keep = closed
	}
	var open func(dir string)
	open = func(dir string) {
		entries, _ := os.ReadDir(dir) // what we cannot list, the agent cannot either
		for _, entry := range entries {
			switch name := filepath.Join(dir, entry.Name()); {
			case name == "/dev":
				open(name)
			case name == "/proc" || name == "/sys" || dir == "/dev" && name != "/dev/shm":
			case slices.Contains(closed, name) || entry.Type()&fs.ModeSymlink != 0 && dir == "/":
				p.Read = append(p.Read, name)
			case entry.Type()&fs.ModeSymlink != 0:
			case piecewise && slices.ContainsFunc(closed, func(shut string) bool { return disk.Within(shut, name) }):
				p.Read = append(p.Read, name)
				open(name)
			default:
				p.Write = append(p.Write, name)
			}
		}
	}
	open("/")
	return &p
}
