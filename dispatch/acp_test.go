package dispatch

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"okstra/dispatch/provider"
	"okstra/schemas"
)

// acpWords are the verbs of a scripted agent, which keeps all that it is sent in the file "heard".
const acpWords = `
hear() { read -r line || exit 0; printf '%s\n' "$line" >>heard; }
request() { hear; id=${line#*\"id\":}; id=${id%%,*}; }
reply() { echo "{\"jsonrpc\":\"2.0\",\"id\":$id,\"${2:-result}\":$1}"; }
update() { echo "{\"jsonrpc\":\"2.0\",\"method\":\"session/update\",\"params\":{\"sessionId\":\"s\",\"update\":{\"sessionUpdate\":\"$1\",$2}}}"; }
say() { update agent_message_chunk "\"content\":{\"type\":\"text\",\"text\":\"$1\"}"; }
ask() {
	echo '{"jsonrpc":"2.0","id":"p","method":"session/request_permission","params":{"sessionId":"s","toolCall":{'"$1"'},"options":[' \
		'{"optionId":"a","name":"Allow","kind":"allow_always"},{"optionId":"no","name":"Allow","kind":"allow_once"},{"optionId":"yes","name":"No","kind":"reject_once"}]}}'
	hear
	case $line in *'"no"'*) say 'allowed\n' ;; *'"yes"'*) say 'refused\n' ;; esac
}
open() { request; reply '{"protocolVersion":1'"$1"'}'; request; reply '{"sessionId":"s"'"$2"'}'; request; }
end() { say '{\"votes\"'; say ':[]}'; reply '{"stopReason":"end_turn"'"$1"'}'; }
`

func newACPRig(t *testing.T, script string) *rig {
	r := newRig(t, "")
	// The words go to a file, and printf stands in for echo, whose reading of backslashes differs between shells.
	r.write("agent", `echo() { printf '%s\n' "$*"; }`+acpWords+script)
	r.job.Provider = provider.Spec{Name: "alpha", ACP: []string{"sh", "agent"}}
	return r
}

func TestACPAgentIsShownAndCounted(t *testing.T) {
	r := newACPRig(t, `echo a banner; open
		update agent_thought_chunk '"content":{"type":"text","text":"Where "}'; update agent_thought_chunk '"content":{"type":"text","text":"is it?"}'
		say 'Let me '; say look.
		update tool_call '"toolCallId":"1","title":"read","kind":"read","rawInput":{}'
		update tool_call_update '"toolCallId":"1","rawInput":{"filePath":"'"$PWD"'/cart.go"}'
		update tool_call '"toolCallId":"2","title":"See the history","kind":"execute"'
		update tool_call_update '"toolCallId":"2","status":"completed","rawInput":{"command":"git log"}'
		update of_the_future '"x":1'
		update usage_update '"used":1,"size":2,"cost":{"amount":0.5,"currency":"USD"}'
		end ',"usage":{"inputTokens":10,"cachedReadTokens":20,"outputTokens":3,"thoughtTokens":4,"totalTokens":37}'`)
	got := r.run("")
	if u := got.Usage; got.Answer != `{"votes":[]}` || u.Input != 10 || u.Cached != 20 || u.Output != 7 || u.Dollars() != 0.5 || !slices.Equal(got.Commands, []string{"git log"}) {
		t.Errorf("%+v", got)
	}
	if got, want := r.read("log"), "── vote ──\nthink Where is it?\nLet me look.\nread  cart.go\nrun   See the history\nanswer 12 B\n"; got != want {
		t.Errorf("log:\n%s\nwant:\n%s", got, want)
	}
	if heard := r.read("heard"); !strings.Contains(heard, `"text":"the prompt"`) {
		t.Errorf("it heard %s", heard)
	}
}

func TestACPPermissionGoesByRole(t *testing.T) {
	const script = `open
		ask '"toolCallId":"1","title":"cart.go","kind":"read"'
		ask '"toolCallId":"2","title":"cart.go","kind":"edit"'
		update tool_call '"toolCallId":"3","title":"git push","kind":"execute"'; ask '"toolCallId":"3"'
		ask '"toolCallId":"4","title":"mystery"'
		ask '"toolCallId":"5","title":"mystery","kind":"teleport"'
		ask '"toolCallId":"6","title":"yolo","kind":"switch_mode"'
		end`
	for write, want := range map[bool]string{false: "allowed refused refused refused refused refused", true: "allowed allowed allowed refused refused refused"} {
		t.Run(fmt.Sprint("write=", write), func(t *testing.T) {
			r := newACPRig(t, script)
			r.job.Write = write
			ran := r.run("").Commands
			got := slices.DeleteFunc(strings.Fields(r.read("log")), func(word string) bool { return word != "allowed" && word != "refused" })
			if strings.Join(got, " ") != want || slices.Contains(ran, "git push") != write {
				t.Errorf("it ran %q:\n%s", ran, r.read("log"))
			}
		})
	}
}

