package planning

import (
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"okstra/internal/code/shell"
	"okstra/internal/code/source"
	"okstra/internal/config"
	"okstra/internal/lang/say"
	"okstra/internal/list"
	"okstra/internal/store/projects"
	"okstra/internal/text"
	"okstra/phases/internal/assess/proof"
	"okstra/phases/internal/ledger"
	"okstra/schemas"
)

const (
	mostSteps      = 8
	longestSummary = 120
)

// A checker collects the faults in a plan's form. Whether the plan is right is for the vote.
type checker struct {
	inputs
	plan  schemas.Plan
	found []string
}

func (in inputs) faults(plan schemas.Plan) []string {
	c := &checker{inputs: in, plan: plan}
	c.parts()
	c.commands()
	c.files()
	c.stageMap()
	for _, stage := range plan.Stages {
		c.stage(stage)
	}
	c.oneProjectEach()
	c.coverage()
	c.wording()
	return c.found
}

func (c *checker) need(ok bool, format string, args ...any) {
	if !ok {
		c.found = append(c.found, say.F(format, args...))
	}
}

// filled reports whether there are values, and each says something.
func filled(values ...string) bool {
	return len(values) > 0 && !slices.ContainsFunc(values, func(v string) bool { return strings.TrimSpace(v) == "" })
}

func (c *checker) parts() {
	p := c.plan
	tested := slices.ContainsFunc(p.Stages, func(s schemas.Stage) bool { return !s.Exempt() })
	c.need(filled(p.Direction), "the plan does not state its direction")
	c.need(filled(p.TestSeams...) || !tested, "the plan has no testSeams")
	c.need(filled(p.VariationPoints...) || filled(p.NoVariationReason), "the plan has neither variationPoints nor a noVariationReason")
	c.need(filled(p.Validation...), "the plan has no validation command for the finished task, or an empty one")
	c.need(filled(p.Rollback...), "the plan has no rollback")
	for i, input := range p.DesignInputs {
		c.need(filled(input.Need, input.Proposal, string(input.Status)), "design input %d needs a need, a proposal and a status", i+1)
	}
	for i, d := range p.Decisions {
		c.need(filled(d.Title, d.Decision) && filled(d.Alternatives...), "decision %d needs a title, a decision and a real alternative", i+1)
	}
	for i, term := range p.Glossary {
		c.need(filled(term.Term, term.Meaning), "glossary entry %d needs a term and a meaning", i+1)
	}
}

// commands refuses now what okstra would refuse to run once the plan is approved.
func (c *checker) commands() {
	proofs := slices.Clone(c.plan.Validation)
	for _, s := range c.plan.Stages {
		for _, check := range proof.ForStage(s).AtHead(config.Config{}) {
			proofs = append(proofs, check.Command)
		}
	}
	for _, command := range c.plan.Commands() {
		flag := proof.Rewrites(command)
		c.need(flag == "" || !slices.Contains(proofs, command), "the command %.80q rewrites files (%s), so it proves nothing; use its checking form", command, flag)
		deed := shell.Forbidden(command)
		c.need(deed == "", "the command %.80q %s, which okstra never does for a plan", command, deed)
	}
}

func (c *checker) files() {
	c.need(len(c.plan.Files) > 0, "the plan names no files")
	for _, f := range c.plan.Files {
		c.path("files", f.Path)
		c.need(filled(string(f.Action), f.Summary), "file %.80q needs an action and a summary", f.Path)
		length := utf8.RuneCountInString(f.Summary)
		c.need(length <= longestSummary, "the summary of %.80q has %d characters and the most is %d; put the rest in details", f.Path, length, longestSummary)
	}
}

func (c *checker) path(where, path string) {
	c.need(isFullPath(path), "%s: %.80q is a shortened path, or not one from the project root", where, path)
}

func (c *checker) stageMap() {
	c.need(len(c.plan.Stages) > 0, "the plan has no stages")
	known := map[int]bool{}
	for _, s := range c.plan.Stages {
		c.need(s.Number >= 1 && !known[s.Number], "stage %d needs a number of its own, from 1 up", s.Number)
		c.need(!slices.Contains(c.Finished, s.Number), "stage %d is finished, and its number cannot be used again", s.Number)
		known[s.Number] = true
	}
	for _, s := range c.plan.Stages {
		for _, n := range s.DependsOn {
			c.need(known[n] || slices.Contains(c.Finished, n), "stage %d depends on stage %d, which does not exist", s.Number, n)
		}
	}
	_, stuck := list.InDependencyOrder(c.plan.Stages, func(s, other schemas.Stage) bool { return slices.Contains(s.DependsOn, other.Number) })
	numbers := list.Map(stuck, func(s schemas.Stage) int { return s.Number })
	c.need(len(stuck) == 0, "dependsOn has a cycle, so stages %v could never start", numbers)
}

