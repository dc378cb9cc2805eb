package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"okstra/internal/sys/disk"
)

// inHome lists where well-known toolchains and their packages lie in the home folder. None of these holds a login.
var inHome = []string{
	".rustup", ".local/share/pnpm/global", ".local/share/pnpm/.tools", ".cargo/bin", ".cargo/env", "sdk", ".goenv", ".gvm",
	".pyenv", ".local/lib", ".local/share/uv/python", ".local/share/uv/tools", ".local/pipx", ".local/share/pipx", ".virtualenvs",
	".local/share/virtualenvs", ".cache/pypoetry/virtualenvs", ".conda/envs", "Library/Python",
	".nvm", ".fnm", ".local/share/fnm", ".volta", ".nodenv", ".bun/bin", ".deno/bin", ".yarn/releases", ".node_modules",
	".asdf", ".tool-versions", ".local/share/mise", ".config/mise/config.toml", ".proto", ".nix-profile",
	".rbenv", ".rvm", ".gem/ruby", ".local/share/gem/ruby", ".sdkman/candidates", ".jenv", ".jdks", ".m2/repository", ".m2/wrapper",
	".dotnet/sdk", ".dotnet/shared", ".dotnet/host", ".dotnet/packs", ".ghcup", ".opam", ".juliaup", ".mix/archives", ".swiftly",
}

// rootVariables name a toolchain, libraries or certificates that lie elsewhere.
var rootVariables = []string{
	"GOROOT", "RUSTUP_HOME", "PYENV_ROOT", "VIRTUAL_ENV", "CONDA_PREFIX", "UV_PYTHON_INSTALL_DIR", "NVM_DIR", "VOLTA_HOME", "ASDF_DATA_DIR",
	"MISE_DATA_DIR", "RBENV_ROOT", "GEM_HOME", "JAVA_HOME", "DOTNET_ROOT", "ANDROID_HOME", "HOMEBREW_PREFIX",
	"LD_LIBRARY_PATH", "PKG_CONFIG_PATH", "PYTHONPATH", "NODE_PATH",
	"SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO", "PIP_CERT", "CARGO_HTTP_CAINFO",
}

// Toolchains lists, for [Policy.Read], the programs that PATH leads to and what they need: never the home folder, nor one above it.
func Toolchains(getenv func(string) string) (paths []string) {
	home := getenv("HOME")
	for _, name := range inHome {
		paths = append(paths, filepath.Join(home, name))
	}
	for _, name := range rootVariables {
		paths = append(paths, filepath.SplitList(getenv(name))...)
	}
	for _, dir := range filepath.SplitList(getenv("PATH")) {
		if !filepath.IsAbs(dir) || slices.Contains([]string{"/usr/bin", "/usr/sbin", "/bin", "/sbin"}, dir) {
			continue
		}
		paths = append(paths, dir, installOf(dir, home))
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if entry.Type()&os.ModeSymlink != 0 {
				paths = append(paths, Program(filepath.Join(dir, entry.Name()), home)...)
			}
		}
	}
	paths = slices.DeleteFunc(paths, func(path string) bool {
		return !filepath.IsAbs(path) || !disk.Exists(path) || rule{path: disk.Resolved(path)}.covers(disk.Resolved(home)) ||
			slices.Contains([]string{"/tmp", "/run", "/var", "/var/tmp"}, filepath.Clean(path))
	})
	slices.Sort(paths)
	return slices.Compact(paths)
}

// Program lists what the program at path needs to be read: itself, and the packages or the install that it is a part of.
func Program(path, home string) []string {
	file := disk.Resolved(path)
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() || info.Mode()&0o111 == 0 {
		return nil
	}
	if before, _, ok := strings.Cut(file, "/node_modules/"); ok {
		return []string{path, before + "/node_modules"}
	}
	return []string{path, installOf(filepath.Dir(file), home)}
}

// installOf returns the folder above bin if that is a program's install, and else "". A folder of someone's own work is none.
func installOf(bin, home string) string {
	root := filepath.Dir(filepath.Clean(bin))
	has := func(name string) bool { return disk.Exists(filepath.Join(root, name)) }
	switch {
	case filepath.Base(root) == "node_modules":
		return root
	case root == "/" || root == filepath.Clean(home) || root == filepath.Join(home, ".local") || has(".git") && !has("Cellar"):
		return ""
	case slices.Contains([]string{"bin", "sbin", "shims", "condabin"}, filepath.Base(bin)) && (has("lib") || has("libexec") || has("pkg/tool")):
		return root
	}
	return ""
}
