package toolchain

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"okstra/internal/code/shell"
	"okstra/internal/text"
)

// A pipeline is what a project's CI runs to test a change. It only chooses among a kind's commands and lends them options,
// so that no step is run as it stands.
type pipeline []step

// A step is one call of a program. A word that only CI can fill in holds [unknown].
type step struct {
	job, folder string
	words       []string
}

const unknown = "\x01"

// A workflow is a file of GitHub Actions.
type workflow struct {
	On       yaml.Node
	Defaults runDefaults
	Jobs     map[string]struct {
		RunsOn      yaml.Node `yaml:"runs-on"`
		Environment yaml.Node
		Defaults    runDefaults
		Steps       []yaml.Node
	}
}

type runDefaults struct{ Run workflowStep }

type workflowStep struct {
	Run, Uses string
	Folder    string `yaml:"working-directory"`
}

var (
	onAChange     = text.Pattern(`\b(push|pull_request|merge_group|workflow_call)\b`)
	shipsOrIsOdd  = text.Pattern(`(?i)deploy|release|publish|autofix|nightly|miri|fuzz|bench|wasm|windows`)
	onOtherSystem = text.Pattern(`(?i)^\W*(windows|macos)`)
	filledInByCI  = text.Pattern(`\$\{\{.*?\}\}|\$\{?\w+\}?`)
	needsASecret  = text.Pattern(`\bsecrets\s*[.\[]`)
)

func (c checkout) readCI() (p pipeline) {
	for _, file := range glob(c.root, ".github/workflows/*.y*ml") {
		var w workflow
		_ = yaml.Unmarshal([]byte(readFile(file)), &w) // what can be read of it still tells something
		if !onAChange().MatchString(wordsIn(&w.On)) || shipsOrIsOdd().MatchString(path.Base(file)) {
			continue
		}
		for _, name := range slices.Sorted(maps.Keys(w.Jobs)) {
			job := w.Jobs[name]
			if !job.Environment.IsZero() || shipsOrIsOdd().MatchString(name) || onOtherSystem().MatchString(wordsIn(&job.RunsOn)) {
				continue
			}
			for _, node := range job.Steps {
				if s := (workflowStep{}); node.Decode(&s) == nil && !needsASecret().MatchString(wordsIn(&node)) {
					p.add(file+name, cmp.Or(s.Folder, job.Defaults.Run.Folder, w.Defaults.Run.Folder), cmp.Or(s.Run, "uses "+s.Uses))
				}
			}
		}
	}
	var gitlab map[string]yaml.Node
	_ = yaml.Unmarshal([]byte(c.read(".gitlab-ci.yml")), &gitlab)
	for _, name := range slices.Sorted(maps.Keys(gitlab)) {
		var job struct{ Script, Environment, Secrets yaml.Node }
		if node := gitlab[name]; node.Decode(&job) == nil && job.Environment.IsZero() && job.Secrets.IsZero() && !shipsOrIsOdd().MatchString(name) {
			p.add(name, "", wordsIn(&job.Script))
		}
	}
	return p
}

// wordsIn returns the keys and values below a node, one a line.
func wordsIn(node *yaml.Node) string {
	all := []string{node.Value}
	for _, child := range node.Content {
		all = append(all, wordsIn(child), "\n")
	}
	return strings.Join(all, "")
}

func (p *pipeline) add(job, folder, script string) {
	for _, words := range shell.Calls(filledInByCI().ReplaceAllString(script, unknown)) {
		if words[0] == "cd" && len(words) == 2 {
			folder = path.Join(folder, words[1])
		}
		*p = append(*p, step{job, path.Clean(folder), words})
	}
}

// in returns the steps that run in a subfolder or below it.
func (p pipeline) in(folder string) (there pipeline) {
	for _, s := range p {
		if rest, ok := strings.CutPrefix(s.folder+"/", folder+"/"); ok {
			s.folder = path.Clean(rest)
			there = append(there, s)
		}
	}
	return there
}

func (p pipeline) enters(folder string) bool { return len(p.in(folder)) > 0 }

// uses reports whether any step runs the program, or an action that is named after it.
func (p pipeline) uses(program string) bool {
	return slices.ContainsFunc(p, func(s step) bool {
		return s.words[0] == program || s.words[0] == "uses" && strings.Contains(strings.Join(s.words, " "), program)
	})
}

// calls returns the arguments of each step in this folder that starts with the words.
func (p pipeline) calls(words ...string) (arguments [][]string) {
	for _, s := range p {
		if s.folder == "." && len(s.words) >= len(words) && slices.Equal(s.words[:len(words)], words) {
			arguments = append(arguments, s.words[len(words):])
		}
	}
	return arguments
}

// prefer returns the first of names that CI gives to one of the programs, or else the first of all, or "".
func (p pipeline) prefer(names []string, programs ...string) string {
	for _, name := range names {
		if slices.ContainsFunc(p, func(s step) bool { return s.gives(name, programs) }) {
			return name
		}
	}
	return cmp.Or(names...)
}

func (s step) gives(name string, programs []string) bool {
	return s.folder == "." && slices.Contains(programs, s.words[0]) && slices.Contains(s.words[1:], name)
}

// option returns the value of a flag among arguments, unless only CI knows it.
func option(arguments []string, flags ...string) string {
	for i, argument := range arguments {
		flag, value, joined := strings.Cut(argument, "=")
		if !joined && i+1 < len(arguments) {
			value = arguments[i+1]
		}
		if slices.Contains(flags, flag) && !strings.Contains(value, unknown) {
			return value
		}
	}
	return ""
}