func (c *checker) stage(s schemas.Stage) {
	c.need(len(s.Steps) >= 1 && len(s.Steps) <= mostSteps, "stage %d has %d steps, and must have 1 to %d", s.Number, len(s.Steps), mostSteps)
	c.need(filled(s.Title), "stage %d has no title", s.Number)
	c.need(filled(s.ExitContract), "stage %d has no exitContract", s.Number)
	c.need(filled(s.Validation...), "stage %d has no validation command, or an empty one", s.Number)
	c.need(filled(s.Conformance.Command) || filled(s.Conformance.Exemption), "stage %d has neither a conformance command nor an exemption from it", s.Number)
	for i, step := range s.Steps {
		where := fmt.Sprintf("stage %d, step %d", s.Number, i+1)
		c.need(filled(step.Action, step.Command, step.Outcome) && len(step.Files) > 0, "%s needs an action, files, a command and an outcome", where)
		for _, path := range step.Files {
			c.path(where, path)
		}
		marked := step.Marked() // it would be read as the one, and built as the other
		c.need(marked == schemas.StepOther || marked == step.Kind, "%s is of the kind %s, and its action says %s; make them agree", where, step.Kind, marked)
		if step.Kind == schemas.StepRed {
			c.red(where, step)
		}
	}
	for _, r := range s.Retires {
		if r.File != "" || r.Test == "" {
			c.path(fmt.Sprintf("stage %d, retires", s.Number), r.File)
		}
	}
	if len(s.Steps) > 0 && !s.Exempt() {
		c.testFirst(s)
	}
}

// red holds for any red step, a later one or one of an exempt stage too, since okstra runs each on the base.
func (c *checker) red(where string, step schemas.PlanStep) {
	c.need(!strings.HasPrefix(strings.ToUpper(step.Outcome), string(schemas.Pass)), "%s is red, so its outcome cannot be PASS", where)
	for _, path := range step.Files {
		c.need(source.MayHoldTests(path), "%s is red and may touch only test files, but %.80q is not named like one; "+
			"put the tests in a file of their own, with test or spec in its path, and this file in a later step", where, path)
	}
}

func (c *checker) testFirst(s schemas.Stage) {
	green := func(step schemas.PlanStep) bool { return step.Kind == schemas.StepGreen }
	c.need(slices.ContainsFunc(s.Steps[1:], green), "stage %d needs a later step of the kind green", s.Number)
	first := s.Steps[0]
	if first.Kind != schemas.StepRed {
		c.need(false, "stage %d needs a first step of the kind red, or an exemption", s.Number)
		return
	}
	c.need(filled(first.Cases.Success, first.Cases.Boundary, first.Cases.Failure), "the red step of stage %d needs a success, a boundary and a failure case", s.Number)
}

func (c *checker) coverage() {
	rows := c.plan.Requirements
	c.need(len(rows) > 0, "the plan has no row for any requirement")
	for i, row := range rows {
		_, found := coveringStep(c.plan, row)
		c.need(filled(row.ID, row.Statement), "requirement row %d needs an id and a statement", i+1)
		c.need(found || !covers(row) || slices.Contains(c.Finished, row.Stage), "requirement %.40s names stage %d, step %d, which does not exist", row.ID, row.Stage, row.Step)
	}
	for _, r := range c.Requirements {
		c.need(c.FromBrief || c.hasRow(r.ID), "requirement %s has no row", r.ID)
	}
}

func (c *checker) hasRow(id string) bool {
	return slices.ContainsFunc(c.plan.Requirements, func(row schemas.Coverage) bool { return row.ID == id })
}

func coveringStep(plan schemas.Plan, row schemas.Coverage) (schemas.PlanStep, bool) {
	for _, s := range plan.Stages {
		if s.Number == row.Stage && row.Step >= 1 && row.Step <= len(s.Steps) {
			return s.Steps[row.Step-1], true
		}
	}
	return schemas.PlanStep{}, false
}

// In lower case, "todo" is as likely to be what the project is about; and TODO.md is a file.
var placeholder = text.Pattern(`\b(TODO|FIXME)(?:$|[^\w./-]|\.(?:$|\W))|(?i:\b(tbd|to be (?:determined|decided)|handle (?:all |the |any )?edge[ -]cases)\b|^\W*(todo)\W*$)`)

var (
	// A command may well search for such a word. It is a placeholder where it stands in for the command.
	placeholderCommand = text.Pattern(`(?i)^\W*(?:echo\W+)?(TODO|FIXME|TBD)(?:$|[\s:"'>])|#\s*(TODO|FIXME|TBD)\b|<(TODO|TBD)>`)
	quoted             = text.Pattern("`[^`]*`")
	// Dots that stand for folders, as in src/.../cart.go. Go's ./... and a route's [...slug] do not.
	elidedPath = text.Pattern(`(?:^|[\s/])(?:\.\.\.|…)/\S+`)
)

