package toolchain

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"okstra/internal/sys/disk"
	"okstra/internal/text"
)

// ofTheTerminal matches the variables that differ from one shell to the next, and mean nothing to a build.
var ofTheTerminal = text.Pattern(`^(_|PATH|(OLD)?PWD|SHLVL|LINES|COLUMNS|TERM.*|COLORTERM|STY|WINDOW(ID)?|GPG_TTY|INVOCATION_ID|JOURNAL_STREAM|SECURITYSESSIONID|` +
	`(OKSTRA|SSH|XDG_SESSION|ITERM|KITTY|WEZTERM|ALACRITTY|GHOSTTY|KONSOLE|GNOME_TERMINAL|WT|VSCODE|ZELLIJ|DIRENV|STARSHIP|ATUIN|FNM_MULTISHELL|CLAUDE|CODEX|_*MISE_SESSION|__MISE)_.*|.*_(PID|SESSION_ID))$`)

// versionFiles, below the home folder, say which version a shim on the PATH starts.
var versionFiles = []string{
	".rustup/settings.toml", ".rustup/toolchains/*/bin/rustc", ".pyenv/version", ".rbenv/version", ".nodenv/version", ".tool-versions",
	".config/mise/config.toml", ".local/share/mise/installs/*", ".volta/tools/user/platform.json", ".sdkman/candidates/*/current",
	".local/lib/python*/site-packages",
}

// systemPackages change when a library is installed.
var systemPackages = []string{
	"/var/lib/dpkg/status", "/var/lib/rpm/rpmdb.sqlite", "/usr/lib/sysimage/rpm/rpmdb.sqlite", "/var/lib/pacman/local", "/lib/apk/db/installed",
	"/opt/homebrew/opt", "/usr/local/opt",
}

// Machine returns a digest of what a command finds outside its tree: the variables, the programs on the PATH, the packages
// beside them, and the package managers' settings. It starts no program, and goes by the sizes and times of files.
func Machine(root string, environ []string) string {
	env, sum := environment(environ), sha256.New()
	for _, entry := range slices.Sorted(slices.Values(environ)) {
		if name, _, _ := strings.Cut(entry, "="); !ofTheTerminal().MatchString(name) && !ofTheSession().MatchString(name) {
			_, _ = fmt.Fprintln(sum, entry)
		}
	}
	_, _ = fmt.Fprintln(sum, checkout{root: root, env: env}.homeFiles(false))
	files, folders := slices.Clone(systemPackages), env.list("PATH")
	if venv := ownVenv(root); venv != "" {
		folders = append(folders, filepath.Join(venv, "bin"))
	}
	seen := map[string]bool{}
	for _, dir := range folders {
		if !filepath.IsAbs(dir) || seen[disk.Resolved(dir)] {
			continue
		}
		dir = disk.Resolved(dir)
		seen[dir] = true
		entries, _ := os.ReadDir(dir) // a PATH often names folders that are not there
		for _, entry := range entries {
			files = append(files, filepath.Join(dir, entry.Name()))
		}
		files = append(files, glob(filepath.Dir(dir), "lib/python*/*-packages")...)
	}
	for _, pattern := range versionFiles {
		if inside, ok := strings.CutPrefix(pattern, ".rustup/"); ok && env.get("RUSTUP_HOME") != "" {
			files = append(files, glob(env.get("RUSTUP_HOME"), inside)...)
		}
		files = append(files, glob(env.get("HOME"), pattern)...)
	}
	for _, file := range files {
		_, _ = fmt.Fprintln(sum, disk.StampOf(file))
	}
	return hex.EncodeToString(sum.Sum(nil))
}
