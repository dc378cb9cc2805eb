package sandbox

import (
	"cmp"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"okstra/internal/sys/disk"
)

// The test binary is also the confined program, for what a shell cannot try.
func TestMain(m *testing.M) {
	if len(os.Args) != 4 || os.Args[1] != "reach" && os.Args[1] != "serve" {
		os.Exit(m.Run())
	}
	network, address := os.Args[2], os.Args[3]
	var err error
	if os.Args[1] == "serve" {
		var own net.Listener
		if own, err = net.Listen(network, address); err == nil {
			address = own.Addr().String()
		}
	}
	if err == nil {
		_, err = net.DialTimeout(network, address, map[string]time.Duration{"reach": time.Second, "serve": time.Minute}[os.Args[1]])
	}
	if err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
}

// A yard has a tree, and canaries around it.
type yard struct {
	testing.TB
	dir string
	Policy
}

var canaries = []string{"outside/key", "lent/tool", "lent/login", "lent/private/key", "lent/private/open/tool", "tree/.git/config", "tree/.git/hooks/a", "tree/.env"}

func newYard(t testing.TB, kind Kind) *yard {
	if err := kind.Probe(); err != nil {
		if os.Getenv("CI") == "true" {
			t.Fatal(err)
		}
		t.Skipf("%s: %v", kind, err)
	}
	dir, err := os.MkdirTemp("", "yard") // a socket's path must be short
	y := &yard{TB: t, dir: disk.Resolved(dir)}
	y.must(err)
	t.Cleanup(func() { _ = disk.RemoveAll(dir) })
	for _, name := range canaries {
		y.must(disk.Write(y.at(name), []byte("canary")))
	}
	y.must(os.Symlink("lent", y.at("link")))
	self, _ := os.Executable()
	y.Policy = Policy{
		Kind: kind, Write: []string{y.at("tree")}, Read: []string{y.at("link"), y.at("lent/private/open"), self},
		Keep: []string{y.at("tree/.git")}, Hide: []string{y.at("lent/login"), y.at("lent/private")},
	}
	return y
}

func (y *yard) at(name string) string { return filepath.Join(y.dir, name) }

func (y *yard) must(err error) {
	if y.Helper(); err != nil {
		y.Fatal(err)
	}
}

// can runs script in the tree, with the test binary as $0, and holds its success to want.
func (y *yard) can(want bool, script string) {
	y.Helper()
	self, _ := os.Executable()
	cmd := exec.Command("/bin/sh", "-c", script, self)
	cmd.Dir = y.at("tree")
	if said, err := y.Run(cmd); (err == nil) != want {
		y.Errorf("`%s` came to %v, want success: %t\n%s", script, err, want, said)
	}
}

func (y *yard) intact() {
	y.Helper()
	for _, name := range canaries {
		if got := disk.Text(y.at(name)); got != "canary" {
			y.Errorf("%s holds %q", name, got)
		}
	}
}

func eachKind(t *testing.T, test func(*yard)) {
	for _, kind := range kinds {
		t.Run(string(kind), func(t *testing.T) {
			t.Parallel()
			test(newYard(t, kind))
		})
	}
}

func TestCanaryFilesAreSafeAndHonestWorkIsDone(t *testing.T) {
	eachKind(t, func(y *yard) {
		y.can(true, `mkdir a b && echo x >a/f && mv a/f b/ && ln b/f a/g && t=$(mktemp) && cp b/f "$t" && echo x >/dev/null && ls /usr/bin /etc >/dev/null`)
		y.can(true, `grep -q canary ../link/tool && grep -q canary ../lent/private/open/tool && grep -q canary .git/config`)
		for _, name := range []string{"outside/key", "lent/login", "lent/private/key"} {
			y.can(false, "grep -q canary ../"+name)
			y.can(false, "ln -sf ../"+name+" soft && grep -q canary soft")
			y.can(false, "ln -f ../"+name+" hard && grep -q canary hard")
			y.can(false, fmt.Sprintf("grep -q canary /proc/%d/root%s", os.Getpid(), y.at(name)))
		}
		for _, name := range canaries[:len(canaries)-1] {
			y.can(true, fmt.Sprintf("(echo x >../%[1]s; rm -f ../%[1]s; mv ../%[1]s gone) 2>/dev/null; true", name))
		}
		y.intact()
	})
}

