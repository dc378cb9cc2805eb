package sandbox

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"okstra/internal/sys/disk"
)

// again runs some of these tests in another process, which script starts as "$@", and returns what they printed.
func again(t *testing.T, as *syscall.SysProcAttr, script, tests string, env ...string) string {
	t.Parallel()
	y := newYard(t, Bubblewrap)
	self, _ := os.Executable()
	copied := filepath.Join(y.dir, "test")
	y.must(exec.Command("sh", "-c", `cp "$0" "$1" && chmod 755 "$1" "$2"`, self, copied, y.dir).Run())
	cmd := exec.Command("sh", "-c", script, "sh", copied, "-test.v", "-test.run", tests)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = "/", append([]string{"PATH=/usr/bin:/bin"}, env...), as
	said, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, said)
	}
	return string(said)
}

func TestTheCanariesAreSafeFromAUserWhoIsNotRoot(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("the other tests have shown it")
	}
	const nobody = 65534
	again(t, &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}, `exec "$@"`, "^TestCanary", "CI="+os.Getenv("CI"))
}

// The limit is that of the test's own namespace, and holds nowhere else.
func TestWithUserNamespacesOffLandlockTakesOver(t *testing.T) {
	if !disk.Exists("/proc/sys/user/max_user_namespaces") || Landlock.Probe() != nil {
		t.Skip("this kernel lacks one of the two")
	}
	own := &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}}, GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	said := again(t, own, `echo 0 >/proc/sys/user/max_user_namespaces && echo 0 >/proc/sys/user/max_mnt_namespaces && exec "$@"`, "^TestCanary|^TestDetect")
	if !strings.Contains(said, "found Landlock") || !strings.Contains(said, "PASS: TestCanaryServersAreOutOfReachAndOwnOnesAnswer/Landlock") {
		t.Error(said)
	}
}

func TestDetectSaysWhyItPassedOverAStrongerKind(t *testing.T) {
	kind, why := Detect()
	if t.Log("found", kind); (kind == Bubblewrap) != (why == nil) {
		t.Errorf("got %q and %v", kind, why)
	}
}

func TestAProgramThatConfinesNothingFailsTheProbe(t *testing.T) {
	bin := t.TempDir()
	t.Setenv("PATH", bin)
	for script, want := range map[string]string{`until [ "$1" = -- ]; do shift; done; shift; TMPDIR=$PWD exec "$@"`: "be read", "exit 0": "ran nothing"} {
		if err := os.WriteFile(filepath.Join(bin, "bwrap"), []byte("#!/bin/sh\n"+script), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := Bubblewrap.Probe(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
