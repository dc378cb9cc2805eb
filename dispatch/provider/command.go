package provider

import (
	"cmp"
	"slices"
	"strings"

	"okstra/schemas"
)

// exitTempFail is EX_TEMPFAIL of sysexits.h: rate limited, try again.
const exitTempFail = 75

// commandCLI is any program that reads a prompt on stdin and ends its output with a JSON object.
func commandCLI(spec Spec) *cli {
	return &cli{
		name:         cmp.Or(spec.Name, spec.Command[0]),
		program:      spec.Command[0],
		install:      "Install it, or mend this provider's command in the config",
		anyEffort:    true,
		takesServers: true,
		invoke: func(r Request, prompt string) (Invocation, error) {
			var servers string
			var err error
			if len(r.Servers) > 0 {
				servers, err = r.serversFile()
			}
			return Invocation{
				Argv: slices.Clone(r.Command[1:]),
				Set: []string{
					"OKSTRA_STEP=" + r.Step, "OKSTRA_SCHEMA=" + r.Schema, "OKSTRA_INPUT=" + r.Input,
					"OKSTRA_MODEL=" + r.Model, "OKSTRA_EFFORT=" + r.Effort, "OKSTRA_MCP_CONFIG=" + servers,
				},
				Stdin: prompt,
				TTY:   r.TTY,
			}, err
		},
	}
}

// commandExit goes by the exit code alone: the program's output may be a model's words.
func commandExit(s *Stream, code int) {
	detail := exitDetail(code, strings.Join(s.complaints, "\n"))
	switch code {
	case 0:
		s.succeed()
	case exitTempFail:
		s.fail(schemas.FailureRateLimit, detail)
	default:
		s.fail(schemas.FailureCrash, detail)
	}
}
