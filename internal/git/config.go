package git

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"okstra/internal/sys/disk"
	"okstra/internal/text"
)

// A Setting is one line of git's config. The section and the key of its name are in lower case.
type Setting struct {
	Name, Value string
	// File is where it is set, and "" for the command line.
	File string
}

// Settings are in git's order, in which the last of a name holds.
type Settings []Setting

// Settings returns the config as it holds here. Under [Remembering], git is asked again only when one of its files has changed.
func (r Repo) Settings(ctx context.Context) (Settings, error) {
	m, dirs := memoryOf(ctx), DirsOf(r.Dir)
	remembered, _ := m.recall("the config of " + r.Dir)
	stamp, listing, _ := strings.Cut(remembered, "\x00")
	if all := parseSettings(r.Dir, listing); stamp != "" && stamp == all.stamp(dirs, time.Now()) {
		return all, ctx.Err()
	}
	asked := time.Now()
	listing, err := r.Git().Output(ctx, "config", "-z", "--show-origin", "--list")
	if err != nil {
		return nil, err
	}
	all := parseSettings(r.Dir, listing)
	if m != nil && dirs.hasRefFiles() {
		m.note("the config of "+r.Dir, all.stamp(dirs, asked)+"\x00"+listing)
	}
	return all, nil
}

// stamp is a digest of the files that the settings depend on, or "" if one was written after a moment.
// Those that do not exist count too, and so does HEAD where a condition depends on it.
func (all Settings) stamp(dirs Dirs, moment time.Time) string {
	home := os.Getenv("HOME")
	files := []string{
		cmp.Or(os.Getenv("GIT_CONFIG_SYSTEM"), "/etc/gitconfig"), os.Getenv("GIT_CONFIG_GLOBAL"), filepath.Join(home, ".gitconfig"),
		filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "git", "config"),
		filepath.Join(dirs.Common, "config"), filepath.Join(dirs.Own, "config.worktree"),
	}
	for _, s := range all {
		if files = append(files, s.File, s.Included()); strings.HasPrefix(s.Name, "includeif.onbranch:") {
			files = append(files, filepath.Join(dirs.Own, "HEAD"))
		}
	}
	slices.Sort(files)
	var contents strings.Builder
	for _, file := range slices.Compact(files) {
		contents.WriteString(file + "\x00" + disk.Text(file) + "\x00")
		if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() && info.ModTime().After(moment) {
			return ""
		}
	}
	return text.Digest(contents.String())
}

func parseSettings(dir, listing string) (all Settings) {
	for record := range slices.Chunk(strings.Split(listing, "\x00"), 2) {
		if len(record) < 2 {
			break
		}
		name, value, hasValue := strings.Cut(record[1], "\n")
		if !hasValue {
			value = "true"
		}
		s := Setting{Name: name, Value: value}
		if file, ok := strings.CutPrefix(record[0], "file:"); ok {
			s.File = disk.From(dir, file)
		}
		all = append(all, s)
	}
	return all
}

// Included returns the file that s includes, if its condition holds, or "" for any other setting.
func (s Setting) Included() string {
	if s.Name != "include.path" && (!strings.HasPrefix(s.Name, "includeif.") || !strings.HasSuffix(s.Name, ".path")) {
		return ""
	}
	if inHome, ok := strings.CutPrefix(s.Value, "~/"); ok {
		return filepath.Join(os.Getenv("HOME"), inHome)
	}
	return disk.From(filepath.Dir(s.File), s.Value)
}

// Get returns the value that holds for name, or "".
func (all Settings) Get(name string) string {
	for _, s := range slices.Backward(all) {
		if s.Name == name {
			return s.Value
		}
	}
	return ""
}

// Matching returns the settings whose names match a regular expression.
func (all Settings) Matching(pattern string) Settings {
	names := regexp.MustCompile(pattern)
	return slices.DeleteFunc(slices.Clone(all), func(s Setting) bool { return !names.MatchString(s.Name) })
}

// Text is the settings as a config file.
func (all Settings) Text() string {
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace
	var file strings.Builder
	for _, setting := range all {
		section, key, _ := strings.Cut(setting.Name, ".")
		if dot := strings.LastIndex(key, "."); dot >= 0 {
			section, key = section+` "`+escape(key[:dot])+`"`, key[dot+1:]
		}
		fmt.Fprintf(&file, "[%s]\n\t%s = \"%s\"\n", section, key, escape(setting.Value))
	}
	return file.String()
}

var includes = text.Pattern(`(?m)^\[include\]\n.*\n`)

// WithoutIncludes returns what [Settings.Text] gave, less the files that it includes.
func WithoutIncludes(config string) string { return includes().ReplaceAllString(config, "") }

// ownEmail is that of commits for an operator who has none.
const ownEmail = "okstra@localhost"

// IdentityEnv returns the operator's identity as GIT_AUTHOR_* and GIT_COMMITTER_* variables, or okstra's when there is none.
// Unlike git, it makes none up from the names of the user and the host.
func (r Repo) IdentityEnv(ctx context.Context) []string {
	all, _ := r.Settings(ctx) // a config that cannot be read fails the commit too
	var env []string
	for _, role := range []string{"author", "committer"} {
		variable := "GIT_" + strings.ToUpper(role)
		name := cmp.Or(os.Getenv(variable+"_NAME"), all.Get(role+".name"), all.Get("user.name"))
		email := cmp.Or(os.Getenv(variable+"_EMAIL"), all.Get(role+".email"), all.Get("user.email"))
		if name == "" || (email == "" && len(all.Matching(`^user\.email$`)) == 0) {
			name, email = "okstra", ""
		}
		env = append(env, variable+"_NAME="+name, variable+"_EMAIL="+cmp.Or(email, ownEmail))
	}
	return env
}

func (r Repo) signs(ctx context.Context) bool { return r.isSet(ctx, "commit.gpgsign") }

func (r Repo) isSet(ctx context.Context, name string) bool {
	all, _ := r.Settings(ctx) // a config that cannot be read fails the commit too
	return !slices.Contains([]string{"", "false", "no", "off", "0"}, strings.ToLower(all.Get(name)))
}
