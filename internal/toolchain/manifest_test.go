package toolchain

import (
	"strings"
	"testing"
)

func TestWhichFilesAreManifests(t *testing.T) {
	for want, names := range map[bool]string{
		true: `package.json web/package-lock.json bun.lockb pnpm-lock.yaml .npmrc patches/a@1.patch go.work api/go.sum Cargo.lock .cargo/config.toml
			requirements-dev.txt requirements/test.txt uv.lock Gemfile.lock a.gemspec composer.json pom.xml app/build.gradle.kts gradle/libs.versions.toml
			Makefile Makefile.PL test/CMakeLists.txt meson.build mise.toml .tool-versions .python-version`,
		false: `main.go lock.go src/lock.json block.yaml docs/requirements.md my-package.json .eslintrc.json setup.python testdata/a.patch src/App.kts`,
	} {
		for name := range strings.FieldsSeq(names) {
			if IsManifest(name) != want {
				t.Errorf("IsManifest(%s) is not %v", name, want)
			}
		}
	}
}
