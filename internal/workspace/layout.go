package workspace

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"okstra/internal/git"
	"okstra/internal/sys/disk"
	"okstra/internal/text"
)

// A Layout is what a checkout is to hold.
type Layout struct {
	Content Content
	// Paths are as in the commit From, and Written is laid over them.
	From    string
	Paths   []string
	Written map[string]string
	// Files has the mode and object of each file that this comes to, and ID names all that.
	Files map[string]string
	ID    string
	// Copied names the state of the files of [Project.Copy].
	Copied string
	// Session names the time for which the project's refs and settings are taken as they were.
	Session string
	// Afresh says that no file from another session may stay.
	Afresh bool
}

func (l Layout) head() string {
	return l.Content.From + " " + l.Content.Baseline.Head + " " + l.Session
}

// submoduleMode begins the entry of a repository inside the tree.
const submoduleMode = "160000 "

// basis names what git would not bring up to date in a file that stays.
func (l Layout) basis(ctx context.Context, src source) string {
	parts, afresh := []string{l.Content.From, l.Copied, src.recipe(), fmt.Sprint(l.Content.Baseline.Nested)}, l.Afresh
	for name, entry := range l.Files {
		if path.Base(name) == ".gitattributes" {
			// What a filter gives may change, as when the operator unlocks the repository or pulls its large files.
			parts, afresh = append(parts, name+entry), afresh || NamesAFilter(filepath.Join(l.Content.From, name))
		} else if strings.HasPrefix(entry, submoduleMode) {
			commit, _ := git.Repo{Dir: filepath.Join(l.Content.From, name)}.Resolve(ctx, entry[strings.LastIndex(entry, " ")+1:]) // the operator may get it later
			parts = append(parts, name+entry+commit)
		}
	}
	if afresh {
		parts = append(parts, l.Session)
	}
	slices.Sort(parts)
	return text.Digest(strings.Join(parts, "\x00"))
}

// NamesAFilter reports whether a file of git's attributes does.
func NamesAFilter(file string) bool {
	return statusAt(file).isFile() && strings.Contains(disk.Text(file), "filter=")
}

// isWritten is also true of a file that nothing else accounts for, as one that was written by way of a link.
func (l Layout) isWritten(p Project, name string) bool {
	if _, written := l.Written[name]; written || l.Files[name] != "" {
		return written
	}
	return !isGits(name) && !git.MatchesAny(name, p.Copy) && !slices.ContainsFunc(Above(name), func(dir string) bool { return strings.HasPrefix(l.Files[dir], submoduleMode) })
}
