package provider

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"okstra/internal/text"
	"okstra/schemas"
)

// codexMaxPrompt is the most characters that Codex takes on stdin.
const codexMaxPrompt = 1 << 20

const codexWriterNote = `# Your network

Unless the operator has opened it, your sandbox has no network, not even loopback: a command that binds a port or
connects to one fails in it. That is no fault of the code, so change no code or test to get round it, and say which
commands you could not run. okstra runs its own checks with a loopback.

`

var codex = cli{
	name:         "codex",
	program:      "codex",
	install:      "Install it with `npm install -g @openai/codex`",
	login:        "Run `codex login`, or check CODEX_API_KEY",
	least:        "0.169.0",
	efforts:      []string{"minimal", "low", "medium", "high", "xhigh", "max", "ultra"},
	loads:        []string{agentsFile},
	takesServers: true,
	history:      &history{in: &codexFolder, under: "sessions", addsUp: true},
	needs:        &codexNeeds,
	invoke:       invokeCodex,
	newParser:    newCodexParser,
	checks:       checkCodex,
}

func invokeCodex(r Request, prompt string) (Invocation, error) {
	args, last := []string{"exec", "--json"}, append(withFlag(nil, "resume", r.continued()), "-")
	if r.Transcripts == "" {
		args = append(args, "--ephemeral")
	}
	anywhere := []string{"--skip-git-repo-check"}
	if r.ByHand { // a daemon would run its commands outside the sandbox
		args, anywhere, last = []string{"resume", "--no-daemon", "-a", "never"}, nil, []string{r.continued()}
	}
	args = append(args, codexEffortFlags(r.Effort)...)
	var off []string
	if !r.Write { // these would run outside its sandbox
		off = []string{"-c", "features.hooks=false", "-c", "features.plugins=false", "-c", "features.apps=false", "-c", "notify=[]"}
	}
	off, err := codexServerFlags(r, off)
	if err != nil {
		return Invocation{}, err
	}
	var set []string
	dirs := r.GitDirs
	if r.confined.home != "" {
		set = []string{"CODEX_HOME=" + filepath.Join(r.confined.home, codexFolder.path)}
	}
	if r.Policy != nil { // with the toolchains' caches
		dirs = slices.DeleteFunc(slices.Clone(r.Policy.Write), func(dir string) bool {
			info, err := os.Stat(dir)
			return err != nil || !info.IsDir()
		})
	}
	switch args = slices.Concat(args, off, anywhere, []string{"-s"}); {
	case !r.confined.nests(): // okstra's sandbox holds in its place
		args = append(args, "danger-full-access")
		if p := r.confined.policy; !r.Write { // as in its own, a reader's commands cannot write what the config opens
			p.Read, p.Write = slices.Concat(p.Read, p.Write), append([]string{r.Scratch}, r.confined.saved...)
		}
	case r.Write:
		if args = append(args, "workspace-write"); r.Continues == nil {
			prompt = codexWriterNote + prompt
		}
		for _, dir := range dirs {
			args = append(args, "--add-dir", dir)
		}
	default:
		args = append(args, "read-only", "--ignore-rules")
	}
	args = withFlag(withFlag(args, "-m", r.Model), "--output-schema", r.Schema)
	for _, image := range r.images {
		args = append(args, "--image="+image.path) // without the equals sign, it would take the closing dash too
	}
	if utf8.RuneCountInString(prompt) > codexMaxPrompt {
		prompt, err = r.pointAt(prompt)
	}
	return Invocation{Argv: append(args, last...), Set: set, Stdin: prompt}, err
}

func checkCodex(e examiner) []Check {
	// `codex login status` says "not logged in" even when this key works.
	login := Check{Name: checkLogin, OK: true, Detail: "CODEX_API_KEY is set"}
	if os.Getenv("CODEX_API_KEY") == "" {
		login = e.loginByCommand("login", "status")
	}
	return []Check{login, e.byCommand(checkSandbox, "commands run in it", sandboxRemedy, "sandbox", "--", "true")}
}

type codexEvent struct {
	Type    string    `json:"type"`
	Message string    `json:"message"`
	Thread  string    `json:"thread_id"`
	Item    codexItem `json:"item"`
	Error   struct {
		Message string `json:"message"`
	} `json:"error"`
	Usage struct {
		Input  int `json:"input_tokens"`
		Cached int `json:"cached_input_tokens"`
		Output int `json:"output_tokens"`
	} `json:"usage"`
}

