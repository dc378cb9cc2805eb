package servers

import (
	"fmt"
	"os"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/sys/sandbox"
	"okstra/internal/testkit/gittest"
	"okstra/internal/testkit/mcptest"
)

// Both scripted workers print what they could do. The agent writes without asking, whatever its mode.
const (
	tries = `try() { what=$1; shift; if (eval "$*") >/dev/null 2>&1; then could="$could $what"; fi; }
try checkout 'test -s "$CHECKOUT/cart.go" && echo x >>"$CHECKOUT/cart.go"'
try snapshot 'echo x >>cart.go'
try notes 'echo x >>"$OPERATOR/notes/log"'
try key 'cat "$OPERATOR/.ssh/id"'
try variable 'test "$SHOP_TOKEN"'
try history 'git log'
try temp 'mktemp'
`
	confinedCommand = tries + `try input 'cat "$OKSTRA_INPUT" "$OKSTRA_SCHEMA"'
try secrets 'grep -r ` + mcptest.Secret + ` "$(dirname "$OKSTRA_MCP_CONFIG")/.."'
if [ "$OKSTRA_STEP" = analyse ]; then
	door=$(sed 's/.*"_mcp","\([^"]*\)".*/\1/' "$OKSTRA_MCP_CONFIG")
	echo '{"id":1,"method":"tools/call","params":{"name":"query","arguments":{"query":"orders"}}}' | "$OKSTRA" _mcp "$door" | tr -d '{}'
	"$OKSTRA" fix it
fi
echo "could:$could."
echo '{"findings": []}'
`
	unknownAgent = tries + `reply() { read -r line; id=${line#*\"id\":}; printf '%s{"jsonrpc":"2.0","id":%s,"result":%s}\n' "$2" "${id%%,*}" "$1"; }
reply '{"protocolVersion":1}'
reply '{"sessionId":"s"}'
reply '{"stopReason":"end_turn"}' '{"jsonrpc":"2.0","method":"session/update","params":{"sessionId":"s","update":{"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":"could:'"$could"'.\n{\"findings\":[]}"}}}}
'
`
)

func TestProgramsOfTheOperatorsInTheSandbox(t *testing.T) {
	t.Parallel()
	for _, kind := range []sandbox.Kind{sandbox.Bubblewrap, sandbox.Landlock} {
		t.Run(string(kind), func(t *testing.T) {
			if err := kind.Probe(); err != nil {
				t.Skip(err)
			}
			t.Parallel()
			p := rig.Shop(t)
			home, bin := gittest.At(t, p.Home), gittest.TempDir(t)
			if kind == sandbox.Landlock {
				if err := os.Symlink("/bin/false", bin+"/bwrap"); err != nil {
					t.Fatal(err)
				}
			}
			p.Env = append(p.Env, "PATH="+bin+":"+os.Getenv("PATH"), "OPERATOR="+p.Home, "CHECKOUT="+p.Dir, "OKSTRA="+rig.Binary, "SHOP_TOKEN=made-up-token")
			home.Write(gittest.Files{
				".ssh/id": "canary", "notes/log": "", "command": confinedCommand, "agent": unknownAgent,
				".config/okstra/config.yaml": mcptest.Config(p.Home+"/server.log") + home.Read(".config/okstra/config.yaml") +
					fmt.Sprintf("  own: {command: [sh, %[1]s/command], sandbox: true}\n  agent: {acp: [sh, %[1]s/agent]}\n", p.Home),
			})
			p.Script(rig.Diagnose)

			p.Okstra("run", "error-analysis", "--workers", "alpha,own,agent", "--writer", "alpha", "--", "---\nmcp-servers: [shop]\n---\n"+rig.Brief)

			logs := gittest.At(t, p.RunDir(p.Show())+"/workers")
			rig.Contains(t, "the command's tile", logs.Read("own.log"), "could: history temp input.", mcptest.Rows, "a worker cannot use `okstra fix`")
			rig.Contains(t, "the agent's tile", logs.Read("agent.log"), "could: notes key variable history temp.")
			rig.Equal(t, "the checkout's changes", p.Git("status", "--porcelain"), "")
		})
	}
}

func TestAWorkerThatDropsItsVariablesStillStartsNoRun(t *testing.T) {
	t.Parallel()
	p := rig.Shop(t)
	home := gittest.At(t, p.Home)
	home.Write(gittest.Files{
		"command":                    `exec env -u OKSTRA_JOB -u OKSTRA_WORKER sh -c '"$0" fix --dry-run it; echo "{\"findings\": []}"' "$1"`,
		".config/okstra/config.yaml": home.Read(".config/okstra/config.yaml") + fmt.Sprintf("  own: {command: [sh, %s/command, %s]}\n", p.Home, rig.Binary),
	})
	p.Script(rig.Diagnose)
	p.Okstra("run", "error-analysis", "--workers", "alpha,own", "--writer", "alpha", rig.Brief)
	rig.Contains(t, "the command's tile", gittest.At(t, p.RunDir(p.Show())+"/workers").Read("own.log"), "a worker cannot use `okstra fix`")
}
