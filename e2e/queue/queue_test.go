package queue

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"okstra/e2e/internal/rig"
	"okstra/internal/list"
	"okstra/internal/sys/disk"
	"okstra/internal/sys/proc"
	"okstra/internal/testkit/gittest"
	"okstra/internal/testkit/tmuxtest"
	"okstra/schemas"
)

func TestTasksWaitInOrderAndCostNoProcess(t *testing.T) {
	s := newShop(t, "parallel: 1")
	s.enqueue("a b c d e f g h i j k")
	s.awaitAnalyses(1)
	rig.Equal(t, "the queue", s.queue(), "a* b c d e f g h i j k")
	s.AwaitLeads(1)
	s.Okstra("list").Want(0, "queued")

	s.Okstra("queue", "move", "d", "first").Want(0)
	s.Okstra("queue", "move", "default/b", "last").Want(0)
	s.Okstra("queue", "move", "k", "2").Want(0)
	s.Okstra("queue", "cancel", "c", "e", "f").Want(0)
	s.Okstra("archive", "g").Want(0)
	s.Okstra("delete", "h", "--yes").Want(0)
	s.Okstra("rename", "i", "renamed").Want(0)
	rig.Equal(t, "the queue", s.queue(), "a* d k renamed j b")

	s.Okstra("queue", "move", "a", "2").Want(1, "does not wait in the queue")
	s.Okstra("queue", "move", "b", "soon").Want(2, "is no position")
	s.Okstra("queue", "cancel", "b", "c").Want(2, `no task "c" is in the queue`)
	s.Okstra("queue", "cancel").Want(2, "--all")
	s.Okstra("run", "--task", "b", "--detach").Want(0, "in the queue already")

	s.let("a", "d", "k", "renamed", "j", "b")
	s.awaitStatus("b", schemas.Completed)
	s.AwaitNoLead()
	rig.Equal(t, "the order of the work", s.analysed(), []string{"a", "d", "k", "renamed", "j", "b"})
	rig.Equal(t, "the queue", s.queue(), "")
	s.Okstra("list", "c").Want(0, "has no run yet", "okstra run "+analysis+" --task default/c")
}

func TestATaskCanBeStartedAheadOfItsTurnAndStopped(t *testing.T) {
	s := newShop(t, "parallel: 1")
	s.enqueue("a b c d")
	s.Okstra("queue", "start", "c").Want(0)
	rig.Equal(t, "the queue", s.queue(), "a* c* b d")

	s.Okstra("queue", "cancel", "c").Want(0)
	s.awaitStatus("c", schemas.Cancelled)
	s.Okstra("queue", "cancel", "--all").Want(0)
	s.let("a")
	s.awaitStatus("a", schemas.Completed)
	s.AwaitNoLead()
	rig.Equal(t, "the queue", s.queue(), "")
}

func TestARunThatWasNeverQueuedIsStoppedByItsKey(t *testing.T) {
	s := newShop(t, "")
	s.enqueue("a")
	s.awaitAnalyses(1)
	rig.Equal(t, "the queue", s.queue(), "a*")
	s.Okstra("queue", "move", "a", "first").Want(1, "does not wait")
	s.Okstra("queue", "cancel", "a").Want(0)
	s.awaitStatus("a", schemas.Cancelled)
	s.AwaitNoLead()
	s.Okstra("queue").Want(0, "okstra manager")
	s.Okstra("answer", "a").Want(2, "okstra show a")
}

func TestABriefThatIsGivenTwiceIsPaidForOnce(t *testing.T) {
	s := newShop(t, "")
	s.Script(rig.Diagnose)
	rig.Equal(t, "the keys", s.Okstra(s.batch("a b a")...).Want(0, "a.md says the same as an earlier brief").Stdout, "default/a\ndefault/b\n")
}

