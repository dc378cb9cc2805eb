package toolchain

import (
	"cmp"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"okstra/internal/config"
	"okstra/internal/sys/disk"
	"okstra/internal/sys/sandbox"
	"okstra/internal/text"
)

// settings are the files in the home folder that tell package managers where their registry is. A confined command gets a copy.
// Each comes with the variable that can name another place for it, or for the folder that it is in.
var settings = map[string]string{
	".npmrc": "NPM_CONFIG_USERCONFIG", ".yarnrc": "", ".yarnrc.yml": "", ".config/pnpm/rc": "", ".config/pnpm/config.yaml": "", ".bunfig.toml": "",
	".config/pip/pip.conf": "PIP_CONFIG_FILE", ".pip/pip.conf": "", ".config/uv/uv.toml": "UV_CONFIG_FILE", ".config/pypoetry/config.toml": "",
	goSettings: "GOENV", "Library/Application Support/go/env": "", ".cargo/config.toml": "CARGO_HOME", ".gemrc": "",
	".m2/settings.xml": "",
}

// logins are like settings, and hold nothing but secrets.
var logins = map[string]string{
	".netrc": "NETRC", ".cargo/credentials.toml": "CARGO_HOME", ".config/pypoetry/auth.toml": "", ".config/pnpm/auth.ini": "", ".bundle/config": "",
}

var (
	secretLine   = text.Pattern(`(?im)^[^=\n]*(token|password|passwd|_auth|authident|secret|\bkey)[^=\n]*[=:].*$`)
	secretTag    = text.Pattern(`(?s)<servers\b.*</servers>|<password>.*?</password>|<properties>.*?</properties>`)
	urlLogin     = text.Pattern(`://[^/@\s]+@`)
	ofARegistry  = text.Pattern(`(?i)^(NPM_|NODE_AUTH_|YARN_|PNPM_|PIP_|UV_|POETRY_|CARGO_REGISTR|GOPROXY$|GOAUTH$|BUNDLE_|COMPOSER_AUTH$|NUGET_|ARTIFACTORY_|NEXUS_)|_PROXY$`)
	ofTheSession = text.Pattern(`^(TMUX|CMUX_|XDG_(CACHE|CONFIG|DATA|STATE)_HOME$|XDG_RUNTIME_DIR$|DBUS_|DISPLAY$|WAYLAND_DISPLAY$|XAUTHORITY$|` +
		`GIT_CONFIG_(COUNT|KEY_|VALUE_|PARAMETERS|GLOBAL)|TMP$|TEMP$|GOTMPDIR$|UV_CACHE_DIR$|YARN_CACHE_FOLDER$|POETRY_CACHE_DIR$|GOLANGCI_LINT_CACHE$|NPM_CONFIG_CACHE$|npm_config_userconfig$)`)
)

// WithoutLogins returns a text less the passwords of its URLs.
func WithoutLogins(s string) string { return urlLogin().ReplaceAllString(s, "://") }

func (e environment) read(name, variable string) string {
	switch named := e.get(variable); {
	case variable == "CARGO_HOME" && named != "":
		return readFile(filepath.Join(named, filepath.Base(name)))
	case variable != "" && filepath.IsAbs(named):
		return readFile(named)
	case strings.HasPrefix(name, ".config/") && e.get("XDG_CONFIG_HOME") != "":
		return readFile(filepath.Join(e.get("XDG_CONFIG_HOME"), strings.TrimPrefix(name, ".config/")))
	default:
		return readFile(filepath.Join(e.get("HOME"), name))
	}
}

// homeFiles returns those of a confined command's home.
func (c checkout) homeFiles(withLogins bool) map[string]string {
	e, files := c.env, map[string]string{}
	if c.has("*.gradle*", "*/*.gradle*") {
		files = e.gradleSettings(withLogins)
	}
	for name, variable := range settings {
		if files[name] = e.read(name, variable); !withLogins {
			files[name] = WithoutLogins(secretLine().ReplaceAllString(secretTag().ReplaceAllString(files[name], ""), ""))
		}
	}
	for name, variable := range logins {
		if withLogins {
			files[name] = e.read(name, variable)
		}
	}
	maps.DeleteFunc(files, func(_, content string) bool { return content == "" })
	return files
}

// A Kit fits out the confined commands of one project.
type Kit struct {
	Caches
	programs []string
}

