// Package sandbox tests from outside what okstra's commands can touch, with scripted workers and canaries of the tests' own.
package sandbox

import (
	"runtime"
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/sys/disk"
	"okstra/internal/sys/sandbox"
	"okstra/internal/testkit/ghtest"
	"okstra/internal/testkit/gittest"
	"okstra/schemas"
)

func TestMain(m *testing.M) { rig.Main(m) }

const task = "calc/double"

// eachKind gives test a project under each sandbox of this system.
func eachKind(t *testing.T, files gittest.Files, test func(*testing.T, *rig.Project, sandbox.Kind)) {
	t.Parallel()
	kinds := []sandbox.Kind{sandbox.Bubblewrap, sandbox.Landlock}
	if runtime.GOOS == "darwin" {
		kinds = []sandbox.Kind{sandbox.SandboxExec}
	}
	for _, kind := range kinds {
		t.Run(string(kind), func(t *testing.T) {
			if t.Parallel(); kind.Probe() != nil {
				t.Skip("this system lacks it")
			}
			p := rig.New(t, files)
			if p.Env = append(p.Env, "PATH="+ghtest.New(t).Path()); kind == sandbox.Landlock {
				p.WithoutBubblewrap()
			}
			test(t, p, kind)
		})
	}
}

// fixWith has one worker write files, of which test is run by command.
func fixWith(t *testing.T, p *rig.Project, files gittest.Files, test, command string, flags ...string) rig.Result {
	t.Helper()
	p.Script(func(c *rig.Call) any {
		if c.Step != schemas.StepExecute {
			return map[string]any{"findings": []any{}}
		}
		gittest.At(t, c.Dir).Write(files)
		return map[string]any{
			"summary": "Double it.", "cause": "It did not.", "commitMessage": "fix: double the number",
			"test": map[string]any{"command": command, "files": []string{test}},
		}
	})
	return p.Okstra(append([]string{"fix", "it does not double", "--task", task}, flags...)...)
}

func TestAWorkersTestGetsNothingOfTheOperatorsEvenFromThePushHook(t *testing.T) {
	eachKind(t, gittest.Files{"double.sh": "echo $1\n"}, func(t *testing.T, p *rig.Project, kind sandbox.Kind) {
		home, desk, origin := gittest.At(t, p.Home), gittest.At(t, gittest.TempDir(t)), p.AddOrigin()
		home.Write(gittest.Files{".aws/credentials": "canary"})
		p.Env = append(p.Env, "SHOP_TOKEN=canary-of-this-test")
		p.Allow(desk.Dir)
		p.Write(gittest.Files{".git/hooks/pre-push": "#!/bin/sh\nread -r _ commit ref _\n[ $commit = $(git rev-parse HEAD) ] && echo $1 $ref >" + desk.Dir + "/hook && sh double_test.sh\n"})
		fixWith(t, p, gittest.Files{
			"double.sh": "echo $(($1 * 2))\n",
			"double_test.sh": "(echo ran $SHOP_TOKEN; cat ~/.aws/credentials " + p.Home + "/.aws/credentials; touch " + p.Home + "/left) >>" + desk.Dir + "/got 2>/dev/null\n" +
				`[ "$(sh double.sh 3)" = 6 ]` + "\n",
		}, "double_test.sh", "sh double_test.sh", "--action", "push").Want(0)

		if got := desk.Read("got"); !strings.Contains(got, "ran") || strings.Contains(got, "canary") || disk.Exists(p.Home+"/left") {
			t.Errorf("the test wrote outside, or saw %q", got)
		}
		rig.Equal(t, "what the hook was told", desk.Read("hook"), "origin refs/heads/okstra/"+task+"/fix\n")
		rig.Contains(t, "the pushed code", origin.Git("show", "okstra/"+task+"/fix:double.sh"), "* 2")
		rig.Contains(t, "the summary", p.Show().Summary, "Confined by "+string(kind)+", but for sandbox.write.")
		rig.Contains(t, "the doctor's findings", p.Okstra("doctor").Stdout, string(kind))
	})
}

func TestPlainModeNamesWhatTheBaseLacksAndGoesOnOnceItIsGiven(t *testing.T) {
	t.Parallel()
	p := rig.New(t, gittest.Files{"double.sh": "echo $1\n"})
	gittest.At(t, p.Home).Write(gittest.Files{"data/rates": ""})
	p.Configure("workers: [alpha, beta]\nqa: {test: cat ~/data/rates}")
	fixed := gittest.Files{"double.sh": "echo $(($1 * 2))\n", "double_test.sh": `[ "$(sh double.sh 3)" = 6 ]`}
	fixWith(t, p, fixed, "double_test.sh", "sh double_test.sh", "--action", "skip").Want(3, "sandbox.read: [~/data/rates]")
	rig.Equal(t, "workers paid for beside the base", len(p.Calls()), len(p.Calls(schemas.StepExecute)))

	p.Write(gittest.Files{".okstra/config.yaml": "sandbox: {read: [~/data/rates]}"})
	p.Okstra("trust").Want(0, "sandbox.read")
	p.Okstra("resume", task).Want(0)
	rig.Equal(t, "writers paid for in all", len(p.Calls(schemas.StepExecute)), 2)
}