func TestOwnWorkIsCopiedAtOnceAndForOneTask(t *testing.T) {
	s := newShop(t, "parallel: 1")
	s.enqueue("a")
	s.awaitAnalyses(1)
	s.Script(func(c *rig.Call) any {
		<-c.Gone
		return nil
	})
	s.Write(gittest.Files{"half.txt": "done\n"})
	for _, flag := range []string{"--uncommitted", "--mine"} {
		s.Okstra(append([]string{"fix", flag}, s.briefs("b", "c")...)...).Want(2, "belongs to one task")
	}
	s.Okstra("fix", "finish", "--uncommitted", "--detach").Want(0, "goes on by itself")
	tmuxtest.Poll(t, "both to work", func() bool { return s.queue() == "a* finish*" })
	s.Okstra("queue", "cancel", "a", "finish").Want(0)
	s.AwaitNoLead()
}

// beside returns a second project of the same operator.
func (s *shop) beside() *shop {
	other := rig.Shop(s.t)
	other.Home, other.Env = s.Home, slices.Clone(s.Env)
	return &shop{Project: other, t: s.t}
}

func TestThePlacesAreSharedByAllProjectsAndEachTaskKeepsItsEnvironment(t *testing.T) {
	s := newShop(t, "parallel: 1")
	other := s.beside()
	s.Env, other.Env = append(s.Env, "OF_THE_FIRST=1"), append(other.Env, "OF_THE_SECOND=1")
	attended := s.Start("run", analysis, "a")
	s.awaitAnalyses(1)
	rig.Equal(t, "what --detach prints", other.Okstra("run", analysis, "b", "--detach").Want(0, "waits for its turn").Stdout, "default/b\n")
	rig.Equal(t, "the queue", s.queue(), "a* b")
	other.Okstra("show", "b").Want(2, "waits for its turn")
	watcher := other.Start("watch", "b")
	watcher.WaitFor("waits for its turn")

	s.let("a", "b")
	attended.Wait().Want(0)
	watcher.Wait().Want(0, "default/b "+analysis+" #1: completed")
	env := s.Calls(schemas.StepReport)[1].Env
	rig.Equal(t, "it has its own variable, and the other's",
		[]bool{slices.Contains(env, "OF_THE_SECOND=1"), slices.Contains(env, "OF_THE_FIRST=1")}, []bool{true, false})
}

func TestTheQueueOutlastsAReboot(t *testing.T) {
	for name, down := range map[string]syscall.Signal{"shutdown": syscall.SIGTERM, "power cut": syscall.SIGKILL} {
		t.Run(name, func(t *testing.T) {
			s := newShop(t, "parallel: 1")
			s.enqueue("a b")
			s.awaitAnalyses(1)
			s.SignalLeads(down)
			s.AwaitNoLead()
			proc.Sweep("HOME=" + s.Home)
			rig.Equal(t, "the work before", s.analysed(), []string{"a"})

			rig.Equal(t, "the queue", s.queue(), "a* b")
			s.let("a", "b")
			s.awaitStatus("b", schemas.Completed)
			rig.Equal(t, "the first task's run", s.Show("a").Run, 1)
			rig.Equal(t, "its status", s.Show("a").Status, schemas.Completed)
		})
	}
}

// asking has the report of each task but those of free ask a blocking question.
func asking(free ...string) func(*rig.Call) any {
	return func(c *rig.Call) any {
		if id := filepath.Base(c.Input.Task); c.Step == schemas.StepReport && !slices.Contains(free, id) {
			return rig.Diagnosis(schemas.Question{
				Statement: "Where does " + id + " happen, 100% #{pid}?", Options: []string{"Europe", "Asia"}, Recommended: "Europe", Why: "Most orders do.", Blocks: schemas.BlocksNextPhase,
			})
		}
		return rig.Diagnose(c)
	}
}

func TestAScriptWaitsForItsBatchAndARunThatAsksGivesUpItsPlace(t *testing.T) {
	s := newShop(t, "parallel: 1")
	s.Script(asking("b", "c", "d"))
	got := s.Okstra(s.batch("a b")...).Want(3, "Where does a happen", "default/b "+analysis+" #1: completed")
	rig.Equal(t, "stdout", got.Stdout, "default/a\ndefault/b\n")
	s.Okstra(s.batch("c d")...).Want(0)
}