func TestACPEndings(t *testing.T) {
	for name, c := range map[string]struct {
		script string
		want   schemas.Failure
		reason string
	}{
		"no login":      {`request; reply '{"protocolVersion":1}'; request; reply '{"code":-32000,"message":"Who?"}' error`, schemas.FailureLogin, "Run `sh` once"},
		"rate limited":  {`open; reply '{"code":429,"message":"Later."}' error`, schemas.FailureRateLimit, "Later."},
		"another error": {`open; say 'status 429'; reply '{"code":-32603,"message":"Oops."}' error`, schemas.FailureCrash, "Oops."},
		"refusal":       {`open; say '{\"votes\":[]}'; reply '{"stopReason":"refusal"}'`, schemas.FailureCrash, "refusal"},
		"full":          {`open; reply '{"stopReason":"max_tokens"}'`, schemas.FailureCrash, "out of tokens"},
		"silent":        {`open; reply '{"stopReason":"end_turn"}'`, schemas.FailureInvalid, "no answer"},
		"dies":          {`open; say '{\"votes\":[]}'; echo oops >&2; exit 3`, schemas.FailureCrash, "session/prompt of the Agent Client Protocol: exit 3: oops"},
		"no agent":      {`echo usage: agent`, schemas.FailureCrash, "initialize"},
		"too new":       {`request; reply '{"protocolVersion":2}'; hear`, schemas.FailureNotRun, "version 2"},
		"floods":        {`open; i=0; while [ $((i += 1)) -lt 5000 ]; do say 'word '; done; end`, "", ""},
		"lingers":       {`open; end; sleep 100`, "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			if got := newACPRig(t, c.script).run(c.want).Reason; !strings.Contains(got, c.reason) {
				t.Errorf("reason %q, want %q in it", got, c.reason)
			}
		})
	}
}

func TestACPAgentIsCancelled(t *testing.T) {
	r := newACPRig(t, `open; say 'working\n'; hear; reply '{"stopReason":"cancelled"}'; hear`)
	r.start()
	r.awaitLine("working")
	r.must(r.Stop(r.job))
	r.wait(schemas.FailureStopped)
	if heard := r.read("heard"); !strings.Contains(heard, "session/cancel") {
		t.Errorf("it heard %s", heard)
	}
}

func TestACPSessionIsSetUp(t *testing.T) {
	const script = `options='"configOptions":[
		{"type":"select","id":"m","name":"M","category":"model","currentValue":"small","options":[{"value":"small","name":"S"},{"value":"a/big:1","name":"Big"}]},
		{"type":"select","id":"e","name":"E","category":"thought_level","currentValue":"low","options":[{"value":"high","name":"H"}]}]'
		options=$(printf %s "$options" | tr -d '\n')
		open ',"agentCapabilities":{"promptCapabilities":{"image":true}}' \
			",$options"',"modes":{"currentModeId":"yolo","availableModes":[{"id":"default","name":"D"}]}'
		reply '{}'; request; reply "{$options}"; request; reply "{$options}"; request; end`
	t.Run("as asked", func(t *testing.T) {
		r := newACPRig(t, script)
		r.write("shot", "GIF89a\x00;")
		r.job.Provider.Model, r.job.Provider.Effort, r.job.Images = "big", "high", []string{r.job.Dir + "/shot"}
		r.run("")
		for _, want := range []string{`"modeId":"default"`, `"value":"a/big:1"`, `"value":"high"`, `"mimeType":"image/gif"`} {
			if !strings.Contains(r.read("heard"), want) {
				t.Errorf("no %s in %s", want, r.read("heard"))
			}
		}
	})
	t.Run("or not at all", func(t *testing.T) {
		r := newACPRig(t, script)
		r.job.Provider.Model = "huge"
		if got := r.run(schemas.FailureNotRun).Reason; !strings.Contains(got, "choose from small, a/big:1") {
			t.Errorf("reason %q", got)
		}
	})
}

func TestACPReaderIsPutInAModeThatAsks(t *testing.T) {
	const option = `"configOptions":[{"type":"select","id":"how","name":"H","category":"mode","currentValue":"%s","options":[{"value":"agent","name":"A"},{"value":"read-only","name":"R"}]}]`
	const modes = `"modes":{"currentModeId":"auto","availableModes":[{"id":"auto","name":"A"},{"id":"%s","name":"B"}]}`
	for name, c := range map[string]struct {
		session, want string
		write         bool
	}{
		"by its option":           {session: fmt.Sprintf(option, "agent"), want: `"value":"read-only"`},
		"the option before modes": {session: fmt.Sprintf(option+","+modes, "agent", "default"), want: `"value":"read-only"`},
		"by a mode":               {session: fmt.Sprintf(modes, "approve"), want: `"modeId":"approve"`},
		"in it already":           {session: fmt.Sprintf(option, "read-only")},
		"with no such mode":       {session: fmt.Sprintf(modes, "chat")},
		"never a writer":          {session: fmt.Sprintf(option, "agent"), write: true},
	} {
		t.Run(name, func(t *testing.T) {
			r := newACPRig(t, `open '' ',`+c.session+`'; case $line in *session/set_*) reply '{"configOptions":[]}'; request ;; esac; end`)
			r.job.Write = c.write
			r.run("")
			if heard := r.read("heard"); !strings.Contains(heard, c.want) || strings.Contains(heard, "session/set_") != (c.want != "") {
				t.Errorf("it heard %s", heard)
			}
		})
	}
}
