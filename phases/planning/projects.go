package planning

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"okstra/internal/config"
	"okstra/internal/lang/say"
	"okstra/internal/list"
	"okstra/internal/report/page"
	"okstra/internal/store/projects"
	"okstra/internal/text"
	"okstra/internal/workspace"
	"okstra/phases/internal/ledger"
	"okstra/phases/lead"
	"okstra/prompts"
	"okstra/schemas"
)

// readProjects takes in the other projects that the snapshot has, with what their own configs will run.
func (in *inputs) readProjects(ctx context.Context, l *lead.Lead, snapshot workspace.Snapshot) {
	own := projects.Project{Store: l.Store, Config: l.Config}
	others, _ := own.Others(ctx) // the snapshot has told of those that are missing
	for _, other := range others {
		name := other.Store.Project()
		if seen, ok := snapshot.Baseline.Nested[projects.Folder(name)]; ok {
			_, untrusted := l.Config.In(name)
			in.Projects = append(in.Projects, schemas.PlanProject{Name: name, Commit: seen.Head})
			in.Others = append(in.Others, otherProject{Name: name, Commands: commandsOf(l, other.Config), Style: other.Config.Architecture.Style})
			if untrusted != nil {
				in.Others[len(in.Others)-1].Untrusted = untrusted.Error()
			}
		}
	}
	if in.Projects != nil {
		in.Projects = slices.Insert(in.Projects, 0, schemas.PlanProject{Name: own.Name(), Own: true, Commit: snapshot.Commit})
	}
}

// An otherProject is what the config of a project beside the task's own holds for a stage there.
type otherProject struct {
	Name     string       `json:"name"`
	Commands []string     `json:"commands,omitempty"`
	Style    config.Style `json:"style,omitempty"`
	// Untrusted says that Commands lacks the project's own, and what to do about it.
	Untrusted string `json:"untrusted,omitempty"`
}

func commandsOf(l *lead.Lead, cfg config.Config) (commands []string) {
	if setup := cfg.Worktree.Setup; setup != "" {
		commands = append(commands, l.Redact(setup))
	}
	for _, check := range cfg.QA {
		commands = append(commands, l.Redact(check.Command))
	}
	return commands
}

// othersIn returns the other projects that a plan has a stage in.
func (in inputs) othersIn(plan schemas.Plan) []otherProject {
	used := in.Projects.Used(plan)
	return list.Where(in.Others, func(other otherProject) bool { return slices.Contains(used, other.Name) })
}

// configured returns the commands that the configs of a plan's projects add to its own.
func (in inputs) configured(plan schemas.Plan) (commands []string) {
	if slices.Contains(in.Projects.Used(plan), "") {
		commands = slices.Clone(in.Commands)
	}
	for _, other := range in.othersIn(plan) {
		for _, command := range other.Commands {
			commands = append(commands, fmt.Sprintf("cd %s && %s", projects.Folder(other.Name), command))
		}
	}
	return commands
}

// styleOf returns the architecture of the project that a stage lives in.
func (in inputs) styleOf(stage schemas.Stage) config.Style {
	if i := slices.IndexFunc(in.Others, func(other otherProject) bool { return other.Name == in.Projects.Of(stage) }); i >= 0 {
		return in.Others[i].Style
	}
	return in.Style
}

func (in inputs) projectRules() []prompts.Attachment {
	if len(in.Others) == 0 {
		return nil
	}
	lines := []string{fmt.Sprintf("- %s: this tree, but for the folders below", in.Projects.Label(""))}
	for _, other := range in.Others {
		lines = append(lines, strings.TrimSuffix(fmt.Sprintf("- %s: %s/, %s", other.Name, projects.Folder(other.Name), other.Style), ", "))
	}
	return attach("The projects, each a repository of its own", append(lines, "", fmt.Sprintf(
		"A stage lives in one project, and is built and checked in a checkout of that one alone: a dependency on another project's stage "+
			"orders the two, and passes on no code. Write paths, citations and commands as from this tree: `%s/README.md`, `cd %[1]s && make test`. "+
			"Once any stage lies outside %s, every title starts with its project, as in `[%s] Show the total`, and the plan's `validation` has a command for each project.",
		projects.Folder(in.Others[0].Name), in.Projects.Label(""), in.Others[0].Name))...)
}

// oneProjectEach refuses a stage that no checkout could build.
func (c *checker) oneProjectEach() {
	for _, s := range c.plan.Stages {
		home := c.Projects.Of(s)
		_, _, tagged := c.Projects.Tagged(s.Title)
		within := func(what, project string, bare bool) {
			c.need(project == home || (project == "" && bare), "stage %d lives in project %s, and %.80q is in %s; give each project a stage of its own",
				s.Number, c.Projects.Label(home), what, c.Projects.Label(project))
		}
		// A path with no folder is from the root of the project that the title names, unless the stage writes others with theirs.
		files := projects.Files(s)
		foldered := slices.ContainsFunc(files, func(file string) bool { return strings.HasPrefix(file, projects.Folder(home)+"/") })
		for _, file := range slices.Compact(slices.Sorted(slices.Values(files))) {
			project, _ := c.Projects.Split(file)
			within(file, project, tagged && !foldered)
		}
		for _, command := range (schemas.Plan{Stages: []schemas.Stage{s}}).Commands() {
			project, _ := c.Projects.SplitCommand(command)
			within(command, project, true)
		}
	}
}

