package toolchain

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"okstra/internal/config"
	"okstra/internal/sys/disk"
	"okstra/internal/testkit/gittest"
)

func TestHowFarAChangeSwaysASetUp(t *testing.T) {
	prepares := func(script string) gittest.Files {
		return gittest.Files{"package.json": `{"scripts": {"prepare": "` + script + `", "test": "node test.js"}, "dependencies": {"a": "1"}}`}
	}
	const pip = "python3 -m venv .venv && .venv/bin/pip install -q -e ."
	for _, c := range []struct {
		line    string
		files   gittest.Files
		changed string
		want    Sway
	}{
		{"npm ci", prepares("husky"), "test.js", NoSway},
		{"npm ci", prepares("tsc"), "src/a.ts", MayRun},
		{"npm ci", prepares("node tools/build.js"), "tools/build.js", Steers},
		{"npm ci", nil, "web/package.json", Steers},
		{"npm ci", nil, "package-lock.json", Steers},
		{"npm ci", nil, ".npmrc", Steers},
		{"npm ci", nil, "node_modules/.bin/husky", Steers},
		{"cd web && pnpm install --frozen-lockfile", nil, "web/a.ts", NoSway},
		{"go mod download && cargo fetch --locked", nil, "main.go", NoSway},
		{"cargo fetch", nil, ".cargo/config.toml", Steers},
		{"go generate ./...", nil, "main.go", MayRun},
		{"make deps", nil, "Makefile", Steers},
		{"./bin/setup", nil, "bin/setup", Steers},
		{"./bin/setup", nil, "lib/a.rb", MayRun},
		{"./bin/npm ci", nil, "bin/npm", Steers},
		{pip, gittest.Files{"cart.py": ""}, "cart.py", NoSway},
		{pip, nil, "logging.py", MayRun},
		{pip, gittest.Files{"setup.py": ""}, "shop/cart.py", MayRun},
	} {
		dir := gittest.At(t, t.TempDir())
		dir.Write(c.files)
		if got := SwayOf(dir.Dir, dir.Dir, c.line, slices.Collect(maps.Keys(c.files)), []string{c.changed}); got != c.want {
			t.Errorf("`%s` with %s changed: got %d, want %d", c.line, c.changed, got, c.want)
		}
	}
}

func newKit(t *testing.T, inHome gittest.Files, environ ...string) (*Kit, gittest.Repo) {
	home := gittest.At(t, gittest.TempDir(t))
	home.Write(inHome)
	home.Write(gittest.Files{"shop/go.mod": "", "shop/.npmrc": "//r.invalid/:_authToken=${SHOP_KEY}"})
	return NewKit(Caches{Dir: home.Dir + "/caches", Root: home.Dir + "/shop", Environ: append(environ, "HOME="+home.Dir)}), home
}

func TestDownloadsAreLentAsLinksThatLeadNowhereElse(t *testing.T) {
	const module, zip = "go/pkg/mod/a.invalid/list@v1", "go/pkg/mod/cache/download/a.invalid/list/@v/v1"
	k, home := newKit(t, gittest.Files{module + "/a.go": "lent", zip + ".zip": "lent", zip + ".lock": "", "go/pkg/mod/cache/vcs/x/config": "", "go/pkg/mod/b.invalid/b@v1/b.go": "", "keys/key": ""})
	shelf := k.shelf(ChecksShelf)
	if err := os.MkdirAll(shelf+"/go/pkg/mod", 0o755); err != nil || os.Symlink(home.Dir+"/keys", shelf+"/go/pkg/mod/b.invalid") != nil || k.Stock(ChecksShelf) != nil {
		t.Fatal("the shelf could not be stocked")
	}
	if disk.Text(filepath.Join(shelf, module, "a.go"))+disk.Text(filepath.Join(shelf, zip+".zip")) != "lentlent" {
		t.Error("the module was not lent")
	}
	for _, path := range []string{filepath.Join(shelf, zip+".lock"), shelf + "/go/pkg/mod/cache/vcs", home.Dir + "/keys/b@v1"} {
		if disk.Exists(path) {
			t.Error(path, "is there")
		}
	}
	p := k.Outfit(home.Dir+"/private", config.Sandbox{}, Use{Shelf: ChecksShelf}).Policy
	if lent := filepath.Join(shelf, module); !p.Reads(lent) || p.Writes(lent) || !p.Writes(shelf) || p.Writes(k.shelf(LoginsShelf)) || p.Reads(home.Dir+"/go/pkg/mod/cache/vcs") {
		t.Errorf("the policy is %+v", p)
	}
	if os.RemoveAll(filepath.Join(home.Dir, module)) != nil || k.Stock(ChecksShelf) != nil || disk.Exists(filepath.Join(shelf, module)) {
		t.Error("a link to what the operator has deleted stays in the way")
	}
}

