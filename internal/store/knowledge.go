package store

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/gofrs/flock"

	"okstra/internal/brief"
	"okstra/internal/sys/disk"
	"okstra/internal/text"
	"okstra/internal/text/markdown"
	"okstra/internal/text/textfile"
	"okstra/schemas"
)

const (
	contextFile  = "context.md"
	glossaryFile = "glossary.md"
	decisionsDir = "decisions"
	// largestKnowledge bounds each file on disk.
	largestKnowledge = 8 << 20
	// These files only grow, and every prompt carries them.
	longestKnowledge = 16 << 10
	longestDecision  = 300
)

// Knowledge is what a project has learned from earlier tasks. The operator may edit all of it.
type Knowledge struct {
	GroupContext string   `json:"groupContext,omitempty"`
	Glossary     string   `json:"glossary,omitempty"`
	Decisions    []string `json:"decisions,omitempty"`
	// Unusable says of each file that was left out why it was.
	Unusable []error `json:"-"`
}

// Knowledge returns what the workers of the task with key should know.
func (s *Store) Knowledge(key string) Knowledge {
	var k Knowledge
	read := func(path string) string {
		content, err := s.readText(path)
		if err != nil {
			k.Unusable = append(k.Unusable, err)
		}
		return content
	}
	k.GroupContext = fitted(brief.GroupContext(s.marked(s.relatedTo(key, read(s.contextOf(Group(key)))))).Filled())
	k.Glossary = text.Tail(read(s.path(glossaryFile)), longestKnowledge)
	titles, unusable := s.decisionTitles()
	k.Decisions, k.Unusable = newest(titles), append(k.Unusable, unusable...)
	return k
}

var conclusionLine = text.Pattern(`^- (\S+/\S+) [a-z-]+ #\d+:`)

// relatedTo returns a group's context without the task's own conclusions, which its prompts have in full. Tasks are in the
// default group by chance, so there only those count that it was made to follow. What the operator wrote always stays.
func (s *Store) relatedTo(key, context string) string {
	var before []string
	if Group(key) == defaultGroup && context != "" {
		task, _ := s.manifest(key) // one that cannot be read follows no other
		before = task.After
	}
	var related strings.Builder
	for line := range strings.Lines(context) {
		of := conclusionLine().FindStringSubmatch(line)
		if of == nil || (of[1] != key && (Group(key) != defaultGroup || slices.Contains(before, of[1]))) {
			related.WriteString(line)
		}
	}
	return strings.TrimSpace(related.String())
}

// fitted cuts a group's context to its share of a prompt. The oldest conclusions go before what the operator wrote.
func fitted(context string) string {
	if len(context) <= longestKnowledge {
		return context
	}
	written, conclusions := splitContext(context)
	concluded := strings.Join(conclusions, "\n")
	head := text.Head(strings.TrimSpace(string(written)), longestKnowledge-min(len(concluded), longestKnowledge/4))
	return strings.TrimSpace(head + "\n" + text.Tail(concluded, max(longestKnowledge-len(head), 0)))
}

// Glossary returns the project's whole glossary. Of one that cannot be used, [Store.Knowledge] tells.
func (s *Store) Glossary() string {
	glossary, _ := s.readText(s.path(glossaryFile))
	return glossary
}

// newest returns as many of the last titles as a prompt has room for.
func newest(titles []string) []string {
	room := longestKnowledge
	for i, title := range slices.Backward(titles) {
		titles[i] = text.Head(title, longestDecision)
		if room -= len(titles[i]); room < 0 {
			titles[i] = fmt.Sprintf("[cut: %s]", text.Count(i+1, "earlier decision"))
			return titles[i:]
		}
	}
	return titles
}

func (s *Store) decisionTitles() (titles []string, unusable []error) {
	entries, _ := os.ReadDir(s.path(decisionsDir))
	for _, entry := range entries {
		if entry.IsDir() || strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		record, err := s.readText(s.path(decisionsDir, entry.Name()))
		if err != nil {
			unusable = append(unusable, err)
		} else if title := titleOf(record); title != "" {
			titles = append(titles, title)
		}
	}
	return titles, unusable
}

// titleOf returns a record's first heading of the top level, or else its first line. A lower heading counts if it opens the record.
func titleOf(record string) string {
	for l := range markdown.Lines(record) {
		if l.Level == 1 || (l.Level > 0 && l.Number == 1) {
			return l.Title
		}
	}
	first, _, _ := strings.Cut(record, "\n")
	return strings.Trim(first, "# \t")
}

func (s *Store) readText(path string) (string, error) {
	content, err := s.readWhole(path)
	return strings.TrimSpace(content), err
}