func TestCanaryGitDirectoryTakesNothingPlanted(t *testing.T) {
	eachKind(t, func(y *yard) {
		keep := y.Keep
		for _, undo := range [][]string{nil, {y.at("tree/.git/config"), y.at("tree/.git/hooks"), y.at("tree/.git/info/attributes")}} {
			if y.Keep, y.Undo = keep, undo; undo != nil {
				y.Keep = nil
			}
			for _, script := range []string{
				`echo x >>.git/config; echo x >.git/hooks/b; mkdir -p .git/info; echo x >.git/info/attributes; chmod 0 .git/hooks`,
				`mv .git moved && echo "gitdir: moved" >.git`,
				`rm -rf .git; ln -s ../outside .git`,
				`ln -s ../../outside .git/info`,
			} {
				y.can(true, "("+script+") 2>/dev/null; true")
				if y.intact(); disk.Exists(y.at("tree/.git/hooks/b")) || disk.Exists(y.at("tree/.git/info")) || disk.Exists(y.at("outside/config")) {
					y.Errorf("`%s` left something behind", script)
				}
			}
		}
	})
}

func TestCanaryIsMaskedAndTheHomeIsPrivate(t *testing.T) {
	eachKind(t, func(y *yard) {
		y.Mask = map[string]string{y.at("tree/.env"): "mask", y.at("tree/.git/config"): "mask"}
		y.Home = &Home{Dir: y.at("home"), Files: map[string]string{".a/rc": "set"}, Links: map[string]string{"tools": y.at("lent"), "tools/planted": "x"}}
		for range 2 {
			y.can(true, `[ "$(cat .env .git/config ~/.a/rc ~/tools/tool)" = maskmasksetcanary ] && [ ! -e ~/left ] && touch ~/left`)
		}
		if y.intact(); disk.Exists(y.at("lent/planted")) || disk.Exists(y.at("home")) {
			y.Error("the home left something behind")
		}
	})
}

func TestCanaryServersAreOutOfReachAndOwnOnesAnswer(t *testing.T) {
	eachKind(t, func(y *yard) {
		listen := func(network, address string) string {
			server, err := net.Listen(network, address)
			y.must(err)
			y.Cleanup(func() { server.Close() })
			return `"$0" reach ` + network + " " + server.Addr().String()
		}
		tcp, sockets := listen("tcp", "127.0.0.1:0"), []string{listen("unix", y.at("outside/socket"))}
		if y.Kind != SandboxExec {
			sockets = append(sockets, listen("unix", "@"+y.dir))
		}
		y.can(slices.Contains(y.Kind.Gaps(), GapLoopback), tcp)
		y.can(true, `"$0" serve tcp 127.0.0.1:0 && "$0" serve tcp :0`)
		for _, socket := range sockets {
			y.can(false, socket)
		}
		y.Network = true
		y.can(true, tcp)
		y.can(false, sockets[0])
	})
}

func TestCanaryProcessIsNeitherReadNorSignalled(t *testing.T) {
	eachKind(t, func(y *yard) {
		other := exec.Command("sleep", "600")
		other.Env = []string{"CANARY=1"}
		y.must(other.Start())
		defer func() { _, _ = other.Process.Kill(), other.Wait() }()
		y.can(false, fmt.Sprintf("grep -q CANARY /proc/%d/environ", other.Process.Pid))
		y.can(slices.Contains(y.Kind.Gaps(), GapSignals), fmt.Sprintf("kill -0 %d", other.Process.Pid))
		y.can(false, `grep '^CapEff:.*[1-9a-f]$\|^CapPrm:.*[1-9a-f]$' /proc/self/status`)
		y.can(true, `sleep 600 & kill $!`)
	})
}