// projects notes what a plan should say of where its stages live.
func (c *checker) projects() {
	others := c.othersIn(c.plan)
	for _, s := range c.plan.Stages {
		_, _, tagged := c.Projects.Tagged(s.Title)
		c.need(tagged || len(others) == 0, "The title of stage %d does not start with one of the projects. It will be built in [%s].", s.Number, c.Projects.Label(c.Projects.Of(s)))
		c.need(!tagged || len(others) > 0, "The title of stage %d names a project, though the plan has only one.", s.Number)
	}
	if c.Previous != nil {
		for _, s := range c.plan.Stages {
			was := projects.Set(c.Previous.Projects).Of(s)
			c.need(was == "" || was == c.Projects.Of(s), "Stage %d is written for project %s, which the planners did not see this time. It would be built in this one.", s.Number, was)
		}
	}
	for _, other := range others {
		c.need(other.Untrusted == "", "No stage of project %s can start yet, and its commands are not listed here: %s.", other.Name, other.Untrusted)
	}
	used := c.Projects.Used(c.plan)
	for _, project := range used {
		seen := c.Projects.Within(c.plan, project)
		c.need(len(others) == 0 || len(seen.Validation) > 0, "No command validates the finished task in project %s.", c.Projects.Label(project))
		seen.Stages = list.Where(seen.Stages, func(s schemas.Stage) bool { return len(s.Steps) > 0 })
		for _, command := range seen.Commands() {
			reaches := slices.ContainsFunc(c.Others, func(other otherProject) bool { return strings.Contains(command, projects.Folder(other.Name)+"/") })
			c.need(!reaches, "The command %.80q names a folder that only the planners' tree has. It runs in a checkout of project %s alone.", command, c.Projects.Label(project))
		}
	}
}

// order says in one line what runs side by side, what waits, and why. A plan with every stage in the task's own project has none.
func (in inputs) order(plan schemas.Plan) string {
	if len(in.othersIn(plan)) == 0 {
		return ""
	}
	var nodes []schemas.Node
	var waits, together []string
	for _, s := range plan.Stages {
		node := schemas.Node{ID: strconv.Itoa(s.Number), Label: say.F("%d [%s]", s.Number, in.Projects.Label(in.Projects.Of(s)))}
		node.After = list.Map(s.DependsOn, strconv.Itoa)
		if nodes = append(nodes, node); len(s.DependsOn) > 0 {
			waits = append(waits, whyItWaits(plan, s))
		}
	}
	for _, level := range list.Where(page.Levels(nodes), func(level []schemas.Node) bool { return len(level) > 1 }) {
		labels := list.Map(level, func(node schemas.Node) string { return node.Label })
		together = append(together, say.F("Stages %s can run side by side.", strings.Join(labels, ", ")))
	}
	if together == nil {
		together = []string{"No stages run side by side."}
	}
	if waits == nil {
		waits = []string{"None waits."}
	}
	return say.Join(append(together, waits...), " ")
}

// whyItWaits takes what a stage waits for from the map, and the reason from the plan's own line, or else from what those stages deliver.
func whyItWaits(plan schemas.Plan, s schemas.Stage) string {
	reasons := statedReasons(plan, s)
	if reasons == nil {
		for _, earlier := range list.Where(plan.Stages, func(other schemas.Stage) bool { return slices.Contains(s.DependsOn, other.Number) }) {
			reasons = append(reasons, earlier.ExitContract)
		}
	}
	if reasons == nil {
		return say.F("Stage %d waits for %s.", s.Number, ledger.Name(s.DependsOn...))
	}
	return say.F("Stage %d waits for %s: %s.", s.Number, ledger.Name(s.DependsOn...), strings.TrimRight(text.Line(strings.Join(reasons, " ")), "."))
}

var (
	// waitsFor matches a line of a plan's dependencies, and gives the stage that waits and what follows the verb.
	waitsFor = text.Pattern(`(?is)^\W*stage (\d+)\b.{0,40}?\b(?:waits? (?:for|on)|depends on|needs)\b\s*(.*)`)
	// awaited matches the stages that such a line names before its reason.
	awaited = text.Pattern(`(?i)^stages?(?:[\s,&]|and\b|\d|\[[\w.-]+\]|\([\w.-]+\))+(?:[:;.–—-]+|because\b|$)`)
)

func statedReasons(plan schemas.Plan, s schemas.Stage) (reasons []string) {
	for _, line := range plan.Dependencies {
		if match := waitsFor().FindStringSubmatch(line); match != nil && match[1] == strconv.Itoa(s.Number) {
			reasons = append(reasons, strings.TrimSpace(awaited().ReplaceAllString(match[2], "")))
		}
	}
	if !filled(reasons...) {
		return nil
	}
	return reasons
}