// NewKit looks for the operator's toolchains. Of the checkout it lends only installed packages, so that no test can import the operator's work.
func NewKit(c Caches) *Kit {
	env := environment(c.Environ)
	if venv := ownVenv(c.Root); venv != "" {
		env = append(slices.Clone(env), "PATH="+filepath.Join(venv, "bin")+":"+env.get("PATH"))
	}
	programs := sandbox.Toolchains(env.get)
	installs := slices.DeleteFunc(slices.Clone(programs), func(path string) bool {
		return filepath.Base(path) != "node_modules" && !exists(filepath.Join(path, "pyvenv.cfg")) && !exists(filepath.Join(path, "conda-meta"))
	})
	programs = slices.DeleteFunc(programs, func(path string) bool {
		_, inCheckout := below(c.Root, path)
		_, aboveIt := below(path, c.Root)
		_, homeIsInIt := below(c.Root, env.get("HOME"))
		return (inCheckout && !homeIsInIt || aboveIt) && !slices.ContainsFunc(installs, func(install string) bool { return disk.Within(path, install) })
	})
	c.used = slices.DeleteFunc(slices.Clone(stores), func(s store) bool { return !checkout{root: c.Root}.has(s.usedBy, "*/"+s.usedBy, "*/*/"+s.usedBy) })
	return &Kit{c, programs}
}

// registrySecrets names the secret variables that the set-up line may need, by their names or since a setting names them.
func (k *Kit) registrySecrets(line string) []string {
	mentions := line + strings.Join(slices.Collect(maps.Values(k.project().homeFiles(true))), "\n") + k.projectSettings()
	return slices.DeleteFunc(text.SecretNames(k.Environ), func(name string) bool { return !ofARegistry().MatchString(name) && !mentioned(mentions, name) })
}

func (k *Kit) project() checkout { return checkout{root: k.Root, env: k.Environ} }

func (k *Kit) projectSettings() string {
	return k.project().read(".npmrc", ".yarnrc", ".yarnrc.yml", "bunfig.toml", "requirements*.txt")
}

func mentioned(s, name string) bool {
	return strings.Contains(s, "$"+name) || strings.Contains(s, "${"+name)
}

// HasLogins reports whether the operator has any that the set-up line could use.
func (k *Kit) HasLogins(line string) bool {
	return len(k.registrySecrets(line)) > 0 || !maps.Equal(k.project().homeFiles(true), k.project().homeFiles(false))
}

// An Outfit is what a confined command gets beside its tree.
type Outfit struct {
	Policy     sandbox.Policy
	Set, Unset []string
}

// A Use says what a command is for. One on the [LoginsShelf] has the logins that Setup, its line, may need.
type Use struct {
	Shelf Shelf
	Setup string
}

// Outfit returns what the config allows a command, whose private home is made at dir.
func (k *Kit) Outfit(dir string, allowed config.Sandbox, use Use) Outfit {
	env, withLogins := environment(k.Environ), use.Shelf == LoginsShelf
	shelf, home := k.shelf(use.Shelf), env.get("HOME")
	o := Outfit{Policy: sandbox.Policy{
		Write: append([]string{shelf}, allowed.Write...), Read: slices.Concat(k.programs, allowed.Read), Network: allowed.Online(),
		Home: &sandbox.Home{Dir: dir, Links: map[string]string{}, Files: k.project().homeFiles(withLogins)},
	}}
	// Left to itself, a pnpm that reads no variable for it would put its store in the tree. Through a hard link, a tree could change it.
	o.Policy.Home.Files[".config/pnpm/rc"] += "\nstore-dir=" + filepath.Join(shelf, pnpmHome, "store") + "\npackage-import-method=clone-or-copy\n"
	for _, name := range shelved {
		o.Policy.Home.Links[name] = filepath.Join(shelf, name)
	}
	for _, path := range slices.Concat(k.programs, allowed.Read, allowed.Write) {
		if name, ok := strings.CutPrefix(path, home+"/"); ok && !slices.ContainsFunc(shelved, func(s string) bool { return disk.Within(name, s) }) {
			o.Policy.Home.Links[name] = path
		}
	}
	for _, path := range slices.Concat(allowed.Read, allowed.Write) {
		open(o.Policy.Home, home, path)
	}
	for s, folders := range k.sources(use.Shelf) {
		for _, folder := range folders {
			if o.Policy.Read = append(o.Policy.Read, folder); s.path == goModules {
				o.Policy.Hide = append(o.Policy.Hide, filepath.Join(folder, "cache/vcs")) // its remotes may spell out a login
			}
		}
	}
	if slices.ContainsFunc(allowed.Write, func(path string) bool { return disk.Within(home, path) }) {
		o.Policy.Home = nil
	}
	k.setVariables(&o, allowed, use)
	k.fitForJava(&o, use.Shelf)
	if use.Shelf == ChecksShelf && !allowed.Online() {
		k.offerWorkersModules(&o)
	}
	return o
}

