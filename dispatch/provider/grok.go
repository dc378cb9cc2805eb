package provider

import "bytes"

var grok = cli{
	name:      "grok",
	program:   "grok",
	install:   "Install it with `npm install -g @xai-official/grok`",
	login:     "Run `grok login`, or check XAI_API_KEY",
	invoke:    invokeGrok,
	newParser: newGrokParser,
}

// Grok attaches a file even with --verbatim, and even after a backslash. So the backslash goes into the name.
var grokMention = mention{pattern(`(@)([^\s@])`), `@\`}

func invokeGrok(r Request, prompt string) (Invocation, error) {
	args := []string{"--no-auto-update", "--output-format", "streaming-messages-json", "--verbatim", "--prompt-file", "/dev/stdin"}
	if r.Write {
		args = append(args, "--always-approve")
	} else {
		// --tools alone leaves the two tools that reach MCP servers.
		args = append(args, "--tools", "read_file,grep,list_dir", "--disallowed-tools", "search_tool,use_tool")
	}
	args, err := withInlineSchema(withFlag(args, "-m", r.Model), r.Schema)
	return Invocation{Argv: args, Stdin: literal(prompt, grokMention)}, err
}

// Grok's stream has Claude Code's shapes, and its own words for a tool that was refused or not offered.
var grokRefusal = pattern("(?i)User cancelled the execution|tool\\b.{0,80}\\bnot (found|available)|unknown tool")

func newGrokParser(s *Stream) parser {
	return &claudeParser{Stream: s, neverRan: func(content []byte) bool {
		hasExitCode := bytes.Contains(content, []byte("exit_code"))
		return !hasExitCode && grokRefusal().Match(content)
	}}
}
