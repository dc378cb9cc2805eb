package phases

import (
	"fmt"
	"slices"
	"strings"

	"okstra/internal/brief"
	"okstra/internal/lang/say"
	"okstra/internal/run"
	"okstra/internal/secret"
	"okstra/internal/store"
	"okstra/phases/lead"
	"okstra/schemas"
)

// Every prompt of a run carries its directive and what its related tasks concluded.
const (
	longestDirective = 16 << 10
	mostRelated      = 8
	// noRelated, given as the only related task, ends those that would carry over.
	noRelated = "none"
	// mostRemarks is how many of a file's remarks a run repeats.
	mostRemarks = 5
)

// findFollowUp lets a request with no brief name a follow-up that is only listed so far.
func (a *admission) findFollowUp() error {
	st, r := a.Home.Store, &a.Request
	if r.Task == "" || strings.TrimSpace(r.Brief) != "" {
		return nil
	}
	key, err := st.Key(r.Task)
	if err != nil || st.Exists(key) {
		return err
	}
	f, from, listed := st.FollowUp(r.Task)
	if !listed {
		return nil
	}
	// A split or a pick that is still open decides whether there is to be such a task.
	undecided := func(c schemas.Clarification) bool { return c.Blocking() && c.Scope == schemas.ScopeReport }
	if i := slices.IndexFunc(from.Clarifications, undecided); i >= 0 && f.Origin == schemas.PhaseContinuation {
		return fmt.Errorf("there is no task %s yet; answer first: %s", f.Task, run.AnswerCommand(from.Task, from.Clarifications[i]))
	}
	a.followUp, r.Task, r.Brief = &f, f.Task, store.BriefOf(f)
	return nil
}

// checkDirections checks the directive, and makes keys of the related tasks. Those carry over from the task's previous run.
func (a *admission) checkDirections() error {
	st, r := a.Home.Store, &a.Request
	r.Directive = secret.OfEnv().Redact(strings.TrimSpace(r.Directive))
	switch {
	case len(r.Directive) > longestDirective:
		return fmt.Errorf("--directive is larger than the limit of %d KB; put it in the brief", longestDirective>>10)
	case len(r.Related) > mostRelated:
		return fmt.Errorf("--related names %d tasks, and the limit is %d", len(r.Related), mostRelated)
	case slices.Equal(r.Related, []string{noRelated}):
		r.Related = nil
		return nil
	case len(r.Related) == 0 && len(a.History) > 0:
		r.Related = a.History[len(a.History)-1].Request.Related
		return nil
	}
	var keys []string
	for _, name := range r.Related {
		if name = strings.TrimSpace(name); name == "" {
			continue
		}
		key, err := st.Resolve(name)
		switch {
		case err != nil:
			return fmt.Errorf("--related: %w", err)
		case key == r.Task || slices.Contains(keys, key): // workers get a task's own reports anyway
			continue
		case lead.ConclusionsOf(st, key) == "":
			a.notices = append(a.notices, say.F("The related task %s has concluded nothing yet.", key))
		}
		keys = append(keys, key)
	}
	r.Related = keys
	return nil
}

// checkWritten warns of what the brief and the group's context miss, and of tasks that should come first.
func (a *admission) checkWritten() error {
	st, group := a.Home.Store, store.Group(a.Request.Task)
	a.repeat(a.Brief.Check(), "The brief", "okstra brief check")
	if written, err := st.GroupContext(group); err == nil { // the prompts tell of one that cannot be used
		a.repeat(written.Check(group), say.F("The context of group %s", group), "okstra group check "+group)
	}
	for _, key := range st.Before(a.task) {
		if !st.Done(key) {
			a.notices = append(a.notices, say.F("%s should come before this task, and is not done.", key))
		}
	}
	return nil
}

func (a *admission) repeat(remarks []brief.Remark, name, command string) {
	for _, remark := range remarks[:min(len(remarks), mostRemarks)] {
		a.notices = append(a.notices, say.F("%s.", remark.In(name)))
	}
	if len(remarks) > mostRemarks {
		a.notices = append(a.notices, say.F("There are more such warnings, which `%s` lists.", command))
	}
}
