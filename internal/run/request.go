package run

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"okstra/internal/text"
	"okstra/schemas"
)

// A Ref names one run of a task.
type Ref struct {
	Task string `json:"task"`
	Type string `json:"type"`
	Seq  int    `json:"seq"`
}

func (r Ref) String() string { return fmt.Sprintf("%s %s #%d", r.Task, r.Type, r.Seq) }

// A Request asks for a run. What it leaves empty comes from the task, the config or the task type.
type Request struct {
	// Type is empty to take the task's next step.
	Type string `json:"type"`
	// Task is empty to make a key from the brief.
	Task string `json:"task"`
	// Brief is empty to use the task's own.
	Brief string `json:"brief,omitempty"`
	// Directive is the operator's word to this run's workers, and Related holds the tasks whose conclusions they get.
	Directive string   `json:"directive,omitempty"`
	Related   []string `json:"related,omitempty"`
	// Attach holds the paths of screenshots to keep with the task.
	Attach []string `json:"attach,omitempty"`
	// Workers, Writer, Critic and Executor are each provider[@effort][:model].
	Workers  []string      `json:"workers,omitempty"`
	Writer   string        `json:"writer,omitempty"`
	Critic   string        `json:"critic,omitempty"`
	Executor string        `json:"executor,omitempty"`
	Backend  string        `json:"backend,omitempty"`
	Teardown Teardown      `json:"teardown,omitempty"`
	Timeout  time.Duration `json:"timeout,omitempty"`
	// Patience is how long a rate limit is waited out before the operator is asked.
	Patience time.Duration `json:"patience,omitempty"`
	Budget   string        `json:"budget,omitempty"`
	Language string        `json:"language,omitempty"`
	// RunChecks lets okstra run the checks that workers write without showing them first.
	RunChecks bool `json:"runChecks,omitempty"`
	// ByHost marks a run that an agent session started or resumed, whose words are not the operator's.
	ByHost bool `json:"byHost,omitempty"`
	// Queued marks a run that the queue started, and SharedBudget names the tasks whose spending counts against one Budget.
	Queued       bool   `json:"queued,omitempty"`
	SharedBudget string `json:"sharedBudget,omitempty"`
	// Strangers names those whose comments are in the job, and who may not write to the repository. Hidden counts the comments left out of it.
	Strangers []string `json:"strangers,omitempty"`
	Hidden    int      `json:"hiddenComments,omitempty"`
	// Repair is set for a revision that the follower of a pull request has started.
	Repair *Repair `json:"repair,omitempty"`
	// Options holds the values of the task type's own flags, by name. A switch is "true".
	Options map[string]string `json:"options,omitempty"`
	// Auto asks for the task's next steps to follow by themselves. The task keeps that, and the run does not.
	Auto bool `json:"auto,omitempty"`
	// Spent is what the earlier runs of its chain consumed.
	Spent schemas.Usage `json:"-"`
}

// Settings returns the part of r that a resumed run can take on.
func (r Request) Settings() Settings {
	return Settings{
		Backend: r.Backend, Teardown: r.Teardown, Timeout: r.Timeout, Patience: r.Patience, Budget: r.Budget,
		RunChecks: r.RunChecks, ByHost: r.ByHost, Queued: r.Queued, SharedBudget: r.SharedBudget,
	}
}

// Revision returns the request that has what stands against the work of r's task mended, with r's settings.
func (r Request) Revision() Request {
	return r.Settings().Over(Request{Type: "fix", Task: r.Task, Options: map[string]string{"revise": "true"}})
}

// TakesCheckout reports whether r is about the operator's checkout as it is now. By its turn in the queue, that may hold other work.
func (r Request) TakesCheckout() bool {
	return r.Options["uncommitted"] != "" || r.Options["mine"] != "" || r.Type == "ship" && r.Options["target"] == ""
}

// queuedPatience outlasts the five hours of a subscription's limit.
const queuedPatience = 6 * time.Hour

// WaitsOut reports whether a limit that is known to last for d is waited out unasked, because nobody is there to ask.
func (r Request) WaitsOut(d time.Duration) bool {
	return r.Queued && r.Patience == 0 && d > 0 && d <= queuedPatience
}

// CommandLine returns the command that makes the same request.
func (r Request) CommandLine() string {
	words := []string{"okstra", "run"}
	if r.Type != "" {
		words = append(words, r.Type)
	}
	flag := func(name, value string) {
		if value == "true" {
			words = append(words, "--"+name)
		} else if value != "" && value != "0s" {
			words = append(words, "--"+name, text.ShellQuote(value))
		}
	}
	flag("task", r.Task)
	for _, path := range r.Attach {
		words = append(words, "--attach", text.ShellQuote(path))
	}
	if r.Directive != "" {
		words = append(words, "--directive", text.ShellQuote(r.Directive))
	}
	flag("related", strings.Join(r.Related, ","))
	flag("workers", strings.Join(r.Workers, ","))
	flag("executor", r.Executor)
	flag("writer", r.Writer)
	flag("critic", r.Critic)
	flag("backend", r.Backend)
	flag("teardown", string(r.Teardown))
	flag("timeout", r.Timeout.String())
	flag("patience", r.Patience.String())
	flag("budget", r.Budget)
	flag("language", r.Language)
	if r.RunChecks {
		flag("run-checks", "true")
	}
	if r.Auto {
		flag("auto", "true")
	}
	for _, name := range slices.Sorted(maps.Keys(r.Options)) {
		flag(name, r.Options[name])
	}
	if strings.HasPrefix(r.Brief, "-") {
		words = append(words, "--")
	}
	if r.Brief != "" {
		words = append(words, text.ShellQuote(r.Brief))
	}
	return strings.Join(words, " ")
}

// Teardown is what happens to the panes that are left when a run ends.
type Teardown string

// The ways to tear down.
const (
	TeardownAsk   Teardown = "ask"
	TeardownKeep  Teardown = "keep"
	TeardownClean Teardown = "clean"
)

// A Preview is what a request would start.
type Preview struct {
	// Request has its blanks filled in.
	Request Request  `json:"request"`
	Roster  []Worker `json:"roster"`
	// Resumes is the run that would be resumed, and nil if a new one would start.
	Resumes *Ref `json:"resumes,omitempty"`
	// Fewest and Most bound the number of dispatches, repairs and retries aside.
	Fewest  int      `json:"fewestDispatches"`
	Most    int      `json:"mostDispatches"`
	Notices []string `json:"notices"`
	// Prompts has each worker's first, and Least is their sum, priced as input. A resume has neither.
	Prompts []PromptEstimate `json:"prompts,omitempty"`
	Least   *schemas.Usage   `json:"leastUsage,omitempty"`
}

// A PromptEstimate is about how many tokens each part of a worker's first prompt has.
type PromptEstimate struct {
	Worker       string `json:"worker"`
	Duty         string `json:"duty"`
	Instructions int    `json:"instructionTokens"`
	Brief        int    `json:"briefTokens"`
	Earlier      int    `json:"earlierReportTokens"`
	// Diff is 0 where the change is not known before the run.
	Diff int `json:"diffTokens"`
	// Memory is the glossary, decisions, group context, earlier questions and project map.
	Memory int `json:"memoryTokens"`
}

// Tokens is the sum of the parts.
func (e PromptEstimate) Tokens() int { return e.Instructions + e.Brief + e.Earlier + e.Diff + e.Memory }
