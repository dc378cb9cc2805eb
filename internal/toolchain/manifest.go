package toolchain

import (
	"path"

	"okstra/internal/text"
)

var manifestName = text.Pattern(`(?i)(^|/)(` +
	`package\.json|npm-shrinkwrap\.json|[^/]*\.lock(b|file)?|[^/]*[.-]lock\.(json|yaml|toml)|pnpm-workspace\.yaml|\.pnpmfile\.[^/]*|bunfig\.toml|binding\.gyp|\.(npm|yarn|nvm)rc(\.yml)?|` +
	`go\.(mod|sum|work|work\.sum)|Cargo\.toml|rust-toolchain(\.toml)?|\.cargo/config(\.toml)?|` +
	`pyproject\.toml|setup\.(py|cfg)|(uv|poetry)\.toml|Pipfile|(hatch|pdm)_build\.py|[^/]*(requirements|constraints)[^/]*\.(txt|in)|requirements/[^/]*\.(txt|in)|` +
	`Gemfile|[^/]*\.gemspec|\.bundle/config|composer\.json|cpanfile|(Makefile|Build)\.PL|mix\.exs|` +
	`pom\.xml|\.mvn/.*|[^/]*\.gradle(\.kts)?|gradle(-wrapper)?\.properties|[^/]*\.versions\.toml|` +
	`(GNU)?makefile|CMakeLists\.txt|CMakePresets\.json|meson\.build|meson(_options\.txt|\.options)|subprojects/[^/]*\.wrap|configure\.ac|Makefile\.am|` +
	`\.?mise\.toml|\.[^/]*-versions?|\.gitmodules|patches/.*\.patch)$`)

// IsManifest reports whether a file, named from the project's root, says which tools and libraries a set-up brings.
// A set-up may also run scripts of the project's, which [SwayOf] knows of.
func IsManifest(file string) bool { return manifestName().MatchString(file) }

// LeadsOut reports whether a file that a set-up makes has relative paths to a cache, which hold only in trees that lie equally deep.
func LeadsOut(file string) bool { return path.Base(file) == ".pnp.cjs" || path.Base(file) == ".pnp.js" }
