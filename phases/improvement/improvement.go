// Package improvement is the task type that scans code for what is worth a task of its own.
package improvement

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"okstra/internal/brief"
	"okstra/internal/code/cite"
	"okstra/internal/lang/say"
	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/internal/text"
	"okstra/phases/internal/questions"
	"okstra/phases/internal/scope"
	"okstra/phases/lead"
	"okstra/prompts"
	"okstra/schemas"
)

//go:embed profile.yaml
var profile string

const pickKey = "pick"

var (
	// optionsStep holds as much of the scan as the flags and the brief gave, and scanStep all of it.
	optionsStep = run.Step[given]{Key: "options"}
	readingStep = run.Step[reading]{Key: "read"}
	scanStep    = run.Step[scan]{Key: "scan"}
	offerStep   = run.Step[offer]{Key: "offer"}
)

// Type returns the task type.
func Type() lead.TaskType {
	return lead.TaskType{
		Profile: lead.MustProfile(profile), Admit: admit, Conduct: conduct, Conclude: conclude,
		Steps:   []run.AnyStep{optionsStep, readingStep, scanStep, run.Briefing, offerStep},
		Choices: []schemas.Choice{wholeProject, excludeSame, excludeNothing, goOn, excludeGenerated, changePaths, changeExclusions, changeLenses},
		Answers: []func() *schemas.Schema{schemas.For[schemas.ImprovementScan], schemas.For[schemas.Draft[schemas.ImprovementRanking]]},
	}
}

func admit(_ context.Context, a *lead.Admission) error {
	_, err := readGiven(scope.Place{Root: a.Home.Store.Root(), Folder: a.Folder}, a.Request.Options, a.Brief)
	return err
}

func conduct(ctx context.Context, l *lead.Lead) error {
	sc, briefing, err := settle(ctx, l)
	if err != nil {
		return err
	}
	assignment := lead.Assignment{Data: sc, Attachments: []prompts.Attachment{{Title: "What the scope holds, going by names, sizes and commits", Text: briefing}}}
	if err := lead.Investigate[schemas.ImprovementScan](ctx, l, assignment, schemas.VoteTerms{}); err != nil {
		return err
	}
	draft, err := lead.Write(ctx, l, lead.Writing[schemas.ImprovementRanking]{Material: material(l.State(), sc)})
	if err != nil {
		return err
	}
	var ranking []string
	if draft != nil {
		ranking = draft.Body.Ranking
	}
	offered, err := lead.Do(l, offerStep, func() (offer, error) { return makeOffer(l, sc, ranking) })
	if err != nil || len(offered.Candidates) == 0 {
		return err
	}
	_, err = l.Ask(ctx, pickQuestion(offered.Candidates), questions.Leave)
	return err
}

// An offer is the body of a report.
type offer struct {
	scan
	Candidates []candidate `json:"candidates"`
	// LeftOut says, of each finding that is no candidate, why not.
	LeftOut []string `json:"leftOut,omitempty"`
}

func material(s run.State, sc scan) offer {
	candidates, _ := eligible(s, sc)
	for i := range candidates {
		candidates[i].Sources = nil
	}
	return offer{scan: sc, Candidates: append([]candidate{}, candidates...)}
}

// makeOffer numbers the shortlist. Numbers run on through the group, since each may come to name a task in it.
func makeOffer(l *lead.Lead, sc scan, ranking []string) (offer, error) {
	s := l.State()
	candidates, leftOut := shortlist(s, sc, ranking)
	numbers, err := l.Store.ReserveNumbers(s.Ref, len(candidates), func(n int) string { return taskKey(s.Task, candidateID(n)) })
	for i, n := range numbers {
		candidates[i].ID = candidateID(n)
	}
	return offer{scan: sc, Candidates: append([]candidate{}, candidates...), LeftOut: leftOut}, err
}

func candidateID(number int) string { return fmt.Sprintf("I-%03d", number) }

func taskKey(parent, id string) string { return store.Group(parent) + "/imp-" + id }

func (c candidate) option() schemas.Choice {
	return schemas.Choice{ID: c.ID, Label: say.F("%s %s", c.ID, text.Line(c.Title))}
}

func pickQuestion(candidates []candidate) schemas.Clarification {
	pick := schemas.Clarification{Key: pickKey, Scope: schemas.ScopeReport, Form: schemas.FormMany, Question: schemas.Question{
		Statement: "Which candidates should become tasks? Pick any, all or none.", Blocks: schemas.BlocksNextPhase,
	}}
	for _, c := range candidates {
		pick.Detail = say.F("%s%s  %s\n       %s\n", pick.Detail, c.ID, c.traits(), c.places())
	}
	return pick.Offering(list.Map(candidates, candidate.option)...)
}

const (
	mostLenses      = 4
	usualCandidates = 8
	mostCandidates  = 12
)

// A scan is what the operator wants looked at.
type scan struct {
	scope.Scope
	Lenses []string `json:"lenses"`
	Most   int      `json:"mostCandidates"`
}

// given is as much of a scan as the flags and the brief give.
type given struct {
	scan
	// Missing and BadLenses say what is wrong with the brief's paths and lenses, which are then asked for.
	Missing   string   `json:"missing,omitempty"`
	BadLenses string   `json:"badLenses,omitempty"`
	Warnings  []string `json:"warnings,omitempty"`
}

