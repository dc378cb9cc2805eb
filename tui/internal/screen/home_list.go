package screen

import (
	"slices"
	"strings"

	"okstra/internal/lang"
	"okstra/internal/run"
	"okstra/internal/run/next"
	"okstra/internal/store/search"
	"okstra/internal/text"
	"okstra/schemas"
	"okstra/tui/internal/look"
	"okstra/tui/internal/view"
)

// A filter picks the tasks in one state.
type filter struct {
	name  lang.Key
	keeps func(view.Task) bool
}

const (
	allFilter      = 0
	liveFilter     = 2
	archivedFilter = 5
)

var filters = [...]filter{
	allFilter: {"all", func(view.Task) bool { return true }},
	{"needs you", func(t view.Task) bool { return countNeeds(t) > 0 }},
	liveFilter: {"live", isLive},
	{"interrupted", func(t view.Task) bool { return t.Next().Kind == next.Resume }},
	{"done", func(t view.Task) bool { return t.Next().Kind == next.Done }},
	archivedFilter: {"archived", func(view.Task) bool { return true }},
}

func isLive(t view.Task) bool {
	return slices.ContainsFunc(t.Runs, func(r run.Summary) bool { return r.Status == schemas.Running })
}

func countNeeds(t view.Task) int {
	n := 0
	for _, r := range t.Current() {
		n += len(r.Needs)
	}
	return n
}

// A selection says which tasks the home screen shows.
type selection struct {
	filter int
	query  string
	// project counts only with oneProject.
	project    string
	oneProject bool
}

// nextProject goes from all projects through each of them, and back to all.
func (s *selection) nextProject(projects []string) {
	i := 0
	if s.oneProject {
		i = slices.Index(projects, s.project) + 1
	}
	if s.oneProject = i < len(projects); s.oneProject {
		s.project = projects[i]
	}
}

// A listing is the tasks of a selection, with sums over those of its projects.
type listing struct {
	tasks []*view.Task
	// counts is by filter.
	counts   [len(filters)]int
	usage    schemas.Usage
	keyWidth int
	// projects lists the console's own, and then each other that has a task.
	projects []string
}

func (s selection) list(tasks []view.Task, found map[view.TaskID]search.Match) listing {
	l, words := listing{projects: []string{""}}, strings.Fields(strings.ToLower(s.query))
	for i, task := range tasks {
		if !slices.Contains(l.projects, task.Project) {
			l.projects = append(l.projects, task.Project)
		}
		if s.oneProject && task.Project != s.project {
			continue
		}
		if !task.Archived {
			l.usage = l.usage.Add(task.Usage())
		}
		_, inReport := found[task.ID()]
		for f, filter := range filters {
			if task.Archived != (f == archivedFilter) || !filter.keeps(task) {
				continue
			}
			if l.counts[f]++; f == s.filter && (inReport || matches(task, words)) {
				l.tasks, l.keyWidth = append(l.tasks, &tasks[i]), max(l.keyWidth, look.Width(text.Line(task.Name())))
			}
		}
	}
	return l
}

func matches(task view.Task, words []string) bool {
	if len(words) == 0 {
		return true
	}
	latest, _ := task.Latest()
	about := strings.ToLower(strings.Join([]string{task.Name(), task.Title, latest.Type, string(latest.Status)}, " "))
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(about, word) })
}