func isFullPath(path string) bool {
	elided := func(part string) bool { return strings.HasSuffix(part, "...") || strings.HasPrefix(part, "...") }
	return filepath.IsLocal(path) && filled(path) && path != "." && !strings.HasPrefix(path, "~/") &&
		!strings.ContainsAny(path, "*…") && !slices.ContainsFunc(strings.Split(path, "/"), elided)
}

func (c *checker) wording() {
	commands := c.plan.Commands()
	eachText(reflect.ValueOf(c.plan), "body", func(where, words string) {
		match := placeholder().FindStringSubmatch(quoted().ReplaceAllString(words, "code"))
		if slices.Contains(commands, words) {
			match = placeholderCommand().FindStringSubmatch(words)
		}
		if match != nil {
			c.need(false, "%s holds the placeholder %q; say what is meant, or put it in backticks if it is a name in the code", where, strings.Join(match[1:], ""))
		}
		elided := strings.TrimSpace(elidedPath().FindString(words))
		c.need(elided == "", "%s holds a shortened path: %.80q", where, elided)
	})
}

// eachText visits every string within v, so that no part of a draft escapes the checks, now or when one is added.
func eachText(v reflect.Value, where string, visit func(where, words string)) {
	switch v.Kind() {
	case reflect.Struct:
		for i := range v.NumField() {
			key, _, _ := strings.Cut(v.Type().Field(i).Tag.Get("json"), ",")
			eachText(v.Field(i), where+"."+key, visit)
		}
	case reflect.Slice:
		for i := range v.Len() {
			eachText(v.Index(i), fmt.Sprintf("%s[%d]", where, i), visit)
		}
	case reflect.String:
		visit(where, v.String())
	default:
	}
}

var (
	vague = text.Pattern(`(?i)\b(implement(?:ed)? (?:this |it )?later|fill in (?:the )?details|add appropriate error handling|` +
		`write tests for the above|similar to (?:step|stage|the (?:previous|above)))\b`)
	okstraPath = text.Pattern(`(?:^|[\s"'=:/])\.okstra/`)
)

// notes lists the rules that a plan misses and is not refused for. They are warnings, in the report and before approval.
func (in inputs) notes(plan schemas.Plan) []string {
	c := &checker{inputs: in, plan: plan}
	c.chain()
	c.design()
	c.projects()
	c.numbering()
	c.dependencies()
	c.decisions()
	commands := plan.Commands()
	eachText(reflect.ValueOf(plan), "The plan", func(where, words string) {
		match := vague().FindString(quoted().ReplaceAllString(words, "code"))
		c.need(match == "" || slices.Contains(commands, words), "%s leaves work open with the placeholder %q.", strings.Replace(where, ".", "'s ", 1), match)
	})
	for _, command := range commands {
		c.need(!okstraPath().MatchString(command), "The command %.80q reads .okstra/, which no stage's checkout has.", command)
	}
	for _, s := range plan.Stages {
		c.need(s.Conformance.Command == "" || s.Conformance.NeedsService || len(s.Conformance.Requires.List) > 0,
			"The conformance script of stage %d does not say what it requires, so it blocks.", s.Number)
	}
	c.need(len(plan.VariationPoints) == 0 || !filled(plan.NoVariationReason), "The plan lists variation points, and also gives a reason for having none.")
	for _, project := range in.Projects.Used(plan) {
		c.found = append(c.found, proof.Cautions(in.Projects.Within(plan, project))...)
	}
	return c.found
}

// highest returns the highest number that the previous plan or a finished stage has, and 0 for a first plan.
func (in inputs) highest() int {
	numbers := append([]int{0}, in.Finished...)
	if in.Previous != nil {
		numbers = append(numbers, ledger.Remaining(in.Previous.Plan, nil)...)
	}
	return slices.Max(numbers)
}

// numbering notes new work under an old number, which answers, branches and reports would take for the old work.
func (c *checker) numbering() {
	if c.Previous == nil {
		return
	}
	for _, s := range c.plan.Stages {
		shares := func(was schemas.Stage) bool {
			return was.Title == s.Title || slices.ContainsFunc(projects.Files(was), func(file string) bool { return slices.Contains(projects.Files(s), file) })
		}
		was, planned := ledger.Find(c.Previous.Plan, s.Number)
		c.need(s.Number > c.highest() || (planned && shares(was)), "Stage %d is new work under a number that is used up. New stages go on from %d.", s.Number, c.highest()+1)
	}
}

// dependencies notes a stage that waits with no reason given. It goes by numbers alone, since the line may be in any language.
func (c *checker) dependencies() {
	for _, s := range c.plan.Stages {
		names := func(line string) bool {
			return slices.Contains(digits().FindAllString(line, -1), strconv.Itoa(s.Number))
		}
		c.need(len(s.DependsOn) == 0 || slices.ContainsFunc(c.plan.Dependencies, names), "The plan names no data or contract that makes stage %d wait.", s.Number)
	}
}
