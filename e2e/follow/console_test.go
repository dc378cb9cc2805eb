package follow

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/tmuxtest"
)

func see(t *testing.T, console *tmuxtest.Pane, texts ...string) {
	t.Helper()
	t.Log("\n" + console.WaitUntil(strings.Join(texts, " and "), func(screen string) bool {
		return !slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(screen, text) })
	}))
}

func TestPushAndFollowInTheConsole(t *testing.T) {
	p := onHub(t, nil)
	p.ci(redOnce)
	console := p.Tmux(80, 24).Console
	console.Start(rig.Binary, "fix", "double.sh does not double", "--task", task, "--backend", "pty")
	see(t, console, "What is to be done", "follow: push and follow", "enter send")
	console.Keys("6")
	see(t, console, "› 6")
	console.Keys("Enter")
	see(t, console, "1 needs you", "calc/double: "+pull+" is ready")
	p.want(1, 2)

	console.Keys("Escape")
	see(t, console, "ready to merge · #1 ready", "is ready for you to merge", "needs you 1", "f stop following")
	console.Keys("f")
	see(t, console, "Following is off", "needs you 0")
	p.AwaitNoLead()
	p.hub.End(1, "MERGED")
	console.Keys("f")
	see(t, console, "all 0", "calc/double: "+pull+" was merged")
	rig.Equal(t, "archived", p.listed().Archived, true)
}

func TestTheHomeScreenWaitsForNoServerAndTakesFollowingUp(t *testing.T) {
	p := onHub(t, nil)
	p.Configure(settings + "\nlanguage: ko")
	p.ci(checking)
	p.fix("follow")
	p.follow().Want(0, "have not finished")
	p.reboot()
	p.ci(green)
	answer := make(chan struct{})
	p.hub.Interrupt(func(http.ResponseWriter, *http.Request) bool {
		select {
		case <-answer:
		case <-t.Context().Done():
		}
		return false
	})
	console := p.Tmux(160, 48).Console
	console.Start(rig.Binary)
	see(t, console, "#1 검사 중", "f 추적 중지")
	close(answer)
	see(t, console, "병합 준비 완료 · #1 준비됨", "병합할 준비가 되었습니다")
	console.Keys("i")
	see(t, console, "─ 수신함", "│     "+pull+": 병합할 준비가")
}

func TestAConsoleLooksOnceAtWhatIsNotFollowed(t *testing.T) {
	p := onHub(t, nil)
	p.ci(redEver)
	p.fix("push")
	console := p.Tmux(80, 24).Console
	console.Start(rig.Binary)
	see(t, console, "#1 failing", "f follow")
	p.want(0, 1)
}
