package lead

import (
	"context"
	"slices"
	"strings"

	"okstra/internal/lang/say"
	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/phases/internal/questions"
	"okstra/schemas"
)

// An Asking is an author's question.
type Asking struct {
	schemas.Question
	Worker string
	// Done says that it has finished its work on the option that it recommends.
	Done bool
}

// waits is true of an author that asks instead of finishing, whatever it says of that.
func (a Asking) waits() bool { return a.Blocks != schemas.BlocksNothing || !a.Done }

// AskAuthors puts the new questions of the batch with key to the operator, each once, and waits for those that block.
// Again says that an answer calls for more work, and content names the authors whose work already follows every answer.
func AskAuthors(ctx context.Context, l *Lead, key string, asked []Asking) (again bool, content []string, err error) {
	var blocking [][]Asking
	var raised []schemas.Clarification
	for _, group := range sameQuestions(l.State(), key, asked) {
		c, err := l.Ask(ctx, asOne(key, group), questions.Leave)
		if err != nil {
			return false, nil, err
		}
		if c.Blocks != schemas.BlocksNothing {
			blocking, raised = append(blocking, group), append(raised, c)
		}
	}
	followed := map[string]int{}
	for i, c := range raised {
		if c, err = l.Ask(ctx, c, questions.Pause); err != nil {
			return false, nil, err
		}
		for _, a := range blocking[i] {
			taken := a.Recommended != "" && !c.Disposition.Objects() && (c.Answer == a.Recommended || slices.Contains(c.Picked, a.Recommended))
			if !a.Done || !taken {
				again = true
			} else if followed[a.Worker]++; followed[a.Worker] == len(raised) {
				content = append(content, a.Worker)
			}
		}
	}
	return again, content, nil
}

// sameQuestions groups those of asked that no batch before the one with key has put. A group has at most one of each author's.
func sameQuestions(s run.State, key string, asked []Asking) (groups [][]Asking) {
	for _, a := range asked {
		if strings.TrimSpace(a.Statement) == "" || wasPut(s, a.Question, key) {
			continue
		}
		own := func(other Asking) bool { return other.Worker == a.Worker }
		i := slices.IndexFunc(groups, func(group []Asking) bool {
			return group[0].Statement == a.Statement || questions.Same(group[0].Question, a.Question) && !slices.ContainsFunc(group, own)
		})
		if i < 0 {
			groups = append(groups, []Asking{a})
		} else if !slices.ContainsFunc(groups[i], own) {
			groups[i] = append(groups[i], a)
		}
	}
	return groups
}

// wasPut reports whether the task's list has q, in either of its wordings, from another batch than the one with key.
func wasPut(s run.State, q schemas.Question, key string) bool {
	return slices.ContainsFunc(s.Clarifications, func(c schemas.Clarification) bool {
		same := strings.HasSuffix(c.Key, "/"+text.Digest(q.Statement)) || slices.Contains(strings.Split(c.Detail, "\n"), alsoPut(q))
		return same && c.Status != schemas.Obsolete && (c.Inherited || !strings.HasPrefix(c.Key, key+"/"))
	})
}

func alsoPut(q schemas.Question) string {
	return say.F("Another worker asks it so: %s", text.Line(q.Statement))
}

// asOne words a group as its first author does, with the others' words beneath.
func asOne(key string, group []Asking) schemas.Clarification {
	q := group[0].Question
	q.Options = list.Where(q.Options, func(option string) bool { return strings.TrimSpace(option) != "" })
	var others []string
	for _, a := range group {
		if a.waits() {
			q.Blocks = schemas.BlocksNextPhase
		}
		if a.Statement != q.Statement {
			others = list.Add(others, alsoPut(a.Question))
		}
	}
	return schemas.Clarification{Key: key + "/" + text.Digest(q.Statement), Scope: schemas.ScopeReport, Question: q, Detail: say.Join(others, "\n")}
}
