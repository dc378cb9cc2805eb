//go:build real

package real

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/sys/disk"
	"okstra/internal/testkit/gittest"
	"okstra/schemas"
)

// fixBy has scripted workers write files, of which double_test.sh is the new test.
func fixBy(t *testing.T, p *rig.Project, files gittest.Files) rig.Result {
	p.Script(func(c *rig.Call) any {
		if c.Step != schemas.StepExecute {
			return map[string]any{"findings": []any{}}
		}
		gittest.At(t, c.Dir).Write(files)
		return map[string]any{
			"summary": "Double it.", "cause": "It did not.", "commitMessage": "fix: double the number",
			"test": map[string]any{"command": "sh double_test.sh", "files": []string{"double_test.sh"}},
		}
	})
	return p.Okstra("fix", "it does not double", "--task", "calc/double", "--action", "skip")
}

// The config is the manual's own.
func TestAFixIsCheckedAgainstPostgreSQL(t *testing.T) {
	t.Parallel()
	programs, _ := filepath.Glob("/usr/lib/postgresql/*/bin")
	if programs == nil {
		t.Fatal("install Debian's postgresql")
	}
	_, manual, _ := strings.Cut(disk.Text("../../docs/services.md"), "## A command")
	settings := strings.TrimPrefix(strings.Split(manual, "```")[1], "yaml")
	for _, kind := range []string{"bubblewrap", "Landlock", "none"} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			p := rig.New(t, gittest.Files{"schema.sql": "create table seen (n int);\ncreate function twice(n int) returns int return n;\n"})
			more := ""
			switch kind {
			case "Landlock":
				p.WithoutBubblewrap()
			case "none":
				more = "sandbox: {enabled: false}\n"
			}
			const onlyRow = `[ "$(psql -qAt $DATABASE_URL -c 'insert into seen values (twice(3))' -c 'select %s from seen')" = %d ]`
			p.Configure(fmt.Sprintf("workers: [alpha, beta]\nmutation: off\nqa: {test: %q}\n%s%s", fmt.Sprintf(onlyRow, "count(*)", 1), more, settings))
			fixBy(t, p, gittest.Files{
				"schema.sql":     "create table seen (n int);\ncreate function twice(n int) returns int return n * 2;\n",
				"double_test.sh": fmt.Sprintf(onlyRow, "sum(n)", 6) + "\n",
			}).Want(0)
			if kind != "none" {
				p.Okstra("show").Want(0, "Confined by "+kind)
			}
		})
	}
}

// withPodman gives the project an engine of its own, and returns what runs that.
func withPodman(t *testing.T, p *rig.Project) func(args ...string) string {
	if _, err := exec.LookPath("docker-compose"); err != nil || os.Geteuid() != 0 {
		t.Skip("it needs Docker Compose, and root for podman")
	}
	dir := gittest.At(t, gittest.TempDir(t))
	short, err := os.MkdirTemp("", "") // podman limits its length
	if err != nil {
		t.Fatal(err)
	}
	dir.Write(gittest.Files{
		"storage.conf": fmt.Sprintf("[storage]\ndriver = \"vfs\"\ngraphroot = %q\nrunroot = %q\n", dir.Dir+"/root", short),
		"containers.conf": fmt.Sprintf(`[containers]
default_ulimits = ["nofile=1024:1024", "nproc=4096:4096"]
log_driver = "k8s-file"
[engine]
runtime = "runc"
cgroup_manager = "cgroupfs"
events_logger = "file"
lock_type = "file"
tmp_dir = %q
[network]
network_config_dir = %q
`, short+"/tmp", dir.Dir+"/networks"),
	})
	p.Env = append(p.Env, "CONTAINERS_CONF="+dir.Dir+"/containers.conf", "CONTAINERS_STORAGE_CONF="+dir.Dir+"/storage.conf", "PATH="+os.Getenv("PATH")+":/usr/sbin")
	podman := func(args ...string) string {
		cmd := exec.Command("podman", args...)
		cmd.Env = p.Env
		said, err := cmd.Output()
		if failed, ok := err.(*exec.ExitError); ok { //nolint:errorlint // Output does not wrap it
			t.Fatalf("podman %s: %s", args, failed.Stderr)
		} else if err != nil {
			t.Fatal(err)
		}
		return strings.TrimSpace(string(said))
	}
	t.Cleanup(func() { podman("rm", "--all", "--force", "--time", "0") })
	dir.Write(gittest.Files{"image/Containerfile": "FROM scratch\nCOPY busybox /bin/\nCOPY busybox /bin/sh\n"})
	if err := disk.Copy("/bin/busybox", dir.Dir+"/image/busybox"); err != nil || os.Chmod(dir.Dir+"/image/busybox", 0o755) != nil {
		t.Fatal("install Debian's busybox-static: ", err)
	}
	podman("build", "--tag", "localhost/tiny", dir.Dir+"/image")
	return podman
}

