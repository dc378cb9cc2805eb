package toolchain

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"okstra/internal/code/source"
	"okstra/internal/lang/say"
	"okstra/internal/text"
)

// Remedy says what to do about a tool that a command in a fresh worktree did not find. setup is the config's worktree.setup.
func Remedy(ctx context.Context, root, tool, setup string) string {
	return openCheckout(ctx, root).remedy(tool, setup)
}

func (c checkout) remedy(tool, setup string) string {
	m, isNode := c.manifest()
	switch tool {
	case "":
		return "Run the command in a fresh clone to see what it lacks, and put what supplies that in worktree.setup in .okstra/config.yaml."
	case "pnpm", "yarn":
		return say.F("Install %s, as with `corepack enable` or `npm install -g %[1]s`.", tool)
	case "node", "npm", "npx":
		return "Install Node.js, and start okstra from a shell that has it on its PATH."
	case "cargo", "rustc":
		return "Install Rust with rustup, and start okstra from a shell that has ~/.cargo/bin on its PATH."
	case "clippy", "cargo-clippy", "fmt", "cargo-fmt":
		return "Add it with `rustup component add clippy rustfmt`."
	case "python", "pip":
		if setup == "" {
			return "Use python3 in the command, or activate the project's venv before you start okstra."
		}
	case "go", "make", "uv", "poetry", "python3", "bun", "mvn", "gradle", "java", "ruby", "bundle", "php", "composer", "cmake", "meson", "bats", "prove":
		return say.F("Install %s, and start okstra from a shell that has it on its PATH.", tool)
	}
	pythonTool := slices.Contains([]string{"python", "pip", "pytest", "ruff", "mypy", "flake8", "black", "pylint", "coverage", "tox", "nox"}, tool)
	nodeTool := isNode && (strings.Contains(string(m.DevDependencies)+string(m.Dependencies), tool) || c.has("node_modules/.bin/"+filepath.Base(tool)) ||
		tool == "tsc")
	switch {
	case (pythonTool || nodeTool) && setup != "":
		return fmt.Sprintf("worktree.setup (%s) does not install %s. Add it to the project's dependencies, or to that command.", setup, tool)
	case nodeTool:
		return fmt.Sprintf("A fresh worktree has no node_modules. Run `okstra init`, or set worktree.setup to `%s` in .okstra/config.yaml.", c.manager(m).install)
	case pythonTool:
		return fmt.Sprintf("Activate a venv that has %s before you start okstra, or run `okstra init` for a worktree.setup that makes one.", tool)
	}
	return say.F("Install %s, or have worktree.setup in .okstra/config.yaml supply it. If the name is wrong, correct the command.", tool)
}

// WhyUnseen names the likely cause when commands pass in a worktree although the files, production code that changed, are broken there.
// environ is okstra's own, without what [Env] adds.
func WhyUnseen(root string, commands, files, environ []string) string {
	c := checkout{root: root, env: environ}
	script := strings.Join(commands, "\n")
	in := func(language source.Language) bool {
		return slices.ContainsFunc(files, func(file string) bool { return source.LanguageOf(file) == language })
	}
	switch {
	case strings.Contains(script, root):
		return say.F("A command names your own checkout, %s. Write its paths from the project's root.", root)
	case ignoresFailure().MatchString(script):
		return "A command hides its exit code behind `||`, `;` or a pipe. Let it end with the test runner."
	case otherMachine().MatchString(script):
		return "A command runs in a container or on another machine, which may hold another copy of the code. Mount the current folder into it."
	}
	if in(source.Python) {
		for _, install := range c.editableInstalls() {
			if install.folder == "" || ignoresPythonPath().MatchString(script) {
				return say.F("The project is installed editable (%s), so Python imports your own checkout, and PYTHONPATH cannot redirect it. "+
					"Give each worktree a venv: set worktree.setup to `python3 -m venv .venv && .venv/bin/pip install -e .`", install.record)
			}
		}
	}
	if m, ok := c.manifest(); ok && in(source.JavaScript) && m.Scripts["build"] != "" && builtImport().MatchString(c.read("test*/*.*s", "__tests__/*.*s")) {
		return "The tests import built files, not the sources. Run the build as part of the test command."
	}
	switch {
	case in(source.Rust):
		return "No test builds these files: no `mod` names them, a feature that is off hides them, or they are in another crate (--workspace)."
	case in(source.Go):
		return "No test builds these files: the command names other packages, or they are in another module."
	case in(source.Python):
		return "No test imports these files, or Python imports an installed copy of the project in their place."
	}
	return "No test loads these files, or the tests use a built or installed copy in their place."
}

var (
	ignoresFailure    = text.Pattern(`(?m)\|\|\s*(?:true|:|echo\b|exit 0)|;\s*(?:true|exit 0|echo\b.*)\s*$|[^|]\|\s*(?:tee|tail|head|cat)\b`)
	otherMachine      = text.Pattern(`\b(?:docker|podman|kubectl|ssh|vagrant)\b`)
	ignoresPythonPath = text.Pattern(`\bpython[\d.]* +-[A-Za-z]*[IE]|\bPYTHONPATH=|\benv -i\b|\btox\b`)
	builtImport       = text.Pattern(`["']\.\./(?:dist|build|out)\b`)
)

var stockAdvice = text.Pattern(`(?m)^(?:\[ERROR\] (?:To see the full stack trace|Re-run Maven using|For more information about the errors|\[Help \d+\] |After correcting the problems|  mvn <|$).*|` +
	`\* Try:|> (?:Run with --|Get more help at ).*)\n?`)

// WithoutStockAdvice returns an output less the lines with which Maven and Gradle end every failure, and which would hide its cause.
func WithoutStockAdvice(output string) string { return stockAdvice().ReplaceAllString(output, "") }
