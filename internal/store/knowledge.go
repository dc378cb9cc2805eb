package store

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"okstra/internal/disk"
	"okstra/internal/text"
	"okstra/schemas"
)

const (
	contextFile  = "context.md"
	glossaryFile = "glossary.md"
	decisionsDir = "decisions"
	// These files only grow, and every prompt carries them.
	longestKnowledge = 16 << 10
)

// Knowledge is what a project has learned from earlier tasks. The operator may edit all of it.
type Knowledge struct {
	GroupContext string   `json:"groupContext,omitempty"`
	Glossary     string   `json:"glossary,omitempty"`
	Decisions    []string `json:"decisions,omitempty"`
}

// Knowledge returns what the workers of the task with key should know.
func (s *Store) Knowledge(key string) Knowledge {
	return Knowledge{
		GroupContext: text.Tail(readOwn(s.path("tasks", Group(key), contextFile)), longestKnowledge),
		Glossary:     text.Tail(readOwn(s.path(glossaryFile)), longestKnowledge),
		Decisions:    s.decisionTitles(),
	}
}

func (s *Store) decisionTitles() []string {
	entries, _ := os.ReadDir(s.path(decisionsDir))
	var titles []string
	for _, entry := range entries {
		first, _, _ := strings.Cut(readOwn(s.path(decisionsDir, entry.Name())), "\n")
		if title := strings.Trim(first, "# \r"); title != "" {
			titles = append(titles, title)
		}
	}
	return titles
}

// readOwn returns a file's text. A symlink reads as nothing, since it could put any file into a prompt.
func readOwn(path string) string {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	data, _ := os.ReadFile(path)
	return strings.TrimSpace(string(data))
}

// AddConclusion puts a finished run's conclusion in its group's context, in place of the one that it had there.
func (s *Store) AddConclusion(r schemas.Report) error {
	lead := fmt.Sprintf("- %s %s #%d:", r.Task, r.TaskType, r.Run)
	return s.putLine(s.path("tasks", Group(r.Task), contextFile), lead, r.Verdict+". "+text.Head(r.Summary, 400))
}

// AddTerm puts a term in the project's glossary.
func (s *Store) AddTerm(t schemas.Term) error {
	return s.putLine(s.path(glossaryFile), "- **"+text.Line(t.Term)+"**:", t.Meaning)
}

func (s *Store) putLine(path, lead, rest string) error {
	return s.exclusively(func() error {
		lines := slices.DeleteFunc(strings.Split(readOwn(path), "\n"), func(line string) bool { return strings.HasPrefix(line, lead) })
		lines = append(lines, lead+" "+text.Line(rest))
		return disk.Write(path, []byte(strings.TrimSpace(strings.Join(lines, "\n"))+"\n"))
	})
}

// AddDecision saves a decision record, unless one has its title.
func (s *Store) AddDecision(d schemas.Decision) error {
	return s.exclusively(func() error {
		title, titles := text.Line(d.Title), s.decisionTitles()
		if slices.Contains(titles, title) {
			return nil
		}
		record := fmt.Sprintf("# %s\n\n## Context\n\n%s\n\n## Decision\n\n%s\n\n## Alternatives\n\n- %s\n\n## Consequences\n\n%s\n",
			title, d.Context, d.Decision, strings.Join(d.Alternatives, "\n- "), d.Consequences)
		name := fmt.Sprintf("%04d-%s.md", len(titles)+1, Slug(title))
		return disk.Write(filepath.Join(s.path(decisionsDir), name), []byte(text.Clean(record)))
	})
}

func (s *Store) exclusively(change func() error) error {
	lock := flock.New(s.path(".lock"))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	return change()
}
