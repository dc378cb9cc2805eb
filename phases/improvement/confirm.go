package improvement

import (
	"context"
	"errors"
	"slices"

	"okstra/internal/brief"
	"okstra/internal/lang/say"
	"okstra/internal/run"
	"okstra/internal/workspace"
	"okstra/phases/internal/questions"
	"okstra/phases/internal/scope"
	"okstra/phases/lead"
	"okstra/schemas"
)

// mostQuestions is how many the operator is asked about a scan.
const mostQuestions = 12

var errAskedEnough = errors.New("no further question may be asked")

// An interview settles a scan with the operator. A resumed run goes through it again, on the answers that it has.
type interview struct {
	lead  *lead.Lead
	where scope.Place
	scan  scan
	asked int
}

// settle returns the scan that the workers get, and the briefing on it. It takes the snapshot, and starts no worker.
func settle(ctx context.Context, l *lead.Lead) (scan, string, error) {
	iv := &interview{lead: l, where: scope.Place{Root: l.Store.Root(), Folder: l.State().Folder}}
	if err := iv.complete(ctx); errors.Is(err, errAskedEnough) {
		return scan{}, "", run.Refuse(schemas.Blocked, "%d questions did not settle the scan's paths and lenses. Give them with --scope and --lenses.", mostQuestions)
	} else if err != nil {
		return scan{}, "", err
	}
	snapshot, err := l.Snapshot(ctx)
	if err != nil {
		return scan{}, "", err
	}
	sc, err := lead.Do(l, scanStep, func() (scan, error) {
		err := iv.confirm(ctx, snapshot)
		if errors.Is(err, errAskedEnough) {
			err = l.Notice("After %d questions, the scan goes on with what they settled.", mostQuestions)
		}
		return iv.scan, err
	})
	if err != nil {
		return sc, "", err
	}
	briefing, err := lead.Do(l, run.Briefing, func() (string, error) {
		held, err := look(ctx, snapshot, sc)
		if err == nil && len(held.files) == 0 {
			err = run.Refuse(schemas.Blocked, "The scope (%s) holds no file that workers can see. What git ignores is hidden from them, unless worktree.copy names it.", sc.Scope)
		}
		return held.briefing(), err
	})
	return sc, briefing, err
}

// complete asks for the paths and the lenses, where neither a flag nor the brief has usable ones.
func (iv *interview) complete(ctx context.Context) error {
	l := iv.lead
	g, err := lead.Do(l, optionsStep, func() (given, error) {
		b, _ := brief.Parse(l.State().Brief) // it was admitted
		g, err := readGiven(iv.where, l.State().Request.Options, b)
		if err != nil { // a path has gone since the run was let in
			err = run.Refuse(schemas.Blocked, "%v", err)
		}
		return g, err
	})
	if err != nil {
		return err
	}
	if err := l.Warn(g.Warnings); err != nil {
		return err
	}
	iv.scan = g.scan
	var open []setting
	if g.Paths == nil || g.Missing != "" {
		open = append(open, pathsSetting(&iv.scan, iv.where).because("scan-scope", g.Missing))
	}
	if g.Lenses == nil {
		open = append(open, lensesSetting(&iv.scan).because("priority-lenses", g.BadLenses))
	}
	// Both are raised before either is waited for, so that a script is paused only once.
	for _, s := range open {
		if _, err := l.Ask(ctx, s.question, questions.Leave); err != nil {
			return err
		}
	}
	iv.asked += len(open)
	for _, s := range open {
		if err := iv.ask(ctx, s); err != nil {
			return err
		}
	}
	return nil
}

// confirm shows the scan until the operator says to go on. In plain mode it asks nothing.
func (iv *interview) confirm(ctx context.Context, snapshot workspace.Snapshot) error {
	for {
		held, err := look(ctx, snapshot, iv.scan)
		if err != nil {
			return err
		}
		// A change takes a question of its own, so there must be room for two.
		if iv.asked+2 > mostQuestions {
			return errAskedEnough
		}
		answered, err := iv.lead.Ask(ctx, goOnQuestion(iv.asked, held), questions.GoOn)
		if err != nil || answered.Status != schemas.Answered || answered.Took(goOn) {
			return err
		}
		iv.asked++
		var change setting
		switch {
		case answered.Took(excludeGenerated):
			iv.scan.Exclude = slices.Concat(iv.scan.Exclude, held.generated())
			continue
		case answered.Took(changePaths):
			change = pathsSetting(&iv.scan, iv.where)
		case answered.Took(changeExclusions):
			change = exclusionsSetting(&iv.scan, iv.where)
		default:
			change = lensesSetting(&iv.scan)
		}
		change.question.Key += "/after-" + answered.ID
		iv.asked++
		if err := iv.ask(ctx, change); err != nil {
			return err
		}
	}
}

// A reading is what an answer came to, or what was wrong with it.
type reading struct {
	Value []string `json:"value"`
	Fault string   `json:"fault,omitempty"`
}

// ask asks until an answer will do, and says each time what was wrong with the last. The first time has been counted.
func (iv *interview) ask(ctx context.Context, s setting) error {
	for question := s.question; ; iv.asked++ {
		answered, err := iv.lead.Ask(ctx, question, questions.Pause)
		if err != nil {
			return err
		}
		got, err := lead.Do(iv.lead, readingStep.For(answered.ID), func() (r reading, _ error) {
			var fault error
			if r.Value, fault = s.read(answered); fault != nil {
				r.Fault = fault.Error()
			}
			return r, nil
		})
		switch {
		case err != nil:
			return err
		case got.Fault == "":
			*s.value = got.Value
			return nil
		case iv.asked >= mostQuestions:
			return errAskedEnough
		}
		question.Key = s.question.Key + "/after-" + answered.ID
		question.Statement = say.F("The answer to %s will not do: %s. %s", answered.ID, got.Fault, s.question.Statement)
	}
}
