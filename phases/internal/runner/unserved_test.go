package runner

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"okstra/dispatch"
	"okstra/internal/run"
	"okstra/internal/testkit/gittest"
	"okstra/internal/toolchain/testoutput"
	"okstra/schemas"
)

func TestWhichServerACommandLacks(t *testing.T) {
	r := newRig(t)
	r.repo.Write(gittest.Files{"compose.yaml": `services: {db: {ports: ["5544:5432"]}, web: {ports: ["8080:8080"]}}`})
	for output, want := range map[string]string{
		"Error: connect ECONNREFUSED ::1:5432":                                                    "port: 5432",
		`connection to server at "localhost" (127.0.0.1), port 5432 failed: Connection refused`:   "port: 5432",
		"Connection to localhost:5432 refused. Check that the hostname and port are correct":      "port: 5432",
		"Error 111 connecting to localhost:6379. Connection refused.":                             "port: 6379",
		`(2003, "Can't connect to MySQL server on 'localhost' ([Errno 111] Connection refused)")`: "port: 3306",
		"dial tcp 127.0.0.1:5544: connect: connection refused":                                    "compose: compose.yaml",
		"dial tcp 127.0.0.1:8080: connect: connection refused":                                    "",
		"connect ECONNREFUSED 127.0.0.1:41234\n at app.js:5432\n9200 ms":                          "",
		"want localhost:5432, got localhost:5433":                                                 "",
	} {
		if l := r.runner.lackOf(Result{Result: run.Result{Output: output}}); !strings.Contains(l.mends, want) || l.only != (want != "") {
			t.Errorf("%q lacks %+v, want %q", output, l, want)
		}
	}
	mixed := Result{Result: run.Result{Output: "connect ECONNREFUSED ::1:5432"}}
	mixed.Report.Tests = []testoutput.Test{{Status: testoutput.Fail, Said: mixed.Output}, {Status: testoutput.Fail, Said: "want 4, got 2"}}
	if l := r.runner.lackOf(mixed); l.port != "5432" || l.only {
		t.Errorf("a suite with a failure of its own lacks %+v", l)
	}
}

func TestAMissingServerPausesTheRunUntilItIsThere(t *testing.T) {
	r := newRig(t)
	flags := gittest.At(t, gittest.TempDir(t))
	r.allowed.Read = []string{flags.Dir}
	r.resume()
	line := "test -e " + flags.Dir + "/up || { echo connect ECONNREFUSED 127.0.0.1:5432; false; }"
	c := Command{Line: line, Tree: Tree{Commit: r.head.Commit}, Trusted: []string{line}}
	r.refuses(c, schemas.AwaitingInput, "It needs services: {db: {port: 5432")

	flags.Write(gittest.Files{"up": ""})
	r.resume()
	r.prints(c, "")
}

func TestTheOperatorMayGoOnWithoutAServer(t *testing.T) {
	r := newRig(t)
	r.answer = Allow
	r.resume()
	line := "echo connect ECONNREFUSED 127.0.0.1:5432; false"
	result, err := r.runner.Run(t.Context(), Command{Line: line, Tree: Tree{Commit: r.head.Commit}, Trusted: []string{line}})
	if said := strings.Join(r.journal.State().Notices, "\n"); err != nil || result.ExitCode != 1 || !strings.Contains(said, "no server on port 5432") {
		t.Errorf("exit code %d, %v, and %q", result.ExitCode, err, said)
	}
}

func TestAReaderGetsTheEnvironmentOfChecksButNothingOfAStrangersTree(t *testing.T) {
	r := newRig(t)
	venv := gittest.Files{".venv/pyvenv.cfg": "", ".venv/bin/python": "", "mise.toml": ""}
	tree := gittest.At(t, gittest.TempDir(t))
	r.repo.Write(venv)
	tree.Write(venv)
	t.Setenv("VIRTUAL_ENV", "")
	for stranger, from := range map[bool]string{false: tree.Dir, true: r.repo.Dir} {
		jobs := []dispatch.Job{{Dir: tree.Dir, Home: gittest.TempDir(t), Write: true}, {Dir: tree.Dir, Home: gittest.TempDir(t)}}
		r.runner.Stranger = stranger
		r.must(r.runner.ConfineWorkers(t.Context(), jobs))
		job := jobs[1]
		finds := slices.ContainsFunc(job.Env, func(entry string) bool { return strings.HasPrefix(entry, "PATH="+filepath.Join(from, ".venv/bin")) })
		if !finds || stranger && strings.Contains(strings.Join(job.Env, " "), tree.Dir) {
			t.Errorf("stranger %v: the worker gets %q", stranger, job.Env)
		}
	}
}
