package secret

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"okstra/internal/testkit/gittest"
)

func TestMain(m *testing.M) {
	gittest.Isolate()
	os.Exit(m.Run())
}

func utf16(s string) string {
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(s)
	return wide
}

func TestTheSecretsOfCopiedFiles(t *testing.T) {
	const password = "tr0ub4dor&3"
	key, harmless := madeUp(1, letters, 32), "true localhost development http://localhost:3000 gpt-4o-mini-2024-07-18 deploy-bot /var/run/shop.sock postgres your-key-here"
	for name, content := range map[string]string{
		".env": "DEBUG=true\nHOST=localhost\nMODE=development\nAUTH_URL=http://localhost:3000\nMODEL=gpt-4o-mini-2024-07-18\nPG_PASSWORD=postgres\nAPI_KEY=your-key-here\n" +
			"export DB_PASSWORD='" + password + "' # mine\nMAPS = " + key + " # theirs\n",
		".env.windows":  utf16("DB_PASSWORD=\"" + password + "\"\r\n# OLD_TOKEN=" + key + "\r\n"),
		".env.url":      "\uFEFFDATABASE_URL=postgres://deploy-bot:tr0ub4dor%263@localhost/shop\nQUEUE=Server=localhost;Password=" + key + ";\n",
		"local.json":    "{ // mine\n\"db\": {\"user\": \"deploy-bot\", \"dbPassword\": \"tr0ub4dor\\u00263\"}, \"apiKeys\": [\"" + key + "\"],}",
		"local.yaml":    "mode: development\n---\nsecrets:\n  db: " + password + "\n  user: deploy-bot\nenvironment:\n  - API_KEY=" + key + "\n",
		"broken.yml":    "\tpassword: " + password + "\n\ttoken: " + key + "\n",
		"my.ini":        "[client]\nsocket = /var/run/shop.sock\npassword = " + password + " ; mine\n[credentials]\nmaps: " + key + "\n",
		".netrc":        "machine a login deploy-bot password " + password + "\nmachine b\n  password " + key + "\n",
		".npmrc":        "//registry.invalid/:_authToken=" + key + "\n_password=" + password + "\n",
		"conf/app.toml": "[db]\npassword = \"" + password + "\"\nsecret_key = '" + key + "'\n",
	} {
		dir := gittest.TempDir(t)
		gittest.At(t, dir).Write(gittest.Files{name: content})
		top, _, _ := strings.Cut(name, "/")
		s := New(nil, InCopied(t.Context(), dir, []string{top})...)
		if got := s.Redact(password + " " + key); strings.Count(got, markStart) != 2 || s.Redact(harmless) != harmless {
			t.Errorf("%s: got %q and %q", name, got, s.Redact(harmless))
		}
	}
}

func TestKeyFilesAreKnownAndDependenciesAreNot(t *testing.T) {
	repo := gittest.New(t, gittest.Files{"bookshop/cart.py": "import bookshop\n"})
	master, theirs := madeUp(1, hex, 32), madeUp(2, letters, 32)
	repo.Write(gittest.Files{
		"config/master.key": master + "\n", "config/deploy": pem(1), ".env": "DB_PASSWORD=bookshop\n",
		"node_modules/a/.env": "API_KEY=" + theirs, "config/node_modules/a/keys.json": `{"token": "` + theirs + `"}`,
	})
	s := New(nil, InCopied(t.Context(), repo.Dir, []string{"config", ".e*", "node_modules", "missing"})...)
	got := s.Redact(strings.Join([]string{master, madeUp(101, letters, 64), theirs, "bookshop/cart.py"}, " "))
	if want := "[redacted master.key] [redacted deploy] " + theirs + " bookshop/cart.py"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWhichFilesAreSecrets(t *testing.T) {
	secrets := gittest.Files{
		".env": "PIN=1234\n", "api/.env.local": "", "prod.env": "", "deploy_key": pem(1), "tls.pem": "Bag Attributes\n" + pem(1), "store.p12": "\x00",
		"credentials.json": `{"password": "open sesame"}`, "local.yaml": "apiKey: " + madeUp(1, letters, 32), "notes.txt": token(1), ".netrc": "machine a password opensesame",
	}
	work := gittest.Files{
		".env.example": "API_KEY=your-key-here\n", "client.py": "KEY = '" + token(1) + "'\n", "deploy": "#!/bin/sh\necho " + token(1), "Dockerfile": "ENV T=" + token(1),
		"en.json": `{"password": "Enter your password"}`, "tokens.json": `{"blue": "#0000ff"}`, "ca.pem": strings.ReplaceAll(pem(1), "PRIVATE", "PUBLIC"),
		"ci.yml": "token: ${{ secrets.TOKEN }}\n", "env.go": "package env\n", "LICENSE": "Free.\n",
	}
	dir := gittest.TempDir(t)
	var all, want []string
	for _, files := range []gittest.Files{secrets, work} {
		gittest.At(t, dir).Write(files)
		for name := range files {
			all = append(all, name)
		}
	}
	want = slices.Clone(all[:len(secrets)])
	if diff := cmp.Diff(want, Files(dir, all)); diff != "" {
		t.Error(diff)
	}
}

func TestPublicTextHasNoSecretAndNoLocalPath(t *testing.T) {
	home := filepath.Join(gittest.TempDir(t), "al_b")
	t.Setenv("HOME", home)
	t.Setenv("XDG_STATE_HOME", "")
	root, tree := home+"/shop", home+"/.local/state/okstra/worktrees/shop-1/stages/a/b/fix"
	gittest.At(t, root).Write(gittest.Files{"tests/cart.py": ""})
	for raw, want := range map[string]string{
		"See " + root + "/tests/cart.py:3.":                    "See tests/cart.py:3.",
		"`cd " + tree + "/tests/new.py`":                       "`cd tests/new.py`",
		"(file://" + root + "/a.py) in " + root + ".":          "(a.py) in ..",
		"PATH=" + home + "/bin:" + root + "2/bin":              "PATH=~/bin:~/shop2/bin",
		strings.ReplaceAll(root+"/my_cart.py", "_", `\_`):      `my\_cart.py`,
		strings.ReplaceAll("It is "+token(1), "_", `\_`):       "It is [redacted github-token]",
		home + "ert/x, src" + root + `, /usr/bin and a\_b too`: home + "ert/x, src" + root + `, /usr/bin and a\_b too`,
	} {
		if got := (Scanner{}).Public(raw, root); got != want {
			t.Errorf("%q became %q, want %q", raw, got, want)
		}
	}
}
