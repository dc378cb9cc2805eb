package config

import (
	"math"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"okstra/internal/text/textfile"

	"gopkg.in/yaml.v3"
)

func parse(source, name string) (Config, error) {
	root, err := textfile.YAML(source, name)
	if err != nil || root == nil {
		return Config{}, err
	}
	var c Config
	if err := (value{file: name, node: root}).fields(c.keys()); err != nil {
		return Config{}, err
	}
	return c, nil
}

func (c *Config) keys() keys {
	return keys{
		"workers":           into(&c.Workers, workers),
		"writer":            into(&c.Writer, worker),
		"critic":            into(&c.Critic, worker),
		"executor":          into(&c.Executor, worker),
		"mcp":               into(&c.MCP, named(mcpServer)),
		"backend":           into(&c.Backend, oneOf("auto", "tmux-pane", "cmux-pane", "pty")),
		"teardown":          into(&c.Teardown, oneOf("ask", "keep", "clean")),
		"branch":            into(&c.Branch, branchPattern),
		"language":          into(&c.Language, value.word),
		"budget":            into(&c.Budget, value.word),
		"timeout":           into(&c.Timeout, duration),
		"stall":             into(&c.Stall, duration),
		"providers":         into(&c.Providers, named(provider)),
		"qa":                into(&c.QA, checks),
		"run-checks":        into(&c.RunChecks, setBoolean),
		"mutation":          into(&c.Mutation, mutation),
		"mutation-time":     into(&c.MutationTime, duration),
		"parallel-commands": into(&c.ParallelCommands, numberOf("commands")),
		"parallel":          into(&c.Parallel, numberOf("runs")),
		"notify":            into(&c.Notify, notify),
		"worktree":          func(v value) error { return v.fields(c.Worktree.keys()) },
		"sandbox":           func(v value) error { return v.fields(c.Sandbox.keys()) },
		"services":          into(&c.Services, services),
		"panes":             func(v value) error { return v.fields(c.Panes.keys()) },
		"architecture":      func(v value) error { return v.fields(c.Architecture.keys()) },
		"plan-verification": into(&c.PlanVerification, setBoolean),
		"vote":              func(v value) error { return v.fields(c.Vote.keys()) },
		"projects":          into(&c.Projects, named(checkout)),
		"prices":            into(&c.Prices, named(price)),
	}
}

func (p *Provider) keys() keys {
	return keys{
		"command": into(&p.Command, command), "acp": into(&p.ACP, command), "tty": into(&p.TTY, boolean),
		"model": into(&p.Model, model), "effort": into(&p.Effort, effort), "read-only": into(&p.ReadOnly, boolean),
		"sandbox": into(&p.Sandbox, setBoolean),
	}
}

func (w *Worktree) keys() keys {
	return keys{"copy": into(&w.Copy, projectPaths), "setup": into(&w.Setup, value.script)}
}

func (p *Panes) keys() keys {
	return keys{"layout": into(&p.Layout, oneOf("auto", "split", "window"))}
}

func (p *Price) keys() keys {
	return keys{"input": into(&p.Input, dollars), "cached": into(&p.Cached, dollars), "output": into(&p.Output, dollars)}
}

func branchPattern(v value) (string, error) {
	if v.node.Kind == yaml.MappingNode {
		return "", v.errorf(`a pattern that starts with { needs quotes, as in "{group}/{id}"`)
	}
	pattern, err := v.word()
	if rest := strings.NewReplacer("{group}", "", "{id}", "", "{issue}", "").Replace(pattern); err == nil && strings.ContainsAny(rest, "{} ") {
		err = v.errorf("%q is no branch pattern; write one like fix/{issue}-{id}, with {group}, {id} and {issue}", pattern)
	}
	return pattern, err
}

