package git

import (
	"cmp"
	"context"
	_ "embed"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"okstra/internal/sys/disk"
	"okstra/internal/text"
)

// The operator's config names programs: filters, merge and diff drivers, a signer. git would start them in the tree, where
// `scripts/clean.sh` or `python -m tool` is a worker's code. They need the operator's keys, so they cannot be confined.
// So they start in the operator's checkout, as under the operator's own git, and get only data from the tree.

// quietVerbs start none of those programs, as okstra uses them.
var quietVerbs = []string{
	"config", "rev-parse", "rev-list", "for-each-ref", "symbolic-ref", "update-ref", "merge-base", "ls-tree", "cat-file", "diff-tree", "pack-objects",
}

//go:embed filter.sh
var namedCleaner string

var (
	// plainLFS runs no file of a tree, and must start there: it cuts a file short if it finds a smaller one of that name.
	plainLFS  = text.Pattern(`^(/\S*/)?git[- ]lfs (clean|smudge|filter-process)( --skip| --| %f)*$`)
	filterKey = text.Pattern(`^filter\..+\.(clean|smudge|process)$`)
	mergeKey  = text.Pattern(`^merge\..+\.driver$`)
	diffKey   = text.Pattern(`^diff\.(external|.+\.(textconv|command))$`)
	helperKey = text.Pattern(`^(gpg\.(.+\.)?(program|defaultkeycommand)|core\.(sshcommand|askpass)|lfs\.(extension\..+\.(clean|smudge)|customtransfer\..+\.(path|args)))$`)
	word      = text.Pattern(`[^\s"']+`)
)

// programEnv returns the variables under which git, in this place, starts the operator's programs and none of the tree's.
func (p *place) programEnv(ctx context.Context) ([]string, error) {
	theirs, err := Repo{Dir: p.top}.Settings(ctx)
	if err != nil {
		return nil, err
	}
	checkout := cmp.Or(p.seal.Checkout, "/")
	var ours Settings
	for _, s := range theirs {
		if moved := startingIn(checkout, s); moved != s.Value && s.Value == theirs.Get(s.Name) {
			ours = append(ours, Setting{Name: s.Name, Value: moved})
		}
	}
	if p.isTreesOwn() && p.seal.LargeFiles != "" {
		ours = append(ours, p.operatorsStore())
	}
	folders := filepath.SplitList(os.Getenv("PATH"))
	for i, folder := range folders {
		folders[i] = disk.From(checkout, folder)
	}
	env := []string{"PATH=" + strings.Join(folders, string(filepath.ListSeparator))}
	count, _ := strconv.Atoi(os.Getenv("GIT_CONFIG_COUNT")) // the operator may have none
	for _, s := range ours {
		n := strconv.Itoa(count)
		env, count = append(env, "GIT_CONFIG_KEY_"+n+"="+s.Name, "GIT_CONFIG_VALUE_"+n+"="+s.Value), count+1
	}
	return append(env, "GIT_CONFIG_COUNT="+strconv.Itoa(count)), p.handOverLargeFiles()
}

// startingIn returns the value with which the program that s names, if any, is the one that the checkout has.
func startingIn(checkout string, s Setting) string {
	enter := `export okstra_tree="$PWD"; unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE; cd ` + text.ShellQuote(checkout) + " || exit\n"
	escaped := strings.NewReplacer("%", "%%").Replace // git fills in the placeholders of some commands
	// A worker chooses the names of files, and git's quotes do not hold inside the command's own. So a name goes by a variable.
	const name = `"$okstra_name"`
	switch {
	case s.Value == "" || plainLFS().MatchString(s.Value):
		return s.Value
	case filterKey().MatchString(s.Name) && strings.HasSuffix(s.Name, ".process"):
		return enter + s.Value
	case filterKey().MatchString(s.Name):
		filter := strings.NewReplacer("%%", "%", "%f", name).Replace(s.Value)
		if strings.HasSuffix(s.Name, ".clean") && strings.Contains(filter, name) {
			filter = "sh -c " + text.ShellQuote(namedCleaner) + " sh " + text.ShellQuote(filter)
		}
		return "export okstra_name=%f; " + escaped(enter+filter)
	case mergeKey().MatchString(s.Name):
		const tree = `"$okstra_tree"/`
		return "export okstra_name=%P; " + escaped(enter) + strings.NewReplacer("%%", "%%", "%P", name, "%O", tree+"%O", "%A", tree+"%A", "%B", tree+"%B").Replace(s.Value)
	case diffKey().MatchString(s.Name):
		return `for a; do shift; [ -e "./$a" ] && a=$PWD/$a; set -- "$@" "$a"; done; ` + enter + s.Value
	case helperKey().MatchString(s.Name): // not all of these go through a shell
		return word().ReplaceAllStringFunc(s.Value, func(w string) string {
			if isPath := strings.Contains(w, "/") || w != strings.Fields(s.Value)[0]; isPath && filepath.IsLocal(w) && disk.Exists(filepath.Join(checkout, w)) {
				return filepath.Join(checkout, w)
			}
			return w
		})
	}
	return s.Value
}