type codexItem struct {
	ID        string          `json:"id"`
	Type      string          `json:"type"`
	Status    string          `json:"status"`
	Text      string          `json:"text"`
	Message   string          `json:"message"`
	Command   string          `json:"command"`
	Output    string          `json:"aggregated_output"`
	Query     string          `json:"query"`
	Server    string          `json:"server"`
	Tool      string          `json:"tool"`
	Arguments json.RawMessage `json:"arguments"`
	Changes   []toolInput     `json:"changes"`
}

type codexParser struct {
	*Stream
	// started holds the items that are shown and not yet complete.
	started      map[string]bool
	sandboxWorks bool
}

// Its stream names no model, so the one that its config sets is the best that is known.
func newCodexParser(s *Stream) parser {
	if s.request.Model == "" {
		s.setModel(codexModel())
	}
	return &codexParser{Stream: s}
}

func (p *codexParser) event(line []byte) bool {
	e, ok := decode[codexEvent](line)
	switch e.Type {
	case "thread.started":
		p.conversationID = e.Thread
	case "item.started":
		p.start(e.Item)
	case "item.completed":
		p.start(e.Item)
		p.complete(e.Item)
	case "error":
		p.retry(classify(e.Message), e.Message, 0)
	case "turn.failed":
		p.fail(classify(e.Error.Message), e.Error.Message)
	case "turn.completed":
		p.usage, p.totalled = usageWithCache(e.Usage.Input, e.Usage.Cached, e.Usage.Output), true
		p.succeed()
	}
	return ok
}

func (p *codexParser) start(item codexItem) {
	if p.started[item.ID] {
		return
	}
	if p.started == nil {
		p.started = map[string]bool{}
	}
	p.started[item.ID] = true
	switch item.Type {
	case "command_execution":
		p.useTool(item.ID, "run", toolInput{Command: unwrapShell(item.Command)})
	case "file_change":
		for _, change := range item.Changes {
			p.useTool(item.ID, "edit", change)
		}
	case "web_search":
		p.useTool(item.ID, "web", toolInput{Query: item.Query})
	case "mcp_tool_call":
		p.useTool(item.ID, "tool", toolInput{Query: item.Server + " " + item.Tool + " " + string(item.Arguments)})
	}
}

func (p *codexParser) complete(item codexItem) {
	delete(p.started, item.ID)
	switch {
	case item.Status == "declined":
		p.deny(item.ID)
	case item.Type == "agent_message":
		p.say(item.Text)
	case item.Type == "reasoning":
		p.progress()
		p.act("think", item.Text)
	case item.Type == "error":
		p.act("note", item.Message)
	case item.Type == "command_execution" && !p.sandboxWorks:
		// With a broken sandbox every command fails, from the first on, and the turn still ends well.
		if p.sandboxWorks = !sandboxFailed(item); !p.sandboxWorks {
			p.deny(item.ID)
			p.doom(schemas.FailureSandbox, item.Output)
		}
	}
}

func sandboxFailed(item codexItem) bool {
	program, _, _ := strings.Cut(item.Output, ": ")
	return item.Status == "failed" && (program == "bwrap" || program == "sandbox-exec") && !strings.Contains(item.Command, program)
}

var shellWrapper = text.Pattern(`^\S*sh -l?c `)

// unwrapShell turns `/bin/bash -lc 'git log'` into `git log`. It leaves any other form alone.
func unwrapShell(command string) string {
	wrapper := shellWrapper().FindString(command)
	if wrapper == "" {
		return command
	}
	var script strings.Builder
	var quote byte
	for i := len(wrapper); i < len(command); i++ {
		switch c := command[i]; {
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && (c == '\'' || c == '"'):
			quote = c
		case quote == 0 && c == ' ':
			return command
		case c == '\\' && i+1 < len(command) && (quote == 0 || (quote == '"' && strings.IndexByte("\"\\$`", command[i+1]) >= 0)):
			i++
			script.WriteByte(command[i])
		default:
			script.WriteByte(c)
		}
	}
	return script.String()
}

// usageWithCache is for CLIs whose count of input tokens includes the cached ones.
func usageWithCache(input, cached, output int) schemas.Usage {
	return schemas.Usage{Input: max(0, input-cached), Cached: cached, Output: output}
}