// A provider's name becomes a worker's id, which names files and stands in PROGRESS lines.
var providerName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[a-z0-9][a-z0-9_.-]{0,39}$`) })

const nameRule = "use up to 40 letters, digits, - and _, starting with a letter or digit"

func provider(name string, v value) (p Provider, err error) {
	switch {
	case !providerName().MatchString(name):
		return p, v.errorf("%q cannot be a provider's name; %s", name, nameRule)
	case name == "report-writer":
		return p, v.errorf("that name is the report writer's id; choose another")
	}
	switch err = v.fields(p.keys()); {
	case err == nil && p.Command != nil && p.ACP != nil:
		err = v.errorf("has both command and acp; keep the one whose protocol the program speaks")
	case err == nil && p.TTY && p.ACP != nil:
		err = v.errorf("tty goes with command, not with acp; remove it")
	}
	return p, err
}

func workers(v value) ([]string, error) { return listOf(v, worker) }

// worker reads provider[@effort][:model].
func worker(v value) (string, error) {
	word, err := v.word()
	if err != nil || word == "" {
		return "", err
	}
	w := ParseWorker(word)
	if w.Provider = strings.ToLower(strings.TrimSpace(w.Provider)); !providerName().MatchString(w.Provider) {
		return "", v.errorf("%q is not a provider; write `claude` or `claude:opus`, with commas between several", word)
	}
	if w.Effort != "" {
		w.Effort, err = effort(v.holding(w.Effort))
	}
	if err == nil && strings.Contains(word, ":") {
		w.Model, err = model(v.holding(w.Model))
	}
	return w.String(), err
}

// effort reads any provider's word for one. Which of them a provider takes is for it to say.
func effort(v value) (string, error) {
	word, err := v.word()
	if word = strings.ToLower(word); err == nil && !IsEffort(word) {
		err = v.errorf("%q is not a reasoning effort; name one, as in `high`", word)
	}
	return word, err
}

// model refuses what a CLI would take for a flag, since a model needs no trust.
func model(v value) (string, error) {
	word, err := v.word()
	if err == nil && (word == "" || word[0] == '-') {
		err = v.errorf("%q is not a model; name one, as in `opus`", word)
	}
	return word, err
}

func command(v value) ([]string, error) {
	var words []string
	if v.node.Kind == yaml.ScalarNode {
		if strings.ContainsAny(v.node.Value, "\"'\\$|&;<>`") {
			return nil, v.errorf("no shell reads this; write a list, as in [sh, -c, \"your command\"]")
		}
		words = strings.Fields(v.node.Value)
	}
	if v.node.Kind == yaml.SequenceNode {
		for _, item := range v.node.Content {
			if item = resolve(item); item.Kind != yaml.ScalarNode {
				return nil, v.at(item).errorf("an argument must be text; put it in quotes")
			}
			words = append(words, item.Value)
		}
	}
	if len(words) == 0 || words[0] == "" {
		return nil, v.errorf("names no program; write a list, as in [/path/to/agent, --flag]")
	}
	return words, nil
}

func checks(v value) ([]Check, error) {
	var all []Check
	err := v.entries(func(name string, entry value) error {
		script, err := entry.script()
		if err == nil && script == "" {
			err = entry.errorf("has no command; give one, or remove the line")
		}
		all = append(all, Check{Name: name, Command: script})
		return err
	})
	return all, err
}

func projectPaths(v value) ([]string, error) {
	return listOf(v, func(item value) (string, error) {
		word, err := item.word()
		if err != nil {
			return "", err
		}
		clean := path.Clean(word)
		parts := strings.Split(strings.ToLower(clean), "/")
		if !filepath.IsLocal(clean) || clean == "." || parts[0] == "~" || parts[0] == ".okstra" || slices.Contains(parts, ".git") {
			return "", item.errorf("%q is not among the project's own files; give a path from its root, as in `.env`", word)
		}
		if _, err := path.Match(clean, ""); err != nil {
			return "", item.errorf("%q is not a valid pattern; put a \\ before a literal [", word)
		}
		return clean, nil
	})
}

func price(_ string, v value) (Price, error) {
	const unset = -1
	p := Price{unset, unset, unset}
	if err := v.fields(p.keys()); err != nil {
		return p, err
	}
	if p.Input == unset || p.Output == unset {
		return p, v.errorf("needs both input and output, as in {input: 3, output: 15}")
	}
	if p.Cached == unset {
		p.Cached = p.Input // too high is safer for a budget than free
	}
	return p, nil
}

func dollars(v value) (float64, error) {
	n, err := strconv.ParseFloat(strings.TrimPrefix(strings.TrimSpace(v.node.Value), "$"), 64)
	if err != nil || n < 0 || math.IsNaN(n) || math.IsInf(n, 0) {
		return 0, v.errorf("%q is not a price; give dollars per million tokens, as in 1.25", v.node.Value)
	}
	return n, nil
}

func duration(v value) (time.Duration, error) {
	d, err := time.ParseDuration(strings.ToLower(strings.Join(strings.Fields(unquote(v.node.Value)), "")))
	if err != nil || d <= 0 {
		return 0, v.errorf("%q is not a length of time; give a number and its unit, as in 90s, 30m or 1h", v.node.Value)
	}
	return d, nil
}

// setBoolean tells false from left out, so that a project can switch off what the operator's config switches on.
func setBoolean(v value) (*bool, error) {
	on, err := boolean(v)
	return &on, err
}

func boolean(v value) (bool, error) {
	word, err := oneOf("true", "false", "yes", "no", "on", "off")(v)
	return word == "true" || word == "yes" || word == "on", err
}
