package provider

import (
	"cmp"
	"encoding/json"
)

// Antigravity is written from published reports: the real program has not been run.
var antigravity = cli{
	name:      "antigravity",
	program:   "agy",
	install:   "Install the Antigravity CLI, version 1.1.8 or later",
	login:     "Run `agy` once to log in",
	least:     "1.1.8",
	needs:     &antigravityNeeds,
	invoke:    invokeAntigravity,
	newParser: func(s *Stream) parser { return &antigravityParser{Stream: s, shownStep: -1} },
	checks: func(examiner) []Check {
		return []Check{uncheckedLogin, {
			Name: checkSandbox, OK: true,
			Detail: "no read-only mode is known to hold; only okstra's audit guards the tree",
		}}
	},
}

func invokeAntigravity(r Request, prompt string) (Invocation, error) {
	// Its own timeout is five minutes. The launcher's is the one that counts.
	args := []string{"--input-format", "stream-json", "--output-format", "stream-json", "--print-timeout", "24h", "--dangerously-skip-permissions"}
	if !r.Write {
		args = append(args, "--sandbox")
	}
	content, err := json.Marshal(prompt)
	return Invocation{
		Argv:  withFlag(args, "--model", r.Model),
		Stdin: `{"event":"user","message":{"content":` + string(content) + "}}\n",
	}, err
}

type antigravityEvent struct {
	Event string `json:"event"`
	Init  struct {
		Model string `json:"model"`
	} `json:"init"`
	Step struct {
		Index    int    `json:"step_index"`
		Type     string `json:"step_type"`
		Delta    string `json:"text_delta"`
		ToolName string `json:"tool_name"`
		ToolInfo struct {
			Parameters toolInput `json:"parameters"`
		} `json:"tool_info"`
	} `json:"step_update"`
	Result struct {
		Status   string `json:"status"`
		Response string `json:"response"`
		Error    string `json:"error"`
		Usage    struct {
			Input  int `json:"input_tokens"`
			Cached int `json:"cache_read_tokens"`
			Output int `json:"output_tokens"`
		} `json:"usage"`
	} `json:"result"`
}

type antigravityParser struct {
	*Stream
	// shownStep is the last tool step in the tile: a step comes again with each change of its state.
	shownStep int
}

func (p *antigravityParser) event(line []byte) bool {
	e, ok := decode[antigravityEvent](line)
	switch step, result := e.Step, e.Result; {
	case e.Event == "init":
		p.setModel(e.Init.Model)
	case step.ToolName != "" && step.Index != p.shownStep:
		p.shownStep = step.Index
		p.newMessage()
		p.useTool("", step.ToolName, step.ToolInfo.Parameters)
	case step.Delta != "" && step.Type != "user_input":
		p.sayPart(step.Delta)
	case e.Event == "result":
		p.usage = usageWithCache(result.Usage.Input, result.Usage.Cached, result.Usage.Output)
		if result.Status != "SUCCESS" {
			p.fail(classify(result.Error), cmp.Or(result.Error, result.Status))
			break
		}
		p.sayFinal(result.Response)
		p.succeed()
	}
	return ok
}
