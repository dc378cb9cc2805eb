package provider

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"okstra/internal/disk"
	"okstra/schemas"
)

var claude = cli{
	name:      "claude",
	program:   "claude",
	install:   "Install it with `npm install -g @anthropic-ai/claude-code`",
	login:     "Run `claude auth login`, or check ANTHROPIC_API_KEY",
	invoke:    invokeClaude,
	newParser: newClaudeParser,
	checks:    func(e examiner) []Check { return []Check{e.loginByCommand("auth", "status")} },
}

// Claude Code takes an at sign for a mention only at the start of a word.
var claudeMention = mention{pattern(`(^|[\s\v\p{Z}\x{feff}。、？！])(@[^\s@]|@@\S)`), `\@`}

func invokeClaude(r Request, prompt string) (Invocation, error) {
	in := Invocation{Stdin: literal(prompt, claudeMention)}
	args := withFlag([]string{"-p", "--output-format", "stream-json", "--verbose", "--no-session-persistence"}, "--model", r.Model)
	settings, carried := readClaudeSettings()
	for name, value := range settings.Env {
		in.Secrets = append(in.Secrets, name+"="+strings.Trim(string(value), `"`))
	}
	if r.Write {
		args = append(args, "--permission-mode", "acceptEdits", "--allowedTools", "Bash")
	} else {
		args = append(args, "--permission-mode", "dontAsk", "--restricted", "--strict-mcp-config", "--tools", "Read,Grep,Glob,Bash")
		if carried != nil {
			path, err := r.scratchFile("settings.json", carried)
			if err != nil {
				return in, err
			}
			args = append(args, "--settings", path)
		}
	}
	var err error
	in.Argv, err = withInlineSchema(args, r.Schema)
	return in, err
}

// claudeSettings is the part of the user's settings that --restricted must not
// take away: their login, their model and what they forbid. It grants no tool.
type claudeSettings struct {
	Env                 map[string]json.RawMessage `json:"env,omitempty"`
	APIKeyHelper        string                     `json:"apiKeyHelper,omitempty"`
	AWSAuthRefresh      string                     `json:"awsAuthRefresh,omitempty"`
	AWSCredentialExport string                     `json:"awsCredentialExport,omitempty"`
	GCPAuthRefresh      string                     `json:"gcpAuthRefresh,omitempty"`
	ForceLoginMethod    string                     `json:"forceLoginMethod,omitempty"`
	ForceLoginOrgUUID   json.RawMessage            `json:"forceLoginOrgUUID,omitempty"`
	Model               string                     `json:"model,omitempty"`
	Permissions         struct {
		Deny []string `json:"deny,omitempty"`
	} `json:"permissions,omitzero"`
}

// readClaudeSettings also returns the settings as a file's content, or nil if there is nothing to carry over.
func readClaudeSettings() (claudeSettings, []byte) {
	dir := cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(os.Getenv("HOME"), ".claude"))
	// Settings that cannot be read are of no use to Claude Code either.
	settings, _ := disk.ReadJSON[claudeSettings](filepath.Join(dir, "settings.json"))
	content, err := json.Marshal(settings)
	if err != nil || string(content) == "{}" {
		return settings, nil
	}
	return settings, content
}

type claudeEvent struct {
	Type    string `json:"type"`
	Subtype string `json:"subtype"`
	Model   string `json:"model"`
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

	IsError    bool            `json:"is_error"`
	APIStatus  int             `json:"api_error_status"`
	Errors     []string        `json:"errors"`
	Result     string          `json:"result"`
	Structured json.RawMessage `json:"structured_output"`
	Usage      claudeUsage     `json:"usage"`
	Cost       float64         `json:"total_cost_usd"`
	Denials    []claudeBlock   `json:"permission_denials"`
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

type claudeParser struct {
	*Stream
	// neverRan tells a tool that was refused from one that failed, by its result.
	neverRan func(content []byte) bool
	// counted is the last message whose usage is in the running total: each of its blocks repeats it.
	counted  string
	apiError string
}

func newClaudeParser(s *Stream) parser {
	return &claudeParser{Stream: s, neverRan: func(content []byte) bool {
		return bytes.HasPrefix(content, []byte(`"<tool_use_error>`))
	}}
}

func (p *claudeParser) event(line []byte) bool {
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
	case "result":
		p.result(e)
	}
	return ok
}

func (p *claudeParser) system(e claudeEvent) {
	switch e.Subtype {
	case "init":
		p.setModel(e.Model)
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
	if usage := e.Usage.usage(); usage.Tokens() > 0 {
		p.usage = usage
	}
	if e.Cost > 0 {
		p.usage.Cost = &e.Cost
	}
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
		p.succeed()
	}
}
