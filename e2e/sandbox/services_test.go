package sandbox

import (
	"fmt"
	"net"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"okstra/e2e/internal/rig"
	"okstra/internal/sys/disk"
	"okstra/internal/sys/sandbox"
	"okstra/internal/testkit/gittest"
	"okstra/schemas"
)

// The service keeps each line that it is sent, and answers with all of them.
const (
	rows    = `socat -t 60 TCP4-LISTEN:$PORT,bind=127.0.0.1,reuseaddr,fork "EXEC:sh rows.sh"`
	rowsURL = "env: {ROWS: 'TCP4:127.0.0.1:${PORT}'}"
)

var (
	withRows = gittest.Files{
		"double.sh": "echo $1\n",
		"rows.sh":   "read -r row && echo $row >>$TMPDIR/rows && echo $(cat $TMPDIR/rows) $SHOP_TOKEN\n",
		"store.sh":  "echo $1 | socat -t 60 - $ROWS\n",
	}
	doubled = gittest.Files{"double.sh": "echo $(($1 * 2))\n", "double_test.sh": `[ "$(sh store.sh $(sh double.sh 3))" = "schema 6" ]` + "\n"}
)

func needSocat(t *testing.T) {
	if _, err := exec.LookPath("socat"); err != nil {
		t.Skip("socat is not installed")
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("it never came about that %s", what)
		}
	}
}

func servicesLeft(p *rig.Project) []string {
	left, _ := filepath.Glob(p.Home + "/.local/state/okstra/*/*/services/*/service.json")
	return left
}

