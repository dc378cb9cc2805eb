package toolchain

import (
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"okstra/internal/text"
)

// A crate is a Cargo.toml.
type crate struct {
	Workspace *struct{}
	Features  map[string][]string
}

var (
	hasCrates = text.Pattern(`(?m)^\[.*dependencies.*\]`)
	// Such a feature needs another compiler or target, or takes something away.
	oddFeature = text.Pattern(`(?i)nightly|unstable|dep-of-std|bench|fuzz|wasm|simd|^no[-_]|^_|^docs?(rs|_cfg)?$`)
)

func (c checkout) cargo() recipe {
	if !c.has("Cargo.toml") {
		return recipe{}
	}
	var m crate
	source := c.read("Cargo.toml")
	_ = toml.Unmarshal([]byte(source), &m) // cargo says what is wrong with it
	r := recipe{kind: "Cargo", program: "cargo", locked: c.tracks("Cargo.lock")}
	command := "cargo test --no-fail-fast"
	if m.Workspace != nil {
		command += " --workspace"
	} else {
		r.leaves = func(string) bool { return true }
	}
	if r.locked {
		r.setup, command = "cargo fetch --locked", command+" --locked"
	} else if m.Workspace != nil || hasCrates().MatchString(source) {
		r.setup = "cargo fetch"
	}
	r.check(suite, command+c.cargoFeatures(m))
	return r
}

// cargoFeatures turns on what CI tests with, or else the features that hide code from the tests.
func (c checkout) cargoFeatures(m crate) string {
	declared := slices.Sorted(maps.Keys(m.Features))
	var wanted []string
	for _, arguments := range c.ci.calls("cargo", "test") {
		named := strings.Fields(strings.ReplaceAll(option(arguments, "--features", "-F"), ",", " "))
		switch {
		case slices.Contains(arguments, "--all-features") && !slices.ContainsFunc(declared, oddFeature().MatchString):
			return " --all-features"
		case len(named) > len(wanted) && !slices.Contains(arguments, "--no-default-features"):
			wanted = named
		}
	}
	if len(wanted) == 0 && len(declared) > 0 {
		code := c.read("src/*.rs", "src/*/*.rs", "tests/*.rs")
		gates := strings.Join(featureGate().FindAllString(code+c.read("Cargo.toml"), -1), "\n")
		if !strings.Contains(code, "compile_error!") { // which is how features exclude each other
			wanted = slices.DeleteFunc(slices.Clone(declared), func(name string) bool { return !strings.Contains(gates, `"`+name+`"`) })
		}
	}
	wanted = slices.DeleteFunc(wanted, func(name string) bool {
		return !slices.Contains(declared, name) || name == "default" || slices.Contains(m.Features["default"], name) || oddFeature().MatchString(name)
	})
	if len(wanted) == 0 {
		return ""
	}
	return " --features " + text.ShellQuote(strings.Join(wanted, ","))
}

var featureGate = text.Pattern(`cfg\((?:all\(|any\(|test, *)*feature *=.*|required-features.*`)
