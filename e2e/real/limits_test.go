//go:build real

package real

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/mockmodel"
)

func TestGeminisThinkingIsCountedAndItsBurstArrivesWhole(t *testing.T) {
	t.Parallel()
	m := newMachine(t, func(c mockmodel.Conversation) []mockmodel.Step {
		if !asksFor(c, "findings") {
			return diagnose(c)
		}
		var burst strings.Builder
		for range 2000 { // Gemini would stop at a text that repeats itself
			fmt.Fprintln(&burst, rand.Text(), rand.Text(), rand.Text(), rand.Text())
		}
		burst.Write(complete(analysisBy(c)))
		return []mockmodel.Step{mockmodel.Say(burst.String()).Using(mockmodel.InputTokens, 5000)}
	})
	report, _ := m.analyse("gemini")
	if got := worker(t, report, "gemini").Usage; got.Output != 5000+2*mockmodel.OutputTokens {
		t.Errorf("the usage is %+v", got)
	}
}

func TestGeminisOverflowIsAFailure(t *testing.T) {
	t.Parallel()
	m := newMachine(t, first(mockmodel.Read("cart.go").Using(1<<20, 0)))
	report := m.run("error-analysis", rig.Brief, "--workers", "alpha,beta,gemini")
	if got := worker(t, report, "gemini").Reason; !strings.Contains(got, "context overflowed") {
		t.Errorf("the reason is %q", got)
	}
}

func TestClaudesUsageLimitIsWaitedOutToItsEnd(t *testing.T) {
	t.Parallel()
	var reset, refused atomic.Int64
	m := newMachine(t, func(c mockmodel.Conversation) []mockmodel.Step {
		if reset.CompareAndSwap(0, time.Now().Unix()+15); time.Now().Unix() >= reset.Load() {
			return diagnose(c)
		}
		refused.Add(1)
		return []mockmodel.Step{mockmodel.Refuse(http.StatusTooManyRequests).With(http.Header{
			"Anthropic-Ratelimit-Unified-Status":               {"rejected"},
			"Anthropic-Ratelimit-Unified-Reset":                {fmt.Sprint(reset.Load())},
			"Anthropic-Ratelimit-Unified-Representative-Claim": {"five_hour"},
		})}
	})
	m.setKey("claude", "")
	m.Env = append(m.Env, "CLAUDE_CODE_OAUTH_TOKEN="+madeUpKey) // only a subscription has such a limit
	report := m.run("error-analysis", rig.Brief, "--workers", "alpha,claude")
	if len(report.Findings) != 2 || refused.Load() != 1 {
		t.Errorf("%d findings after %d refusals", len(report.Findings), refused.Load())
	}
}

func TestCodexOutOfCreditsIsALimit(t *testing.T) {
	t.Parallel()
	var refused atomic.Bool
	m := newMachine(t, func(c mockmodel.Conversation) []mockmodel.Step {
		if refused.Swap(true) {
			return diagnose(c)
		}
		return []mockmodel.Step{mockmodel.UsageLimit().With(http.Header{"X-Codex-Rate-Limit-Reached-Type": {"workspace_owner_credits_depleted"}})}
	})
	report := m.run("error-analysis", rig.Brief, "--workers", "alpha,codex")
	if log := m.log(report, "codex"); len(report.Findings) != 2 || !strings.Contains(log, "rate limited or overloaded: Your workspace is out of credits") {
		t.Errorf("%d findings after:\n%s", len(report.Findings), log)
	}
}