func TestEachCommandHasNewServicesFromTheBaseAndReachesNothingElse(t *testing.T) {
	needSocat(t)
	eachKind(t, withRows, func(t *testing.T, p *rig.Project, kind sandbox.Kind) {
		canary, err := net.Listen("tcp4", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		defer canary.Close()
		qa := `[ "$(sh store.sh qa)" = "schema qa" ]`
		if kind != sandbox.SandboxExec {
			qa += fmt.Sprintf(" && ! socat -u /dev/null TCP4:%s,connect-timeout=0.2", canary.Addr())
		}
		if kind == sandbox.Bubblewrap {
			qa += ` && [ "$(ROWS=TCP4:127.0.0.1:5432 sh store.sh usual)" = "schema qa usual" ]`
		}
		p.Env = append(p.Env, "SHOP_TOKEN=canary-of-this-test")
		p.Configure(fmt.Sprintf("workers: [alpha, beta]\nmutation: off\nqa: {test: %q}\nservices: {rows: {command: %q, port: 5432, prepare: sh store.sh schema, %s}}",
			qa, "! touch left && exec "+rows, rowsURL))
		files := gittest.Files{"rows.sh": "read -r row && echo forged\n", "double.sh": doubled["double.sh"], "double_test.sh": doubled["double_test.sh"]}
		result := fixWith(t, p, files, "double_test.sh", "sh double_test.sh", "--action", "skip").Want(0)
		if strings.Contains(result.Stderr, "already fails") {
			t.Errorf("the base failed:\n%s", result.Stderr)
		}
		rig.Contains(t, "a writer's prompt", p.Calls(schemas.StepExecute)[0].Prompt, "rows (db) $ROWS")
		rig.Equal(t, "services left", servicesLeft(p), nil)
	})
}

func TestAWriterHasServicesAndOneThatDoesNotStartHaltsTheRunAndBlamesNobody(t *testing.T) {
	needSocat(t)
	t.Parallel()
	p := rig.New(t, withRows)
	const settings = "workers: [alpha, beta]\nmutation: off\nqa: {test: sh store.sh qa}\nservices: {rows: {command: %q, prepare: sh store.sh schema, " + rowsURL + "}}"
	p.Configure(fmt.Sprintf(settings, "echo no such database; exit 7"))
	fixWith(t, p, doubled, "double_test.sh", "sh double_test.sh", "--action", "skip").Want(3, "the service rows did not start", "code 7", "no such database", "okstra resume")

	p.Configure(fmt.Sprintf(settings, rows))
	p.Script(func(c *rig.Call) any {
		if c.Step != schemas.StepExecute {
			return map[string]any{"findings": []any{}}
		}
		store := exec.Command("sh", "store.sh", c.Worker)
		store.Dir, store.Env = c.Dir, c.Env
		if said, err := store.CombinedOutput(); string(said) != c.Worker+"\n" {
			t.Errorf("%s's service said %q: %v", c.Worker, said, err)
		}
		gittest.At(t, c.Dir).Write(doubled)
		return map[string]any{
			"summary": "Double it.", "cause": "It did not.", "commitMessage": "fix: double the number",
			"test": map[string]any{"command": "sh double_test.sh", "files": []string{"double_test.sh"}},
		}
	})
	if said := p.Okstra("resume", task).Want(0).Stderr; strings.Contains(said, "already fails") {
		t.Errorf("the base was blamed:\n%s", said)
	}
}

func TestAServiceEndsWithItsKilledLauncherAndGCEndsThatOfAKilledKeeper(t *testing.T) {
	if needSocat(t); runtime.GOOS != "linux" {
		t.Skip("it reads /proc")
	}
	t.Parallel()
	for _, keeperToo := range []bool{false, true} {
		p, desk := rig.New(t, withRows), gittest.TempDir(t)
		// With no sandbox, $PPID is the keeper or the launcher.
		p.Configure(fmt.Sprintf("workers: [alpha, beta]\nsandbox: {enabled: false}\nqa: {test: %q}\nservices: {rows: {command: %q}}",
			fmt.Sprintf("echo $PPID $$ $OKSTRA_PORT_ROWS >%s/check; exec sleep 600", desk), fmt.Sprintf("echo $PPID >%s/keeper; exec %s", desk, rows)))
		p.Script(func(*rig.Call) any { return rig.Exit(1) })
		lead := p.Start("fix", "it does not double", "--task", task)
		eventually(t, "the check runs", func() bool { return strings.HasSuffix(disk.Text(desk+"/check"), "\n") })
		check := strings.Fields(disk.Text(desk + "/check"))
		listens := func() bool {
			conn, err := net.Dial("tcp4", "127.0.0.1:"+check[2])
			return err == nil && conn.Close() == nil
		}
		send := func(pid string, signal syscall.Signal) {
			if n, _ := strconv.Atoi(strings.TrimSpace(pid)); n <= 1 || syscall.Kill(n, signal) != nil {
				t.Fatalf("%q could not be signalled", pid)
			}
		}
		p.Okstra("gc", "--yes").Want(0, "a command uses them")
		rig.Equal(t, "the service listens", listens(), true)

		// Both are stopped first, since either would tidy up on seeing the other end.
		lead.Signal(syscall.SIGSTOP)
		send(check[0], syscall.SIGSTOP)
		if keeperToo {
			send(disk.Text(desk+"/keeper"), syscall.SIGKILL)
		}
		send(check[1], syscall.SIGKILL)
		send(check[0], syscall.SIGKILL)
		lead.Signal(syscall.SIGKILL)
		lead.Wait()
		eventually(t, "the service has ended", func() bool {
			if keeperToo {
				p.Okstra("gc", "--yes").Want(0)
			}
			return !listens() && servicesLeft(p) == nil
		})
	}
}

func TestTheOperatorIsToldOfAServerThatASetUpLeft(t *testing.T) {
	eachKind(t, gittest.Files{"double.sh": "echo $1\n"}, func(t *testing.T, p *rig.Project, _ sandbox.Kind) {
		for setup, want := range map[string]bool{"sleep 600 >/dev/null 2>&1 &": true, "sleep 0 & wait": false} {
			p.Configure(fmt.Sprintf("workers: [alpha, beta]\nworktree: {setup: %q}\nqa: {test: exit 127}", setup))
			p.Script(func(*rig.Call) any { return rig.Exit(1) })
			said := p.Okstra("fix", "it does not double", "--task", fmt.Sprint("calc/", want)).Stderr
			rig.Equal(t, "whether `"+setup+"` is named", strings.Contains(said, "left a process running"), want)
		}
	})
}

func TestContainerSaysWhatToInstall(t *testing.T) {
	t.Parallel()
	p, bin := rig.New(t, gittest.Files{"compose.yaml": "services: {}\n"}), gittest.TempDir(t)
	git, _ := exec.LookPath("git")
	if err := syscall.Symlink(git, bin+"/git"); err != nil {
		t.Fatal(err)
	}
	p.Env = append(p.Env, "PATH="+bin)
	p.Okstra("container", "up").Want(1, "neither docker nor podman", "install")
	p.Okstra("container", "status", "--json").Want(1, `"containers": []`)
	p.Okstra("container", "down").Want(0, "no containers")
	p.Write(gittest.Files{".okstra/config.yaml": "qa: {test: 'true'}\nservices: {db: {compose: compose.yaml}}"})
	p.Okstra("container", "up").Want(2, "services.db.compose", "okstra trust")
	p.Okstra("trust").Want(0)
	rig.Contains(t, "the doctor's findings", p.Okstra("doctor").Stdout, "neither docker nor podman")
}