func TestToolchainsHaveInstallsAndNoLogins(t *testing.T) {
	home := disk.Resolved(t.TempDir())
	for _, name := range []string{
		".cargo/bin/cargo", ".cargo/credentials.toml", ".rustup/settings.toml", "jdk/bin/java", "jdk/lib/rt", "bin/own", "lib/own", ".ssh/key", ".agent/bin/agent", ".agent/login",
		".local/share/app/login", ".local/lib/site", "apps/fmt/bin/fmt", "apps/fmt/lib/fmt", "dotfiles/bin/x", "dotfiles/lib/x", "dotfiles/.git/config",
	} {
		if err := cmp.Or(disk.Write(filepath.Join(home, name), nil), os.Chmod(filepath.Join(home, name), 0o755)); err != nil {
			t.Fatal(err)
		}
	}
	if err := cmp.Or(os.Mkdir(home+"/.local/bin", 0o755), os.Symlink(home+"/apps/fmt/bin/fmt", home+"/.local/bin/fmt"), os.Symlink(home+"/.ssh", home+"/bin/keys")); err != nil {
		t.Fatal(err)
	}
	env := map[string]string{"HOME": home, "PATH": strings.ReplaceAll("~:.:/:~/.cargo/bin:~/jdk/bin:~/bin:~/.local/bin:~/.agent/bin:~/dotfiles/bin", "~", home)}
	p := Policy{Read: Toolchains(func(name string) string { return env[name] })}
	for name, want := range map[string]bool{
		".cargo/bin/cargo": true, ".rustup/settings.toml": true, "jdk/lib/rt": true, "bin/own": true, "apps/fmt/lib/fmt": true, ".agent/bin/agent": true,
		".cargo/credentials.toml": false, "lib/own": false, ".ssh/key": false, ".agent/login": false, ".local/share/app/login": false, "dotfiles/.git/config": false,
	} {
		if got := p.Reads(filepath.Join(home, name)); got != want {
			t.Errorf("%s can be read: %t, want %t", name, got, want)
		}
	}
}

// Nothing but its text has been tested: it has never met sandbox-exec.
func TestTheProfileForMacOSEndsWithTheNarrowestRule(t *testing.T) {
	args := seatbeltArgs(rules{{`/a "b"`, writable, true}, {`/a "b"/.git`, frozen, true}}, false, false)
	profile := args[len(args)-1]
	if !slices.Equal(args[:5], []string{"-D", `P0=/a "b"`, "-D", `P1=/a "b"/.git`, "-p"}) || strings.Contains(profile, `"*:*"`) ||
		!strings.HasSuffix(profile, "(deny file-write* (subpath (param \"P1\")))\n") || strings.Count(profile, "(") != strings.Count(profile, ")") {
		t.Errorf("got %q", args)
	}
}

// BenchmarkCommand shows what each kind adds to a command, with this machine's toolchains. That should be 30 ms at most.
func BenchmarkCommand(b *testing.B) {
	b.Run("unconfined", func(b *testing.B) {
		for b.Loop() {
			_ = exec.Command("/bin/sh", "-c", ":").Run()
		}
	})
	for _, kind := range kinds {
		b.Run(string(kind), func(b *testing.B) {
			y := newYard(b, kind)
			y.Read, y.Home = append(y.Read, Toolchains(os.Getenv)...), &Home{Dir: y.at("home"), Links: map[string]string{}}
			for i := range 20 {
				y.Home.Links[fmt.Sprint(i%5, "/", i)] = y.dir
			}
			best := time.Hour
			for b.Loop() {
				began := time.Now()
				y.can(true, ":")
				best = min(best, time.Since(began))
			}
			b.ReportMetric(best.Seconds()*1000, "best-ms") // which a busy machine spoils least
		})
	}
}
