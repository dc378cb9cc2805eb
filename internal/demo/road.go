package demo

import "okstra/internal/run"

// plays holds each task type's script.
var plays = map[string]func(call) (any, error){
	"error-analysis": diagnose,
}

// Opening returns the first run of the demo.
func Opening() run.Request {
	return run.Request{Type: "error-analysis", Task: Task, Brief: brief, Options: map[string]string{"repro": "sh test.sh"}}
}
