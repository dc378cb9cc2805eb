package provider

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"

	"okstra/internal/text"
	"okstra/schemas"
)

var claude = cli{
	name:         "claude",
	program:      "claude",
	install:      "Install it with `npm install -g @anthropic-ai/claude-code`",
	login:        "Run `claude auth login`, or check ANTHROPIC_API_KEY",
	least:        "2.1.328",
	efforts:      []string{"low", "medium", "high", "xhigh", "max"},
	loads:        []string{claudeFile, claudeFolderFile},
	takesServers: true,
	history:      &history{in: &claudeFolder, under: "projects", addsUp: true},
	needs:        &claudeNeeds,
	invoke:       invokeClaude,
	newParser:    newClaudeClient,
	checks:       func(e examiner) []Check { return []Check{e.loginByCommand("auth", "status")} },
}

// Claude Code takes an at sign for a mention only at the start of a word.
var claudeMention = mention{text.Pattern(`(^|[\s\v\p{Z}\x{feff}。、？！])(@[^\s@]|@@\S)`), `\@`}

func invokeClaude(r Request, prompt string) (Invocation, error) {
	in := Invocation{Stdin: literal(prompt, claudeMention)}
	var args []string
	if !r.ByHand { // without the partial messages, a long thought would look like a stall
		args = []string{"-p", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose", "--include-partial-messages"}
	}
	if args = withFlag(args, "--resume", r.continued()); r.Transcripts == "" {
		args = append(args, "--no-session-persistence")
	}
	args = withFlag(withFlag(args, "--effort", r.Effort), "--model", r.Model)
	settings, err := carriedClaudeSettings(r)
	if err != nil {
		return in, err
	}
	for name, value := range settings.Env {
		in.Secrets = append(in.Secrets, name+"="+strings.Trim(string(value), `"`))
	}
	if r.Write {
		args = append(args, "--permission-mode", "acceptEdits", "--allowedTools", "Bash")
		settings = claudeSettings{Permissions: claudePermissions{Deny: settings.Permissions.Deny}} // it loads the rest itself
	} else {
		args = append(args, "--permission-mode", "dontAsk", "--restricted", "--strict-mcp-config", "--tools", "Read,Grep,Glob,Bash")
		// Under --restricted, only an added folder's CLAUDE.md, imports and rules are loaded.
		args = withFlag(args, "--add-dir", r.Dir)
		in.Set = []string{"CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD=1"}
	}
	told := struct {
		claudeSettings
		Sandbox json.RawMessage `json:"sandbox,omitempty"`
	}{claudeSettings: settings}
	if r.Write && !r.confined.nests() { // okstra's sandbox holds in place of one that the settings may ask for
		told.Sandbox = json.RawMessage(`{"enabled":false}`)
	}
	if r.confined.home != "" {
		in.Set = append(in.Set, "CLAUDE_CODE_TMPDIR="+r.Scratch) // its own temporary folder is shared with the operator's sessions
		if dir := os.Getenv(claudeFolder.variable); dir != "" && runtime.GOOS == "darwin" {
			in.Set = append(in.Set, "CLAUDE_SECURESTORAGE_CONFIG_DIR="+dir) // its entry in the keychain is named after that
		}
	}
	if carried, _ := json.Marshal(told); string(carried) != "{}" { // all of it came from JSON
		path, err := r.scratchFile("settings.json", carried)
		if err != nil {
			return in, err
		}
		args = append(args, "--settings", path)
	}
	if args, err = withInlineSchema(args, r.Schema); err != nil {
		return in, err
	}
	if r.Write {
		args = append(args, "--strict-mcp-config")
	}
	servers, err := claudeServerFlags(r)
	in.Argv = slices.Concat(args, servers)
	return in, err
}

type claudeEvent struct {
	Type    string `json:"type"`
	Subtype string `json:"subtype"`
	Model   string `json:"model"`
	Session string `json:"session_id"`
	Parent  string `json:"parent_tool_use_id"`
	Message struct {
		ID      string        `json:"id"`
		Content []claudeBlock `json:"content"`
		Usage   claudeUsage   `json:"usage"`
	} `json:"message"`
	ToolUseID string `json:"tool_use_id"`

	Error       string  `json:"error"`
	ErrorStatus int     `json:"error_status"`
	RetryDelay  float64 `json:"retry_delay_ms"`
	Limit       struct {
		Status   string `json:"status"`
		ResetsAt int64  `json:"resetsAt"`
	} `json:"rate_limit_info"`

	IsError    bool                        `json:"is_error"`
	APIStatus  int                         `json:"api_error_status"`
	Errors     []string                    `json:"errors"`
	Result     string                      `json:"result"`
	Structured json.RawMessage             `json:"structured_output"`
	Usage      claudeUsage                 `json:"usage"`
	Models     map[string]claudeModelUsage `json:"modelUsage"`
	Cost       float64                     `json:"total_cost_usd"`
	Denials    []claudeBlock               `json:"permission_denials"`
}

type claudeBlock struct {
	Type      string          `json:"type"`
	Text      string          `json:"text"`
	ID        string          `json:"id"`
	Name      string          `json:"name"`
	Input     toolInput       `json:"input"`
	ToolUseID string          `json:"tool_use_id"`
	IsError   bool            `json:"is_error"`
	Content   json.RawMessage `json:"content"`
}

type claudeUsage struct {
	Input      int `json:"input_tokens"`
	CacheWrite int `json:"cache_creation_input_tokens"`
	CacheRead  int `json:"cache_read_input_tokens"`
	Output     int `json:"output_tokens"`
}

func (u claudeUsage) usage() schemas.Usage {
	return schemas.Usage{Input: u.Input + u.CacheWrite, Cached: u.CacheRead, Output: u.Output}
}

// A claudeModelUsage is of the whole session so far, with its sub-agents. A result's usage is of one turn.
type claudeModelUsage struct {
	Input      int `json:"inputTokens"`
	CacheWrite int `json:"cacheCreationInputTokens"`
	CacheRead  int `json:"cacheReadInputTokens"`
	Output     int `json:"outputTokens"`
}

type claudeParser struct {
	*Stream
	// neverRan tells a tool that was refused from one that failed, by its result.
	neverRan func(content []byte) bool
	// counted is the last message whose usage is in the running total: each of its blocks repeats it.
	counted  string
	apiError string
	// turns sums the results so far: a background task that ends starts another turn, with a result of its own.
	turns schemas.Usage
	// answered is the last turn's speech that held an answer.
	answered *speech
}

func newClaudeParser(s *Stream) *claudeParser {
	return &claudeParser{Stream: s, neverRan: func(content []byte) bool {
		return bytes.HasPrefix(content, []byte(`"<tool_use_error>`))
	}}
}

func (p *claudeParser) event(line []byte) bool {
	if bytes.HasPrefix(line, []byte(`{"type":"stream_event"`)) {
		return true // only a sign of life: the whole message follows
	}
	e, ok := decode[claudeEvent](line)
	switch e.Type {
	case "system":
		p.system(e)
	case "assistant":
		p.assistant(e)
	case "user":
		for _, block := range e.Message.Content {
			if block.IsError && p.neverRan(block.Content) {
				p.deny(block.ToolUseID)
			}
		}
	case "rate_limit_event":
		if p.resetsAt = (time.Time{}); e.Limit.Status == "rejected" && e.Limit.ResetsAt > 0 && e.Limit.ResetsAt <= math.MaxUint32 {
			p.resetsAt = time.Unix(e.Limit.ResetsAt, 0)
		}
	case "result":
		p.result(e)
	}
	return ok
}

func (p *claudeParser) system(e claudeEvent) {
	switch e.Subtype {
	case "init":
		p.setModel(e.Model)
		p.conversationID = e.Session
	case "permission_denied":
		p.deny(e.ToolUseID)
	case "api_retry":
		detail := e.Error
		if e.ErrorStatus != 0 {
			detail = fmt.Sprintf("%s, status %d", e.Error, e.ErrorStatus)
		}
		p.retry(classifyStatus(e.ErrorStatus, e.Error), detail, time.Duration(e.RetryDelay*float64(time.Millisecond)))
	}
}

func (p *claudeParser) assistant(e claudeEvent) {
	if p.apiError = e.Error; e.Error != "" {
		return // the CLI speaks here, not the model, and the result repeats it
	}
	p.progress()
	if e.Message.ID != p.counted {
		p.counted, p.usage = e.Message.ID, p.usage.Add(e.Message.Usage.usage())
	}
	for _, block := range e.Message.Content {
		switch {
		case block.Type == "text" && e.Parent == "":
			p.say(block.Text)
		case block.Type == "tool_use" && block.Name != "StructuredOutput":
			p.useTool(block.ID, block.Name, block.Input)
		}
	}
}

func (p *claudeParser) result(e claudeEvent) {
	p.count(e)
	for _, denial := range e.Denials {
		p.deny(denial.ToolUseID)
	}
	errs := strings.Join(e.Errors, "\n")
	switch {
	case e.Subtype == "error_max_structured_output_retries":
		p.fail(schemas.FailureInvalid, "its answer does not fit the schema: "+errs)
	case e.IsError:
		p.fail(classifyStatus(e.APIStatus, p.apiError+"\n"+errs), cmp.Or(errs, e.Result, e.Subtype))
	default:
		if !p.sayStructured(e.Structured) {
			p.sayFinal(e.Result)
		}
		if p.speech.finder.found > 0 {
			p.answered = p.speech
		}
		p.succeed()
	}
}

func (p *claudeParser) count(e claudeEvent) {
	var session schemas.Usage
	for _, model := range e.Models {
		session = session.Add(claudeUsage(model).usage())
	}
	if p.turns = p.turns.Add(e.Usage.usage()); p.turns.Tokens() > session.Tokens() {
		session = p.turns
	}
	if session.Tokens() > 0 {
		p.usage, p.totalled = schemas.Usage{Input: session.Input, Cached: session.Cached, Output: session.Output}, true
	}
	if e.Cost > 0 {
		p.usage.Cost = &e.Cost
	}
}

// exit keeps an answer that a later turn only remarked on.
func (p *claudeParser) exit(int) {
	if p.speech.finder.found == 0 && p.answered != nil {
		p.speech = p.answered
	}
}