// readGiven lets each flag win over its key in the brief. Only a flag can be an error.
func readGiven(where scope.Place, options map[string]string, b brief.Brief) (given, error) {
	area, badArea := where.Read(options, b)
	g := given{scan: scan{Scope: area.Scope, Most: usualCandidates}, Missing: area.Missing, Warnings: area.Warnings}
	var badLenses, badCap, fault error
	if list := options["lenses"]; list != "" {
		g.Lenses, badLenses = listedLenses(list)
	} else if list := scope.Listed(b, "priority-lenses"); list != "" {
		if g.Lenses, fault = listedLenses(list); fault != nil {
			g.BadLenses = fault.Error()
		}
	}
	if number := options["max-candidates"]; number != "" {
		g.Most, badCap = readCap(number)
	} else if number := scope.Listed(b, "candidate-cap"); number != "" {
		if g.Most, fault = readCap(number); fault != nil {
			g.Warnings = append(g.Warnings, say.F("The brief's candidate-cap is not used: %v. At most %d candidates are offered.", fault, g.Most))
		}
	}
	return g, errors.Join(badArea, scope.OfFlag("lenses", badLenses), scope.OfFlag("max-candidates", badCap))
}

// readCap returns the nearest number that will do, even with an error.
func readCap(typed string) (int, error) {
	n, _ := strconv.Atoi(typed) // 0 for what is no number
	if n >= 1 && n <= mostCandidates {
		return n, nil
	}
	nearest := usualCandidates
	if n > mostCandidates {
		nearest = mostCandidates
	}
	return nearest, fmt.Errorf("%.20q is not a number from 1 to %d", typed, mostCandidates)
}

func listedLenses(list string) ([]string, error) {
	return readLenses(strings.Fields(strings.Join(scope.Split(list), " ")))
}

func readLenses(names []string) ([]string, error) {
	var lenses []string
	for _, name := range names {
		name = strings.ToLower(name)
		if !slices.Contains(schemas.Lenses(), name) {
			return nil, fmt.Errorf("unknown lens %.40q; choose from: %s", name, strings.Join(schemas.Lenses(), ", "))
		}
		lenses = list.Add(lenses, name)
	}
	if len(lenses) < 1 || len(lenses) > mostLenses {
		return nil, fmt.Errorf("a scan takes 1 to %d lenses, not %d", mostLenses, len(lenses))
	}
	return lenses, nil
}

// conclude needs no draft: the candidates come from the votes, and the writer only orders them.
func conclude(s run.State) run.Outcome {
	o, _, drafted := lead.Drafted[schemas.ImprovementRanking](s)
	offered, err := offerStep.Result(s)
	if err != nil {
		return lead.Lacking(s, err)
	}
	o.Body, o.Sections = lead.JSON(offered), offered.sections()
	if len(offered.Candidates) == 0 {
		if o.Verdict = "no-candidates"; drafted {
			o.Next = lead.Ready(schemas.Done, "The scan found nothing that is worth a task.")
		}
		return o
	}

	pick, asked := s.Asked(pickKey)
	var followUps []schemas.FollowUp
	var made []string
	for _, c := range offered.Candidates {
		followUp := c.followUp(s)
		if followUp.Picked = asked && pick.Took(c.option()); followUp.Picked {
			made = append(made, run.Request{Task: followUp.Task}.CommandLine())
		}
		followUps = append(followUps, followUp)
	}
	o.Verdict, o.FollowUps = "candidates-ready", append(followUps, o.FollowUps...)
	o.Next = lead.Ready(schemas.Done, "You picked no candidate.")
	if len(made) > 0 {
		o.Next.Rationale = say.F("Each pick is now a task. To start them:\n%s", say.Join(made, "\n"))
	}
	return o
}

// followUp words a brief that stands on its own, since the new task sees nothing of this one.
func (c candidate) followUp(s run.State) schemas.FollowUp {
	f, _ := s.Finding(c.Finding)
	brief := []string{strings.TrimLeftFunc(f.Detail, unicode.IsSpace), "", "Evidence:"}
	for _, e := range c.Evidence {
		brief = append(brief, "- "+cite.Place(e)+": "+text.Line(e.Quote))
	}
	brief = append(brief, "", say.F("This was candidate %s of %s (%s).", c.ID, s.Ref, c.traits()))
	return schemas.FollowUp{
		Idea: schemas.Idea{Title: text.Line(c.Title), Brief: strings.TrimSpace(say.Join(brief, "\n")), Scope: c.places(), Why: "A scan changes nothing."},
		Task: taskKey(s.Task, c.ID), Type: string(c.Next), Origin: schemas.PhaseContinuation,
	}
}

func (c candidate) traits() string {
	traits := []string{string(c.Lens), string(c.Severity), "", string(c.Class)}
	if c.Effort != "" {
		traits[2] = say.F("%s effort", c.Effort)
	}
	return say.Join(slices.DeleteFunc(traits, func(trait string) bool { return trait == "" }), ", ")
}

func (c candidate) places() string {
	return say.Join(list.Map(c.Evidence, cite.Place), ", ")
}

func (o offer) sections() []schemas.Section {
	scanned := []string{
		say.F("Scope: %s", say.Join(o.Paths, ", ")), say.F("Excluded: %s", cmp.Or(strings.Join(o.Exclude, ", "), "nothing")), say.F("Lenses: %s", say.Join(o.Lenses, ", ")),
	}
	table := schemas.NewTable([]string{"Candidate", "Weight", "Evidence", "Sources", "Starts with"}, o.Candidates, func(c candidate) []string {
		return []string{c.option().Label, c.traits(), c.places(), say.F("%s: %s", c.Finding, say.Join(c.Sources, ", ")), string(c.Next)}
	})
	return []schemas.Section{{Title: "Candidates", Blocks: []schemas.Block{
		{Items: scanned},
		{Table: table},
		{Caption: "Findings that are no candidates", Items: o.LeftOut},
	}}}
}
