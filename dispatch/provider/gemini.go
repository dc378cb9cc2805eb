package provider

import (
	"cmp"
	"strings"

	"okstra/internal/text"
	"okstra/schemas"
)

// geminiReadOnly is what holds a worker to reading: the model can talk its way out of any approval mode.
const geminiReadOnly = `[[rule]]
toolName = "*"
decision = "deny"
priority = 998

[[rule]]
toolName = ["read_file", "list_directory", "glob", "grep_search"]
decision = "allow"
priority = 999
`

const (
	geminiExitNoLogin = 41
	// geminiNearlyFull is half of the models' context, in tokens.
	geminiNearlyFull = 1 << 19
)

var gemini = cli{
	name:         "gemini",
	program:      "gemini",
	install:      "Install it with `npm install -g @google/gemini-cli`",
	login:        "Run `gemini` once to log in, or check GEMINI_API_KEY",
	least:        "0.61.0",
	env:          []string{"GEMINI_CLI_NO_RELAUNCH=true"}, // one process, which starts sooner and heeds SIGTERM
	takesServers: true,
	needs:        &geminiNeeds,
	invoke:       invokeGemini,
	newParser:    func(s *Stream) parser { return &geminiParser{Stream: s} },
	checks:       func(e examiner) []Check { return []Check{e.loginByCommand("--list-sessions")} },
}

// Gemini CLI takes any at sign for a mention.
var geminiMention = mention{text.Pattern(`()(@)`), `\@`}

// geminiPathSign is what would end a path in a mention.
var geminiPathSign = text.Pattern(`[\s,;!?()\[\]{}"'\\]`)

func invokeGemini(r Request, prompt string) (Invocation, error) {
	args := withFlag([]string{"--output-format", "stream-json", "--skip-trust"}, "-m", r.Model)
	if r.Write {
		args = append(args, "--approval-mode", "yolo")
	} else {
		policy, err := r.scratchFile("read-only.toml", []byte(geminiReadOnly+geminiServerRules(r)))
		if err != nil {
			return Invocation{}, err
		}
		args = append(args, "--approval-mode", "default", "--policy", policy)
	}
	var set []string
	if args = append(args, geminiServerFlags(r)...); len(r.Servers) > 0 {
		home, err := geminiHome(r)
		if err != nil {
			return Invocation{}, err
		}
		set = []string{"GEMINI_CLI_HOME=" + home}
	}
	if r.confined.policy != nil { // its own is a container, which it could not start
		set = append(set, "GEMINI_SANDBOX=false")
	}
	prompt = literal(prompt, geminiMention)
	if len(r.images) > 0 {
		args = append(args, "--include-directories", r.imageDir())
	}
	for _, image := range r.images {
		prompt += "\n@" + geminiPathSign().ReplaceAllString(image.path, `\$0`)
	}
	return Invocation{
		Argv:      args,
		Set:       set,
		Stdin:     prompt,
		StdoutTTY: true,                                   // it exits without waiting for a pipe to take the end of its output
		Unset:     []string{"GEMINI_CLI_TRUST_WORKSPACE"}, // it would run the project's hooks and MCP servers
	}, nil
}

type geminiEvent struct {
	Type       string    `json:"type"`
	Model      string    `json:"model"`
	Role       string    `json:"role"`
	Content    string    `json:"content"`
	Message    string    `json:"message"`
	Status     string    `json:"status"`
	ToolID     string    `json:"tool_id"`
	ToolName   string    `json:"tool_name"`
	Parameters toolInput `json:"parameters"`
	Error      struct {
		Type    string `json:"type"`
		Message string `json:"message"`
	} `json:"error"`
	Stats struct {
		geminiTokens
		Models map[string]geminiTokens `json:"models"`
	} `json:"stats"`
}

type geminiTokens struct {
	Input  int `json:"input_tokens"`
	Cached int `json:"cached"`
	Output int `json:"output_tokens"`
	Total  int `json:"total_tokens"`
}

// usage counts thinking as output, as the bill does. It shows only in the total.
func (t geminiTokens) usage() schemas.Usage {
	return usageWithCache(t.Input, t.Cached, max(t.Output, t.Total-t.Input))
}

type geminiParser struct {
	*Stream
	lastError string
}

func (p *geminiParser) event(line []byte) bool {
	e, ok := decode[geminiEvent](line)
	switch e.Type {
	case "init":
		p.setModel(e.Model)
	case "message":
		if e.Role == "assistant" {
			p.sayPart(e.Content)
		}
	case "tool_use":
		p.newMessage()
		p.useTool(e.ToolID, e.ToolName, e.Parameters)
	case "tool_result":
		if e.Error.Type == "tool_not_registered" || e.Error.Type == "policy_violation" {
			p.deny(e.ToolID)
		}
	case "error":
		p.lastError = e.Message
		p.speech.end()
		p.act("note", e.Message)
	case "result":
		p.result(e)
	}
	return ok
}

func (p *geminiParser) result(e geminiEvent) {
	p.speech.end()
	p.usage = e.Stats.usage()
	if strings.HasPrefix(p.status.Model, "auto") {
		most := 0
		for model, tokens := range e.Stats.Models {
			if n := tokens.Input + tokens.Output; n > most {
				most, p.status.Model = n, model
			}
		}
	}
	// It does not send what would overflow the context, and calls that a success. Only the model's silence tells.
	silent := len(p.speech.words) == 0 && p.lastError == ""
	switch message := cmp.Or(e.Error.Message, p.lastError); {
	case e.Status != "success":
		p.fail(classify(message), message)
	case silent && (e.Stats.Input == 0 || e.Stats.Input >= geminiNearlyFull):
		p.fail(schemas.FailureCrash, contextFull)
	default:
		p.succeed()
	}
}

// Retries show on stderr only.
var geminiRetry = text.Pattern(`^Attempt \d+ failed`)

func (p *geminiParser) stderr(line string) bool {
	if geminiRetry().MatchString(line) {
		summary, _, _ := strings.Cut(line, ". ")
		p.retry(classify(line), summary, 0)
	}
	return !strings.HasPrefix(line, "Warning: ") && !strings.HasPrefix(line, "[STARTUP]") && !strings.HasPrefix(line, "Ripgrep is not")
}

// After an API error, the exit code is the low byte of the HTTP status.
func (p *geminiParser) exit(code int) {
	if p.succeeded {
		return
	}
	switch code {
	case geminiExitNoLogin, statusUnauthorized % 256:
		p.failure = schemas.FailureLogin
	case statusTooManyRequests % 256, statusUnavailable % 256:
		p.failure = schemas.FailureRateLimit
	default:
		return
	}
	p.detail = cmp.Or(p.detail, exitDetail(code, strings.Join(p.complaints, "\n")))
}