// offerWorkersModules lets a check build with a Go module that a worker has added, where no set-up fetches it. As a proxy's, it is held to go.sum.
func (k *Kit) offerWorkersModules(o *Outfit) {
	const downloads = goModules + "/cache/download"
	folder, env := filepath.Join(k.shelf(WorkersShelf), downloads), environment(k.Environ)
	if !slices.ContainsFunc(k.used, func(s store) bool { return s.path == goModules }) || !disk.Below(k.shelf(WorkersShelf), downloads) || !exists(folder) {
		return
	}
	address := strings.ReplaceAll((&url.URL{Scheme: "file", Path: folder}).String(), ",", "%2C")
	o.Policy.Read = append(o.Policy.Read, folder)
	o.Set = append(o.Set, "GONOPROXY=none", "GOPROXY="+address+","+cmp.Or(WithoutLogins(env.withGoSettings().get("GOPROXY")), "off"))
	o.Unset = slices.DeleteFunc(o.Unset, func(name string) bool { return name == "GOPROXY" })
}

func (e environment) withGoSettings() environment {
	return slices.Concat(strings.Split(e.read(goSettings, "GOENV"), "\n"), e)
}

// open makes a path that the config names show in the private home, in place of whatever would be there.
func open(private *sandbox.Home, home, path string) {
	if disk.Within(home, path) {
		entries, _ := os.ReadDir(home)
		for _, entry := range entries {
			if name := entry.Name(); !slices.ContainsFunc(shelved, func(s string) bool { return disk.Within(s, name) }) {
				open(private, home, filepath.Join(home, name))
			}
		}
	} else if name, ok := strings.CutPrefix(path, home+"/"); ok {
		overlaps := func(other, _ string) bool {
			return disk.Within(other, name) || disk.Within(name, other) && slices.Contains(shelved, other)
		}
		maps.DeleteFunc(private.Files, overlaps)
		maps.DeleteFunc(private.Links, overlaps)
		private.Links[name] = path
	}
}

func (k *Kit) setVariables(o *Outfit, allowed config.Sandbox, use Use) {
	env, shelf := environment(k.Environ), k.shelf(use.Shelf)
	kept, secret, ofProject := allowed.Env, text.SecretNames(env), k.projectSettings()
	if use.Shelf == LoginsShelf {
		kept = slices.Concat(kept, k.registrySecrets(use.Setup))
	}
	moved := slices.Concat(slices.Collect(maps.Values(settings)), slices.Collect(maps.Values(logins)))
	for _, s := range stores {
		moved = append(moved, s.variable)
	}
	// These are set, since their paths end up in what is built, or a setting may name the operator's own.
	own := map[string]string{
		"GOPATH": filepath.Join(shelf, "go"), "GOMODCACHE": filepath.Join(shelf, goModules), "GOCACHE": filepath.Join(shelf, userCache, "go-build"),
		"npm_config_cache": filepath.Join(shelf, ".npm"), "PNPM_HOME": filepath.Join(shelf, pnpmHome), "pnpm_config_store_dir": filepath.Join(shelf, pnpmHome, "store"),
		"UV_PYTHON_INSTALL_DIR": filepath.Join(shelf, uvPythons), "UV_LINK_MODE": "copy", "pnpm_config_package_import_method": "clone-or-copy",
	}
	own["YARN_GLOBAL_FOLDER"] = filepath.Join(shelf, ".yarn/berry") // Plug'n'Play does not know a package that it installed through a link
	own["npm_config_update_notifier"] = "false"                     // its notice would be the last lines of a failure, which are those that are shown
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		isOpen := func(path string) bool { return disk.Within(value, path) }
		switch _, isSet := own[name]; {
		case slices.Contains(kept, name), isSet && slices.ContainsFunc(allowed.Write, isOpen):
			delete(own, name)
		case isSet:
		case strings.HasSuffix(strings.ToUpper(name), "_PROXY") && !allowed.Online(), ofTheSession().MatchString(name), slices.Contains(moved, name):
			o.Unset = append(o.Unset, name)
		case !slices.Contains(secret, name):
		case mentioned(ofProject, name): // yarn stops at a variable that is missing
			own[name] = ""
		case ofARegistry().MatchString(name) && strings.HasPrefix(value, "http") && WithoutLogins(value) != value:
			own[name] = WithoutLogins(value)
		default:
			o.Unset = append(o.Unset, name)
		}
	}
	for name, dir := range map[string]string{"RUSTUP_HOME": ".rustup", "PYENV_ROOT": ".pyenv", "ASDF_DATA_DIR": ".asdf", "MISE_DATA_DIR": ".local/share/mise"} {
		if dir = cmp.Or(env.get(name), filepath.Join(env.get("HOME"), dir)); exists(dir) {
			own[name] = dir
		}
	}
	for _, name := range slices.Sorted(maps.Keys(own)) {
		o.Set = append(o.Set, name+"="+own[name])
	}
}
