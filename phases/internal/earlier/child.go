package earlier

import (
	"slices"
	"strings"

	"okstra/internal/brief"
	"okstra/internal/code/cite"
	"okstra/internal/lang/say"
	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/schemas"
)

// SplitVerdict is that of a discovery whose request goes on in child tasks.
const SplitVerdict = "split"

// Doubted is [Unsourced] for a task that may be the child of a split. A model wrote such a task's brief, so to quote that
// proves nothing: the words must go back to the request that was split, or have been added since.
func Doubted(st *store.Store, s run.State, files *cite.Tree, requirements []schemas.StatedRequirement) []string {
	return doubted(s, ancestors(st, s.Task), files, requirements)
}

// A split is a run that made a task, with the brief that it wrote for it.
type split struct {
	run.State
	wrote string
}

// ancestors returns the splits that a task comes from, the nearest first.
func ancestors(st *store.Store, task string, below ...string) []split {
	below = append(below, task)
	for _, other := range st.Tasks() {
		for _, summary := range other.Runs {
			if summary.Verdict != SplitVerdict || slices.Contains(below, other.Key) {
				continue
			}
			parent, err := st.Load(summary.Ref)
			if err != nil || parent.Outcome == nil {
				continue
			}
			for _, child := range parent.Outcome.FollowUps {
				if child.Task == task {
					return append([]split{{parent, child.Title + "\n" + child.Brief}}, ancestors(st, other.Key, below...)...)
				}
			}
		}
	}
	return nil
}

func doubted(s run.State, splits []split, files *cite.Tree, requirements []schemas.StatedRequirement) (doubts []string) {
	if len(splits) == 0 {
		return Unsourced(s, files, requirements)
	}
	b, _ := brief.Parse(s.Brief) // it was admitted
	grounded := s
	grounded.Brief = ground(s, splits, files)
	for _, r := range requirements {
		traced := r
		traced.Source = sourceID().ReplaceAllStringFunc(r.Source, func(id string) string {
			if i := slices.IndexFunc(b.EndStates(), func(e brief.EndState) bool { return e.ID == id }); i >= 0 {
				return "“" + b.EndStates()[i].Statement + "”"
			}
			return id
		})
		if own := Unsourced(s, files, []schemas.StatedRequirement{r}); own != nil {
			doubts = append(doubts, own...)
		} else if Unsourced(grounded, files, []schemas.StatedRequirement{traced}) != nil {
			doubts = append(doubts, say.F("%s may be invented: its source, %.120q, was written when %s was split, and is not in that request.", r.ID, r.Source, splits[0].Task))
		}
	}
	return doubts
}

// ground returns the words of a task that go back to a person: those of its brief that no split wrote,
// its parent's ground and answers, and those of its parent's requirements whose sources hold.
func ground(s run.State, splits []split, files *cite.Tree) string {
	if len(splits) == 0 {
		b, _ := brief.Parse(s.Brief) // it was admitted
		return b.Trusted()
	}
	parent := splits[0]
	words := slices.DeleteFunc(strings.Split(s.Brief, "\n"), func(line string) bool { return strings.Contains(brief.Plain(parent.wrote), brief.Plain(line)) })
	words = append(words, ground(parent.State, splits[1:], files))
	for _, c := range parent.Clarifications {
		words = append(words, c.Answer)
	}
	discovery, _ := Discovery.Of(parent.State)
	for _, r := range discovery.Requirements {
		if doubted(parent.State, splits[1:], files, []schemas.StatedRequirement{r}) == nil {
			words = append(words, r.Statement)
		}
	}
	return brief.Plain(strings.Join(words, "\n")) // as one line, which no reader of briefs takes for a row or a heading
}
