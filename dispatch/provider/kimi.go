package provider

import "strings"

// kimiReadOnly is an agent that has no tool to write with.
const kimiReadOnly = `---
name: okstra-reader
description: Reads the project and changes nothing
tools: [Read, ReadMediaFile, Grep, Glob]
---
You are a careful software engineer. You can read and search files, and you change nothing.
`

var kimi = cli{
	name:      "kimi",
	program:   "kimi",
	install:   "Install it with `npm install -g @moonshot-ai/kimi-code`",
	login:     "Run `kimi login`",
	least:     "2.1.0",
	needs:     &kimiNeeds,
	invoke:    invokeKimi,
	newParser: func(s *Stream) parser { return kimiParser{s} },
}

// Kimi takes its prompt only as an argument, which ps would show and a long brief would overflow.
// Its Read tool takes an absolute path outside the folder that it works in.
func invokeKimi(r Request, prompt string) (Invocation, error) {
	args := withFlag([]string{"--output-format", "stream-json"}, "-m", r.Model)
	if !r.Write {
		agent, err := r.scratchFile("reader.md", []byte(kimiReadOnly))
		if err != nil {
			return Invocation{}, err
		}
		args = append(args, "--agent-file", agent)
	}
	pointer, err := r.pointAt(prompt)
	return Invocation{Argv: append(args, "-p", pointer)}, err
}

type kimiEvent struct {
	Role       string `json:"role"`
	Type       string `json:"type"`
	Content    string `json:"content"`
	ToolCallID string `json:"tool_call_id"`
	ToolCalls  []struct {
		ID       string `json:"id"`
		Function struct {
			Name      string `json:"name"`
			Arguments string `json:"arguments"`
		} `json:"function"`
	} `json:"tool_calls"`
}

type kimiParser struct{ *Stream }

func (p kimiParser) event(line []byte) bool {
	e, ok := decode[kimiEvent](line)
	switch {
	case e.Role == "assistant":
		p.say(e.Content)
		for _, call := range e.ToolCalls {
			input, _ := decode[toolInput]([]byte(call.Function.Arguments))
			p.useTool(call.ID, call.Function.Name, input)
		}
	case e.Role == "tool" && strings.HasPrefix(e.Content, `Tool "`) && strings.HasSuffix(e.Content, `" not found`):
		p.deny(e.ToolCallID)
	case e.Type == "session.resume_hint":
		p.succeed() // there is no result event; a turn that went well ends with this
	}
	return ok
}

func (p kimiParser) exit(code int) {
	if code == 0 {
		p.succeed()
	}
}
