package toolchain

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"okstra/internal/text"
)

var (
	goComment = text.Pattern(`//.*`)
	goUse     = text.Pattern(`(?m)^\s*use\s*(?:\(([^)]*)\)|(.*))`)
	// Tests under such a tag need more than a checkout.
	outsideTests = text.Pattern(`(?i)integration|e2e|acceptance|system|live|docker|browser`)
)

// goModulesOf lists the folders that a go.work uses, as far as they are in the project.
func goModulesOf(work string) (folders []string) {
	for _, m := range goUse().FindAllStringSubmatch(goComment().ReplaceAllString(work, ""), -1) {
		for folder := range strings.FieldsSeq(m[1] + m[2]) {
			if folder = path.Clean(strings.Trim(folder, "\"`")); filepath.IsLocal(folder) {
				folders = append(folders, folder)
			}
		}
	}
	return folders
}

func goPattern(folder string) string { return "./" + path.Join(folder, "...") }

func (c checkout) golang() recipe {
	modules, tool := []string{"."}, "go"
	switch {
	case c.lists("go.work"):
		modules = goModulesOf(c.read("go.work"))
	case !c.has("go.mod"):
		return recipe{}
	case c.top != "" && exists(filepath.Join(c.top, "go.work")):
		tool = "GOWORK=off go"
	}
	r := recipe{kind: "Go", program: "go", locked: true, leaves: func(folder string) bool { return !slices.Contains(modules, folder) }}
	var tested []string
	for _, folder := range modules {
		if c.lists(path.Join(folder, "go.sum")) && !c.has("vendor/modules.txt") {
			r.setup = tool + " mod download"
		}
		// A module of tests is a suite if go.work names it, and one of examples is not.
		if !aside().MatchString(folder) || len(c.in(folder).named("*_test.go")) > 0 && strings.Contains(folder, "test") || folder == "." {
			tested = append(tested, " "+text.ShellQuote(goPattern(folder)))
		}
	}
	patterns := strings.Join(tested, "")
	if patterns == "" || c.top != "" && len(c.named("*_test.go")) == 0 {
		return recipe{}
	}
	r.check(suite, tool+" test"+c.goTags()+patterns)
	r.check("vet", tool+" vet"+patterns)
	return r
}

// goTags returns the build tags without which CI never tests.
func (c checkout) goTags() (flag string) {
	for _, arguments := range c.ci.calls("go", "test") {
		switch tags := option(arguments, "-tags", "--tags"); {
		case tags == "":
			return ""
		case flag == "" && !outsideTests().MatchString(tags):
			flag = " -tags " + text.ShellQuote(tags)
		}
	}
	return flag
}
