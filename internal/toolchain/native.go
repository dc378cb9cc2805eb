package toolchain

import (
	"slices"
	"strings"

	"okstra/internal/text"
)

// native picks one of the build systems of a C or C++ project, which often has several: that of its CI, or else the first.
func (c checkout) native() recipe {
	var first recipe
	for _, r := range []recipe{c.cmake(), c.meson(), c.autotools()} {
		if r.hasSuite() && c.ci.uses(r.program) {
			return r
		} else if r.hasSuite() && !first.hasSuite() {
			first = r
		}
	}
	if r := c.make(); first.hasSuite() && r.hasSuite() && len(c.ci.calls(strings.Fields(r.qa[0].Command)...)) > 0 {
		return r
	}
	return first
}

// buildFolder is where a build goes without touching what is tracked.
func (c checkout) buildFolder() string {
	if slices.ContainsFunc(c.in("build").files, c.in("build").tracks) || c.tracks("build") || c.tracks("BUILD") {
		return "_build"
	}
	return "build"
}

var (
	cmakeProject   = text.Pattern(`(?im)^\s*project\s*\(`)
	cmakeTests     = text.Pattern(`(?im)^\s*(enable_testing\s*\(|include\s*\(\s*CTest\b)`)
	cmakeBefore35  = text.Pattern(`(?i)cmake_minimum_required\s*\(\s*VERSION\s+"?(?:2\.\d+|3\.[0-4])(?:\.\d+)*["\s)]`)
	cmakeDownloads = text.Pattern(`(?i)\b(FetchContent_Declare|CPMAddPackage)\b`)
	cmakeSwitch    = text.Pattern(`(?im)^\s*(?:cmake_dependent_)?option\s*\(\s*((?:\w*_)?(?:UNIT_?)?TEST(?:S|ING)?)\s`)
	oddSwitch      = text.Pattern(`(?i)fuzz|bench|perf|cuda|gpu|install|long|slow|stress|extra|disable|skip|without|(^|_)no_`)
	mesonTests     = text.Pattern(`(?m)^\s*test\s*\(`)
	mesonSwitch    = text.Pattern(`option\s*\(\s*'((?:(?:build|enable|with)[-_])?tests?)'[^)]*?type\s*:\s*'(boolean|feature)'`)
)

func (c checkout) cmake() recipe {
	r := recipe{kind: "CMake", program: "cmake"}
	top := c.read("CMakeLists.txt")
	if !cmakeProject().MatchString(top) {
		return r
	}
	all := top + c.read("cmake/*.cmake", "*/CMakeLists.txt")
	if !cmakeTests().MatchString(all) {
		return r
	}
	build := c.buildFolder()
	configure := []string{"cmake -S . -B " + build}
	for _, m := range cmakeSwitch().FindAllStringSubmatch(top+c.read("cmake/*.cmake"), -1) {
		if flag := "-D" + m[1] + "=ON"; !slices.Contains(configure, flag) && !oddSwitch().MatchString(m[1]) && !outsideTests().MatchString(m[1]) {
			configure = append(configure, flag)
		}
	}
	if cmakeBefore35().MatchString(all) { // which CMake 4 refuses otherwise
		configure = append(configure, "-DCMAKE_POLICY_VERSION_MINIMUM=3.5")
	}
	if cmakeDownloads().MatchString(all) {
		configure = append(configure, "-DFETCHCONTENT_UPDATES_DISCONNECTED=ON")
		r.setup = strings.Join(configure, " ")
	}
	ctest := "ctest --test-dir " + build
	if !cmakeTests().MatchString(top + c.read("cmake/*.cmake")) { // ctest looks only below the folder that enables testing
		if i := slices.IndexFunc([]string{"test", "tests"}, func(folder string) bool { return cmakeTests().MatchString(c.read(folder + "/CMakeLists.txt")) }); i >= 0 {
			ctest += []string{"/test", "/tests"}[i]
		}
	}
	r.check(suite, strings.Join(configure, " ")+" && cmake --build "+build+" -j 4 && "+ctest+" --output-on-failure")
	return r
}

func (c checkout) meson() recipe {
	r := recipe{kind: "Meson", program: "meson"}
	if !strings.Contains(c.read("meson.build"), "project(") || !mesonTests().MatchString(c.read("meson.build", "*/meson.build", "*/*/meson.build")) {
		return r
	}
	if c.has("subprojects/*.wrap") {
		r.setup = "meson subprojects download"
	}
	configure := "meson setup " + c.buildFolder()
	if m := mesonSwitch().FindStringSubmatch(c.read("meson_options.txt", "meson.options")); m != nil {
		configure += " -D" + m[1] + "=" + map[string]string{"boolean": "true", "feature": "enabled"}[m[2]]
	}
	r.check(suite, configure+" && meson test -C "+c.buildFolder()+" --print-errorlogs")
	return r
}

func (c checkout) autotools() recipe {
	r := recipe{kind: "Autotools", program: "autoreconf"}
	if !c.has("configure.ac") || !c.has("Makefile.am") || !strings.Contains(c.read("Makefile.am", "*/Makefile.am"), "TESTS") {
		return r
	}
	if r.setup = "autoreconf -i && ./configure"; c.tracks("configure") {
		r.setup, r.program = "./configure", "make"
	}
	r.check(suite, "make check")
	return r
}