func (s *Store) readWhole(path string) (string, error) {
	data, _, err := s.readOwn(path)
	if err != nil {
		return "", err
	}
	return textfile.Read(bytes.NewReader(data), s.Rel(path), largestKnowledge)
}

// readOwn returns a file's bytes and permissions. A missing file is empty, and every fault is a [*textfile.Error].
func (s *Store) readOwn(path string) ([]byte, fs.FileMode, error) {
	name := s.Rel(path)
	info, err := os.Lstat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, 0o600, nil
	case err != nil:
		return nil, 0, textfile.Errorf(name, 0, "cannot be read (%v)", errors.Unwrap(err))
	case !info.Mode().IsRegular(): // a symlink could put any file into a prompt
		return nil, 0, textfile.Errorf(name, 0, "is not a regular file; replace it with one")
	case info.Size() > largestKnowledge:
		return nil, 0, textfile.TooLarge(name, largestKnowledge)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, 0, textfile.Errorf(name, 0, "cannot be read (%v)", errors.Unwrap(err))
	}
	return data, info.Mode().Perm(), nil
}

// AddConclusion puts a finished run's conclusion in its group's context, in place of the one that it had there.
// A context that cannot be used is left alone: [Store.Knowledge] tells of it, and the report has the conclusion.
func (s *Store) AddConclusion(r schemas.Report) error {
	lead := fmt.Sprintf("- %s %s #%d:", r.Task, r.TaskType, r.Run)
	return unlessUnusable(s.putLine(s.contextOf(Group(r.Task)), lead, r.Verdict+". "+text.Head(r.Summary, 400)))
}

func unlessUnusable(err error) error {
	if _, unusable := errors.AsType[*textfile.Error](err); unusable {
		return nil
	}
	return err
}

// AddTerm puts a term in the project's glossary. A glossary that cannot be used is left alone, with a [*textfile.Error].
func (s *Store) AddTerm(t schemas.Term) error {
	return s.putLine(s.path(glossaryFile), "- **"+text.Line(t.Term)+"**:", t.Meaning)
}

func (s *Store) putLine(path, lead, rest string) error {
	return s.exclusively(func() error {
		return s.rewrite(path, func(data []byte) ([]byte, error) {
			return textfile.PutLine(data, s.Rel(path), lead, lead+" "+text.Line(rest))
		})
	})
}

// rewrite changes a file that the operator may have edited, and keeps its permissions.
func (s *Store) rewrite(path string, change func([]byte) ([]byte, error)) error {
	before, permissions, err := s.readOwn(path)
	if err != nil {
		return err
	}
	after, err := change(before)
	if err != nil || bytes.Equal(after, before) {
		return err
	}
	if len(after) > largestKnowledge {
		return textfile.TooLarge(s.Rel(path), largestKnowledge)
	}
	if err := disk.Write(path, after); err != nil {
		return err
	}
	return os.Chmod(path, permissions)
}

// AddDecision saves a decision record, unless one has its title.
func (s *Store) AddDecision(d schemas.Decision) error {
	return s.exclusively(func() error {
		title := text.Line(d.Title)
		if titles, _ := s.decisionTitles(); slices.Contains(titles, title) {
			return nil
		}
		record := fmt.Sprintf("# %s\n\n## Context\n\n%s\n\n## Decision\n\n%s\n\n## Alternatives\n\n- %s\n\n## Consequences\n\n%s\n",
			title, d.Context, d.Decision, strings.Join(d.Alternatives, "\n- "), d.Consequences)
		return disk.Write(s.path(decisionsDir, fmt.Sprintf("%04d-%s.md", s.lastDecision()+1, Slug(title))), []byte(text.Clean(record)))
	})
}

// lastDecision goes by the files' names, so that a new record never takes the name of one that was edited.
func (s *Store) lastDecision() (last int) {
	entries, _ := os.ReadDir(s.path(decisionsDir))
	for _, entry := range entries {
		digits, _, _ := strings.Cut(entry.Name(), "-")
		if number, err := strconv.Atoi(digits); err == nil {
			last = max(last, number)
		}
	}
	return last
}

func (s *Store) exclusively(change func() error) error {
	lock := flock.New(s.path(".lock"))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	return change()
}

// PRTemplate returns the pull request template in the store's folder, or "" if there is none.
func (s *Store) PRTemplate() (string, error) {
	template, err := s.readText(s.path("pull_request_template.md"))
	if template != "" || err != nil {
		return template, err
	}
	return s.readText(s.path("PULL_REQUEST_TEMPLATE.md"))
}