func TestOnlyASetUpWithLoginsKeepsThoseOfRegistries(t *testing.T) {
	login := "me:" + strings.Repeat("x", 9) + "@"
	k, home := newKit(t, gittest.Files{".config/pip/pip.conf": "[global]\nindex-url = https://" + login + "r.invalid/\n", ".netrc": "canary"},
		"NPM_TOKEN=1", "SHOP_KEY=1", "CLOUD_SECRET=1", "DB_PASSWORD=1", "SSH_AUTH_SOCK=1", "TMUX=1", "LANG=C", "HTTPS_PROXY=http://"+login+"p.invalid")
	online := config.Sandbox{Env: []string{"DB_PASSWORD"}, Network: new(true)}
	for _, c := range []struct {
		allowed          config.Sandbox
		loginsFor, unset string
	}{
		{config.Sandbox{}, "", "NPM_TOKEN CLOUD_SECRET DB_PASSWORD SSH_AUTH_SOCK TMUX HTTPS_PROXY"},
		{online, "", "NPM_TOKEN CLOUD_SECRET SSH_AUTH_SOCK TMUX"},
		{online, "npm ci", "CLOUD_SECRET SSH_AUTH_SOCK TMUX"},
	} {
		use, has := Use{Shelf: ChecksShelf}, c.loginsFor != ""
		if has {
			use = Use{LoginsShelf, c.loginsFor}
		}
		o := k.Outfit(home.Dir+"/private", c.allowed, use)
		if got := strings.Join(o.Unset, " "); got != c.unset || slices.Contains(o.Set, "SHOP_KEY=") == has {
			t.Errorf("%+v unsets %s and sets %q", c, got, o.Set)
		}
		if c.allowed.Online() && slices.Contains(o.Set, "HTTPS_PROXY=http://p.invalid") == has {
			t.Errorf("%+v sets %q", c, o.Set)
		}
		files := o.Policy.Home.Files
		if pip := files[".config/pip/pip.conf"]; !strings.Contains(pip, "r.invalid") || strings.Contains(pip, login) != has || (files[".netrc"] != "") != has {
			t.Errorf("%+v has the files %q", c, files)
		}
	}
}

func TestAShelfIsLentOnlyWhatEarlierOnesHave(t *testing.T) {
	k, home := newKit(t, gittest.Files{
		"caches/checks/go/pkg/mod/a.invalid/a@v1/a.go": "fetched", "caches/workers/go/pkg/mod/b.invalid/b@v1/b.go": "forged",
		"caches/workers/go/pkg/mod/cache/download/b.invalid/b/@v/v1.zip": "held to go.sum",
	})
	if k.Stock(ChecksShelf) != nil || k.Stock(WorkersShelf) != nil {
		t.Fatal("the shelves could not be stocked")
	}
	checks, workers := k.shelf(ChecksShelf), k.shelf(WorkersShelf)
	ofWorker := k.Outfit(home.Dir+"/private", config.Sandbox{}, Use{Shelf: WorkersShelf}).Policy
	if lent := workers + "/go/pkg/mod/a.invalid/a@v1/a.go"; !ofWorker.Reads(lent) || disk.Text(lent) != "fetched" || ofWorker.Writes(lent) || ofWorker.Writes(checks) {
		t.Errorf("a worker's policy is %+v", ofWorker)
	}
	check := k.Outfit(home.Dir+"/private", config.Sandbox{}, Use{Shelf: ChecksShelf})
	if disk.Exists(checks+"/go/pkg/mod/b.invalid") || check.Policy.Reads(workers+"/go/pkg/mod/b.invalid") ||
		!slices.Contains(check.Set, "GOPROXY=file://"+workers+"/go/pkg/mod/cache/download,off") {
		t.Errorf("a check gets %+v", check)
	}
}

func TestNpmEndsWithItsErrorAndNotWithNewsOfItself(t *testing.T) {
	k, home := newKit(t, nil, "npm_config_update_notifier=true")
	if o := k.Outfit(home.Dir+"/private", config.Sandbox{}, Use{Shelf: ChecksShelf}); environment(o.Set).get("npm_config_update_notifier") != "false" {
		t.Errorf("it sets %q", o.Set)
	}
}

func TestYarnReachesItsPackagesThroughNoLink(t *testing.T) {
	kit, home := newKit(t, nil)
	o := kit.Outfit(home.Dir+"/private", config.Sandbox{}, Use{Shelf: ChecksShelf})
	if got, want := environment(o.Set).get("YARN_GLOBAL_FOLDER"), o.Policy.Home.Links[".yarn/berry"]; got != want || want == "" {
		t.Errorf("YARN_GLOBAL_FOLDER is %q, and the link leads to %q", got, want)
	}
}
