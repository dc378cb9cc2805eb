package provider

import (
	"bytes"
	"encoding/json"
	"net/url"
	"strings"

	"okstra/internal/text"
)

var grok = cli{
	name:      "grok",
	program:   "grok",
	install:   "Install it with `npm install -g @xai-official/grok`",
	login:     "Run `grok login`, or check XAI_API_KEY",
	least:     "1.0.41",
	efforts:   []string{"minimal", "low", "medium", "high", "xhigh"},
	env:       []string{"GROK_CLAUDE_MCPS_ENABLED=false", "GROK_CURSOR_MCPS_ENABLED=false"}, // it would start those programs' MCP servers
	history:   &history{in: &grokFolder, under: "sessions", shelf: grokShelf},
	needs:     &grokNeeds,
	invoke:    invokeGrok,
	newParser: newGrokParser,
}

// Grok attaches a file even with --verbatim, and even after a backslash. So the backslash goes into the name.
var grokMention = mention{text.Pattern(`(@)([^\s@])`), `@\`}

func invokeGrok(r Request, prompt string) (Invocation, error) {
	prompt = literal(prompt, grokMention)
	source := "/dev/stdin"
	if len(r.images) > 0 {
		var err error
		if source, err = r.grokBlocks(prompt); err != nil {
			return Invocation{}, err
		}
	}
	args := []string{"--no-auto-update"}
	if !r.ByHand {
		args = append(args, "--include-partial-messages", "--output-format", "streaming-messages-json", "--verbatim", "--prompt-file", source)
	}
	args = withFlag(args, "--resume", r.continued())
	offServers := []string{"--disallowed-tools", "search_tool,use_tool"} // the two tools that reach MCP servers, which --tools leaves
	if r.Write {
		args = append(args, "--always-approve")
	} else {
		args = append(append(args, "--tools", "read_file,grep,list_dir"), offServers...)
	}
	args, err := withInlineSchema(withFlag(withFlag(args, "-m", r.Model), "--reasoning-effort", r.Effort), r.Schema)
	if r.Write {
		args = append(args, offServers...)
	}
	return Invocation{Argv: args, Stdin: prompt}, err
}

// grokShelf names the folder of the sessions in dir. Grok runs a session's commands in the directory that this name spells,
// wherever it is started, and whatever --cwd and --fork-session say.
func grokShelf(dir string) string { return strings.ReplaceAll(url.QueryEscape(dir), "+", "%20") }

// grokBlocks saves a prompt with its images. Grok reads a file whose name ends in .json as ACP's content blocks.
func (r Request) grokBlocks(prompt string) (string, error) {
	content, err := json.Marshal(contentBlocks(prompt, r.images))
	if err != nil {
		return "", err
	}
	return r.scratchFile("prompt.json", content)
}

// Grok's stream has Claude Code's shapes, and its own words for a tool that was refused or not offered.
var grokRefusal = text.Pattern("(?i)User cancelled the execution|tool\\b.{0,80}\\bnot (found|available)|unknown tool")

func newGrokParser(s *Stream) parser {
	return &claudeParser{Stream: s, neverRan: func(content []byte) bool {
		hasExitCode := bytes.Contains(content, []byte("exit_code"))
		return !hasExitCode && grokRefusal().Match(content)
	}}
}