func TestSeveralIssuesAreATaskEach(t *testing.T) {
	s := newShop(t, "")
	s.Script(rig.Diagnose)
	s.program("gh", `case "$1 $2" in
"issue list") echo '[{"number":3},{"number":2},{"number":1}]' ;;
"issue view") [ "$3" != 404 ] && echo '{"title":"The same title","url":"https://github.example/o/p/issues/'$3'"}' ;;
*) exit 1 ;;
esac`)
	s.Okstra("run", analysis, "#1", "#404").Want(2, "cannot read issue #404")
	s.Okstra("run", analysis, "#1", "#2", "--workers", "nobody").Want(2, "nobody")
	s.Okstra("run", analysis, "#1", "#2", "--task", "one").Want(2, "--task names one task")
	s.Okstra("run", analysis, "--label", "bug", "some", "words").Want(2, "a description is a task by itself")
	s.Okstra("fix", "#1, #2", "--dry-run").Want(0, "task default/the-same-title\n", "task default/the-same-title-2\n", "Nothing was queued")
	for _, numbers := range []string{"1", "1 2 3", "#1 2", "1, #2"} {
		s.Okstra(append([]string{"fix"}, strings.Fields(numbers)...)...).Want(2, "okstra fix '#123'")
	}
	s.Okstra("fix", "500", "at", "checkout", "--dry-run").Want(0, "default/500-at-checkout")
	s.Okstra("list").Want(0, "No tasks yet")

	rig.Equal(t, "the keys", s.Okstra("run", analysis, "#1", "#2", "#1").Want(0).Stdout, "default/the-same-title\ndefault/the-same-title-2\n")
	got := s.Okstra("run", analysis, "--label", "bug").Want(0, "issues/2 has the task default/the-same-title-2, and is left out")
	rig.Equal(t, "the keys", got.Stdout, "default/the-same-title-3\n")
	rig.Equal(t, "the keys", s.Okstra("run", analysis, "--label", "bug").Want(0).Stdout, "")

	s.Okstra("run", analysis, "#1", "and", "#2", "clash").Want(0, "default/1-and-2-clash")
}

func TestOneBudgetCoversABatch(t *testing.T) {
	s := newShop(t, "parallel: 1")
	s.Script(rig.Diagnose)
	// This critic uses 1000 tokens in each run.
	s.program("claude", `head -n 1 >/dev/null
echo '{"type":"result","is_error":false,"usage":{"input_tokens":900,"output_tokens":100},"structured_output":{"findings":[]}}'`)
	s.Okstra(s.batch("a b c d", "--critic", "claude", "--budget", "1.5k")...).Want(3,
		"default/a "+analysis+" #1: completed", "The budget of 1.5k is spent: 2", "default/c is still queued: the budget that it shares is spent")
	rig.Equal(t, "the work", s.analysed(), []string{"a", "b"})

	s.Okstra("queue", "budget", "c", "lots").Want(2, "not understood")
	s.Okstra("queue", "budget", "c", "10k").Want(0)
	s.awaitStatus("d", schemas.Completed)
}

func TestALongLimitHoldsOnlyTheTasksThatUseItsProvider(t *testing.T) {
	s := newShop(t, "parallel: 1")
	s.Script(rig.Diagnose)
	s.limitClaude(time.Now().Add(48 * time.Hour))
	s.Okstra(s.batch("a b c", "--workers", "alpha,claude")...).Want(3, "default/c is still queued: claude is rate limited until")
	s.Okstra(s.batch("d e")...).Want(0)
	rig.Equal(t, "the work", s.analysed(), []string{"a", "d", "e"})
	s.Okstra("queue").Want(0, "1 (held)", "default/b is held: claude is rate limited until")
}

func TestSpentCreditHoldsTheQueueUntilAWorkerAnswers(t *testing.T) {
	s := newShop(t, "parallel: 1")
	s.Script(func(c *rig.Call) any {
		if c.Worker == "beta" {
			return rig.Exit(75)
		}
		return rig.Diagnose(c)
	})
	s.Okstra(s.batch("a b c", "--patience", "100ms")...).Want(3, "default/b is still queued: beta is rate limited or out of credit")
	rig.Equal(t, "the work", s.analysed(), []string{"a"})

	s.Script(rig.Diagnose)
	s.Okstra("answer", "a", "C-001", "wait").Want(0)
	s.awaitStatus("c", schemas.Completed)
}