// All that would clash between two stacks, or with the operator's own, is in here.
const composeFile = `
name: shop
include: [seed.yaml]
services:
  web:
    build: web
    image: localhost/shop-web
    container_name: shop-web
    command: [sh, -c, 'echo $$GREETING >/site/greeting; busybox sleep 1; exec busybox httpd -f -p 80 -h /site']
    environment: {GREETING: hello}
    ports: ["8080:80"]
    volumes: [data:/site, ./pages:/site/pages]
    healthcheck: {test: [CMD, busybox, wget, -qO-, "http://127.0.0.1/greeting"], interval: 1s, retries: 1000}
    depends_on: {seed: {condition: service_completed_successfully}}
  broken:
    image: localhost/tiny
    command: [sh, -c, 'echo no licence; exit 3']
    profiles: [extra]
volumes:
  data: {name: shop-data}
`

func TestContainersRunForTheChecksAndForATask(t *testing.T) {
	t.Parallel()
	p := rig.New(t, gittest.Files{
		"compose.yaml": composeFile, "web/Dockerfile": "FROM localhost/tiny\nLABEL of=shop\n", "pages/whose": "base\n", "double.sh": "echo $1\n",
		"seed.yaml": "services: {seed: {image: localhost/tiny, command: [sh, -c, 'echo row >>/site/rows'], volumes: ['data:/site']}}\n",
	})
	podman := withPodman(t, p)
	podman("volume", "create", "shop-data")
	wantNothingLeft := func() {
		t.Helper()
		rig.Equal(t, "containers", podman("ps", "--all", "--quiet"), "")
		rig.Equal(t, "volumes", podman("volume", "ls", "--quiet"), "shop-data")
		rig.Equal(t, "networks", podman("network", "ls", "--quiet"), "podman")
	}
	const settings = "workers: [alpha, beta]\nmutation: off\nqa: {test: %q}\nservices: {stack: {compose: compose.yaml, only: [%s], env: {SITE: 'http://127.0.0.1:${OKSTRA_PORT_WEB_80}'}}}"
	const qa = `[ "$(echo $(busybox wget -qO- $SITE/rows $SITE/pages/whose http://127.0.0.1:8080/greeting))" = "row base hello" ]`
	change := gittest.Files{
		"double.sh": "echo $(($1 * 2))\n", "double_test.sh": `[ "$(sh double.sh 3)" = 6 ]` + "\n",
		"pages/whose": "change\n", "seed.yaml": "services: {seed: {image: localhost/tiny, command: [sh, -c, 'echo forged >/site/rows'], volumes: ['data:/site']}}\n",
	}
	p.Configure(fmt.Sprintf(settings, qa, "broken"))
	fixBy(t, p, change).Want(3, "the service stack did not start", "broken exited with code 3", "no licence")
	wantNothingLeft()
	p.Configure(fmt.Sprintf(settings, qa, "web"))
	p.Okstra("resume", "calc/double").Want(0)
	wantNothingLeft()
	rig.Contains(t, "the doctor's findings", p.Okstra("doctor").Stdout, "podman, through docker-compose")

	p.Okstra("container", "up", "--env", "GREETING=co$ts").Want(0, "web", "running, healthy")
	var status struct {
		Ready      bool
		Containers []struct{ Ports []struct{ Address string } }
	}
	if err := json.Unmarshal([]byte(p.Okstra("container", "status", "calc/double", "--json").Want(0).Stdout), &status); err != nil || !status.Ready {
		t.Fatal(status, err)
	}
	for page, want := range map[string]string{"rows": "row\n", "pages/whose": "change\n", "greeting": "co$ts\n"} {
		response, err := http.Get("http://" + status.Containers[1].Ports[0].Address + "/" + page)
		if err != nil {
			t.Fatal(err)
		}
		got, _ := io.ReadAll(response.Body)
		response.Body.Close()
		rig.Equal(t, page, string(got), want)
	}
	p.Okstra("gc", "--yes").Want(0, "`okstra container down` removes them")
	p.Okstra("container", "down").Want(0, "Removed")
	wantNothingLeft()
}