func TestOneLeadWaitsOutALimitForTheWholeQueue(t *testing.T) {
	s := newShop(t, "")
	s.Script(rig.Diagnose)
	s.limitClaude(time.Now().Add(3 * time.Hour))
	s.Okstra("run", analysis, "a", "--workers", "claude").Want(3)
	s.enqueue("b c d", "--workers", "alpha,claude")
	s.awaitAnalyses(1)
	rig.Equal(t, "the queue", s.queue(), "b* c d")
	rig.Equal(t, "its questions", len(s.Show("b").Clarifications), 0)
}

func TestATaskThatCannotStartWaitsAndSaysWhy(t *testing.T) {
	s := newShop(t, "parallel: 1\n"+tell)
	s.enqueue("a b c")
	s.awaitAnalyses(1)
	s.Write(gittest.Files{".okstra/config.yaml": "qa: {test: 'true'}\n"})
	s.let("a", "b", "c")
	s.awaitStatus("a", schemas.Completed)
	s.AwaitNoLead()
	rig.Equal(t, "notifications of it", strings.Count(s.told(), "cannot-start"), 1)
	s.Okstra("queue").Want(0, "default/b is held: it could not be started", "okstra trust")

	s.Write(gittest.Files{".okstra/config.yaml": ""})
	s.Okstra("queue").Want(0)
	s.awaitStatus("c", schemas.Completed)
}

func TestATaskStaysQueuedWhileItsKilledLeadHasYetToLetGoOfTheRun(t *testing.T) {
	s := newShop(t, "parallel: 1")
	s.enqueue("one two")
	tmuxtest.Poll(t, "both analysers", func() bool { return len(s.Calls()) == 2 })
	s.KillLeads()
	letGo, err := disk.Lock(filepath.Join(s.Dir, ".okstra/tasks/default/one/runs", analysis, "001/lock")).Take(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	s.queue()
	letGo()
	rig.Equal(t, "the queue", s.queue(), "one* two")
	s.let("one", "two")
	s.awaitStatus("one", schemas.Completed)
	s.awaitStatus("two", schemas.Completed)
	rig.Equal(t, "analyses", len(s.Calls(schemas.StepAnalyse)), 4)
}

func TestATaskWaitsForAProcessThatHasItsKey(t *testing.T) {
	s := newShop(t, "parallel: 1")
	s.limitClaude(time.Now().Add(48 * time.Hour))
	s.detach("a")
	without := s.Env
	with := append(slices.Clip(without), "ANTHROPIC_API_KEY=made-up-for-this-test")
	s.Env = with
	s.Okstra("run", analysis, "b", "--workers", "alpha,claude", "--detach").Want(0, "waits for its turn")

	s.Env = without
	s.let("a", "b")
	s.awaitStatus("a", schemas.Completed)
	s.AwaitNoLead()
	s.Okstra("queue").Want(0, "default/b is held: it was queued with $ANTHROPIC_API_KEY")
	s.Env = with
	s.Okstra("queue").Want(0, "working")
}

func TestTheQueueGoesOnByItselfWhenALimitEnds(t *testing.T) {
	s := newShop(t, "parallel: 2")
	s.Script(rig.Diagnose)
	until := time.Now().Add(8 * time.Second)
	s.limitClaude(until)
	limited := disk.Text(filepath.Join(s.Home, "bin", "claude"))
	s.program("claude", fmt.Sprintf(`if [ "$(date +%%s)" -lt %d ]; then
%s
fi
echo '{"type":"result","is_error":false,"structured_output":{"findings":[]}}'`, until.Unix(), limited))
	s.enqueue("a b c d", "--critic", "claude")
	for _, id := range []string{"a", "b", "c", "d"} {
		s.awaitStatus(id, schemas.Completed)
		critic, _ := list.Find(s.Show(id).Workers, func(w schemas.WorkerReport) bool { return w.Provider == "claude" })
		rig.Equal(t, "the critic of "+id, critic.Status, schemas.DispatchCompleted)
	}
}
