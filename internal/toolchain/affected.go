package toolchain

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"okstra/internal/git"
	"okstra/internal/list"
	"okstra/internal/text"
)

// A Selection is a command for a whole workspace, narrowed to the packages that a change can reach.
type Selection struct {
	Line string
	// Packages are their folders, and Of counts all that the whole command runs in.
	Packages []string
	Of       int
}

// A member is a package of a workspace.
type member struct{ folder, name, manifest string }

// A revision is the project at one commit.
type revision struct {
	ctx    context.Context
	repo   git.Repo
	commit string
}

func (r revision) read(file string) string {
	content, _ := r.repo.ReadFile(r.ctx, r.commit, file) // one that is not there names no workspace
	return content
}

// texts returns those of the files that are wanted, or nil if they cannot be read.
func (r revision) texts(wanted func(file string) bool) map[string]string {
	listing, err := r.repo.Listing(r.ctx, r.commit)
	files := map[string][]string{}
	for file, entry := range listing {
		if fields := strings.Fields(entry); wanted(file) {
			files[fields[len(fields)-1]] = append(files[fields[len(fields)-1]], file)
		}
	}
	texts := map[string]string{}
	if err != nil || r.repo.Blobs(r.ctx, slices.Collect(maps.Keys(files)), func(id string, _ int64, content io.Reader) error {
		data, err := io.ReadAll(content)
		for _, file := range files[id] {
			texts[file] = string(data)
		}
		return err
	}) != nil {
		return nil
	}
	return texts
}

// manifests returns the text of each file of that name, by its folder.
func (r revision) manifests(name string) map[string]string {
	texts := map[string]string{}
	for file, source := range r.texts(func(file string) bool { return path.Base(file) == name }) {
		texts[path.Dir(file)] = source
	}
	return texts
}

// A workspaceTool is one way to run a script in every package. Its line is matched whole, so that nothing the operator has added is lost.
type workspaceTool struct {
	line func() *regexp.Regexp
	// members lists the packages, or none if that cannot be told.
	members func(revision) []member
	// runsIn gets the groups of line, and returns the packages that it runs in, or none if that cannot be told.
	runsIn func(groups []string, all []member) []member
	// narrow returns "" if it cannot select just those packages.
	narrow func(groups []string, selected []member) string
}

const (
	plainFlags = `((?: --?(?:no-bail|if-present|parallel|stream|sequential|aggregate-output|silent))*)`
	scriptName = `([\w:][\w:-]*)`
)

var workspaceTools = []workspaceTool{
	{text.Pattern(`^pnpm (?:-r|--recursive)` + plainFlags + ` (?:run ` + scriptName + `|(test|build))$`), nodeMembers, having(2, 3), func(g []string, selected []member) string {
		return each("pnpm", " --filter", selected, member.dotted, g[1]+" run "+g[2]+g[3])
	}},
	{text.Pattern(`^npm (?:run ` + scriptName + `|(test))( --if-present)? (?:--workspaces|-ws)( --if-present)?$`), nodeMembers, having(1, 2), func(g []string, selected []member) string {
		return each("npm run "+g[1]+g[2], " -w", selected, member.dotted, g[3]+g[4])
	}},
	{text.Pattern(`^(yarn workspaces foreach(?: -[Aptv]+| -j \d+| --(?:all|parallel|topological(?:-dev)?|verbose))*) run ` + scriptName + `$`), nodeMembers, having(2), func(g []string, selected []member) string {
		return each(g[1], " --include", selected, member.named, " run "+g[2])
	}},
	{text.Pattern(`^bun (?:run )?--filter[ =]["']\*["'] ` + scriptName + `$`), nodeMembers, having(1), func(g []string, selected []member) string {
		return each("bun run", " --filter", selected, member.named, " "+g[1])
	}},
	{text.Pattern(`^(cargo test(?: --(?:no-fail-fast|locked|offline|all-targets|all-features|quiet))*) --(?:workspace|all)((?: --(?:no-fail-fast|locked|offline|all-targets|all-features|quiet))*)$`), crates,
		func(_ []string, all []member) []member { return all },
		func(g []string, selected []member) string { return each(g[1]+g[2], " -p", selected, member.named, "") }},
	{text.Pattern(`^(go (?:test|vet)(?: -(?:v|race|short|count=\d+|tags[ =][\w,]+))*)((?: \./(?:[\w.-]+/)*\.\.\.){2,})$`), goMembers,
		func(g []string, all []member) []member {
			patterns := strings.Fields(g[2])
			if named := list.Where(all, func(m member) bool { return slices.Contains(patterns, m.pattern()) }); len(named) == len(patterns) {
				return named
			}
			return nil
		},
		func(g []string, selected []member) string { return each(g[1], "", selected, member.pattern, "") }},
}

// narrowed returns the command for those of the wanted members that it runs in, or "", and what that leaves of how many.
func (t workspaceTool) narrowed(groups []string, wanted, all []member) (line string, selected []member, of int) {
	all = t.runsIn(groups, all)
	selected = list.Where(wanted, func(m member) bool { return slices.Contains(all, m) })
	return t.narrow(groups, selected), selected, len(all)
}

func (m member) pattern() string { return goPattern(m.folder) }
func (m member) named() string   { return m.name }
func (m member) dotted() string  { return "./" + m.folder }

func each(before, flag string, selected []member, word func(member) string, after string) string {
	if len(selected) == 0 || slices.ContainsFunc(selected, func(m member) bool { return !plainName().MatchString(word(m)) }) {
		return ""
	}
	for _, m := range selected {
		before += flag + " " + word(m)
	}
	return before + after
}

// Any other character may mean something to a tool's filter.
var plainName = text.Pattern(`^[\w@.][\w@./-]*$`)

// having is for a line that runs a script, whose name is in one of those groups.
func having(at ...int) func([]string, []member) []member {
	return func(groups []string, all []member) []member {
		script := cmp.Or(list.Map(at, func(i int) string { return groups[i] })...)
		return list.Where(all, func(m member) bool { return parseManifest(m.manifest).Scripts[script] != "" })
	}
}

func parseManifest(source string) (m manifest) {
	_ = json.Unmarshal([]byte(source), &m) // the tool says what is wrong with it
	return m
}

func nodeMembers(r revision) (members []member) {
	all := r.manifests("package.json")
	patterns := workspacePatterns(parseManifest(all["."]), r.read("pnpm-workspace.yaml"))
	if slices.ContainsFunc(patterns, func(pattern string) bool { return strings.ContainsAny(pattern, "{(") || path.Clean(pattern) == "." }) ||
		includesRoot().MatchString(r.read(".npmrc")+r.read("pnpm-workspace.yaml")) {
		return nil
	}
	for folder, source := range all {
		if isMember(patterns, folder) {
			members = append(members, member{folder, parseManifest(source).Name, source})
		}
	}
	// npm builds them in this order, which a project may rely on.
	rank := func(m member) int {
		return slices.IndexFunc(patterns, func(pattern string) bool { return isMember([]string{pattern}, m.folder) })
	}
	slices.SortFunc(members, func(a, b member) int { return cmp.Or(rank(a)-rank(b), strings.Compare(a.folder, b.folder)) })
	return members
}

var includesRoot = text.Pattern(`(?i)include-?workspace-?root`)

func crates(r revision) (members []member) {
	type cargoFile struct {
		Package   struct{ Name string }
		Workspace *struct{ Members, Exclude []string }
	}
	all := r.manifests("Cargo.toml")
	var root cargoFile
	if toml.Unmarshal([]byte(all["."]), &root) != nil || root.Workspace == nil || renamesACrate().MatchString(all["."]) {
		return nil
	}
	for folder, source := range all {
		var m cargoFile
		_ = toml.Unmarshal([]byte(source), &m) // a fixture may be broken on purpose
		switch {
		case m.Package.Name == "", folder != "." && m.Workspace != nil, isMember(root.Workspace.Exclude, folder):
		case folder == "." || isMember(root.Workspace.Members, folder):
			members = append(members, member{folder, m.Package.Name, source})
		case !aside().MatchString(folder): // it is a member if one depends on it
			return nil
		}
	}
	return members
}

var renamesACrate = text.Pattern(`\bpackage\s*=`)

var goModuleLine = text.Pattern(`(?m)^module\s+"?([^\s"]+)`)

func goMembers(r revision) (members []member) {
	all := r.manifests("go.mod")
	for _, folder := range goModulesOf(r.read("go.work")) {
		m := goModuleLine().FindStringSubmatch(all[folder])
		if m == nil {
			return nil
		}
		members = append(members, member{folder, m[1], all[folder]})
	}
	return members
}

var (
	// What comes before the last command is usually a build.
	lastCommand = text.Pattern(`^((?:(?:npm|pnpm|yarn|bun)(?: [\w:-]+)+ && )*(?:CI=\w+ )?)(.*)$`)
	rootScript  = text.Pattern(`^(?:(?:npm|pnpm|yarn|bun) run ` + scriptName + `|(?:npm|pnpm|yarn) (test))$`)
)

// Affected narrows a line that runs in every package of a workspace to those that differ between two commits, and those that depend on them.
// A command of that sort before it, such as a build, is narrowed to those and to the packages that they use.
// It returns false for any other line, if a manifest or a file outside the packages has changed, and whenever it is unsure.
func Affected(ctx context.Context, repo git.Repo, base, head, line string) (Selection, bool) {
	r, parts := revision{ctx, repo, head}, lastCommand().FindStringSubmatch(line)
	if parts == nil {
		return Selection{}, false
	}
	tool, groups := r.toolOf(parts[2])
	if groups == nil {
		return Selection{}, false
	}
	changed, err := repo.DiffNames(ctx, base, head)
	if err != nil {
		return Selection{}, false
	}
	members := tool.members(r)
	reached := r.reached(members, changed)
	narrowed, selected, of := tool.narrowed(groups, reached, members)
	if narrowed == "" || len(selected) == of {
		return Selection{}, false
	}
	before := strings.Split(parts[1], " && ")
	for i, command := range before[:len(before)-1] {
		if tool, groups := r.toolOf(command); groups != nil {
			line, _, _ := tool.narrowed(groups, r.needed(members, reached), members)
			before[i] = cmp.Or(line, command)
		}
	}
	s := Selection{Line: strings.Join(before, " && ") + narrowed, Of: of}
	for _, m := range selected {
		s.Packages = append(s.Packages, m.folder)
	}
	return s, true
}

// toolOf returns the groups of a command, or of the root's script that it names, if that runs in every package.
func (r revision) toolOf(command string) (workspaceTool, []string) {
	if g := rootScript().FindStringSubmatch(command); g != nil {
		name, scripts := g[1]+g[2], parseManifest(r.read("package.json")).Scripts
		if command = scripts[name]; scripts["pre"+name]+scripts["post"+name] != "" {
			return workspaceTool{}, nil
		}
	} else if strings.HasPrefix(command, "yarn ") && parseManifest(r.read("package.json")).Scripts[command[strings.LastIndex(command, " ")+1:]] != "" {
		return workspaceTool{}, nil // Yarn would run the root's too
	}
	for _, tool := range workspaceTools {
		if groups := tool.line().FindStringSubmatch(command); groups != nil {
			return tool, groups
		}
	}
	return workspaceTool{}, nil
}

// needed returns, in their order, the selected members and all that those or the root's own files use. It returns none if that cannot be told.
func (r revision) needed(members, selected []member) []member {
	needed, root := slices.Clone(selected), true
	for done := 0; done < len(needed); root = false {
		wave := needed[done:]
		done = len(needed)
		sources := r.texts(func(file string) bool {
			m, _ := owner(members, file)
			return (path.Base(file) == "package.json" || sharedCode().MatchString(file) || strings.HasPrefix(path.Base(file), "tsconfig")) &&
				(slices.Contains(wave, m) || root && path.Dir(file) == ".")
		})
		if sources == nil {
			return nil
		}
		lines := slices.Collect(strings.Lines(strings.Join(slices.Collect(maps.Values(sources)), "\n")))
		for _, m := range members {
			mention := regexp.MustCompile(mentionOf([]member{m}))
			if !slices.Contains(needed, m) && slices.ContainsFunc(lines, func(line string) bool {
				return (strings.Contains(line, m.name) || strings.Contains(line, path.Base(m.folder))) && mention.MatchString(line)
			}) {
				needed = append(needed, m)
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(members), func(m member) bool { return !slices.Contains(needed, m) })
}

// owner returns the innermost member that holds a file.
func owner(members []member, file string) (m member, found bool) {
	for _, candidate := range members {
		if (candidate.folder == "." || strings.HasPrefix(file, candidate.folder+"/")) && (!found || m.folder == "." || len(candidate.folder) > len(m.folder) && candidate.folder != ".") {
			m, found = candidate, true
		}
	}
	return m, found
}

// reached returns the members that hold the changed files, and all that use those. It returns none if any may be affected.
func (r revision) reached(members []member, changed []string) (selected []member) {
	add := func(m member) {
		if !slices.Contains(selected, m) {
			selected = append(selected, m)
		}
	}
	for _, file := range changed {
		switch m, found := owner(members, file); {
		case strings.HasPrefix(file, ".changeset/"):
		case !found, m.folder == ".", IsManifest(file):
			return nil
		default:
			add(m)
		}
	}
	// A manifest names what a package uses. So do its sources, which is all that go.work asks for, and which finds a path that leaves the package.
	for done := 0; done < len(selected); {
		wave := selected[done:]
		done = len(selected)
		users, err := r.repo.Grep(r.ctx, r.commit, mentionOf(wave))
		if err != nil {
			return nil
		}
		for _, file := range users {
			switch m, found := owner(members, file); {
			case prose().MatchString(file):
			case found:
				add(m)
			case runsEverywhere(r, file, wave):
				return nil
			}
		}
	}
	slices.SortFunc(selected, func(a, b member) int { return strings.Compare(a.folder, b.folder) })
	return selected
}

var (
	prose      = text.Pattern(`(?i)\.(md|mdx|rst|lock|sum)$|-lock\.(json|yaml)$|^\.(github|changeset)/|^(go\.work|pnpm-workspace\.yaml)$`)
	sharedCode = text.Pattern(`\.([cm]?[jt]sx?|go|rs)$`)
)

// runsEverywhere reports whether a file outside the packages, which names one of them, may bring it into the tests of all.
func runsEverywhere(r revision, file string, named []member) bool {
	if file != "package.json" {
		return sharedCode().MatchString(file) && (!aside().MatchString(path.Dir(file)+"/") || path.Dir(file) == "." || strings.Contains(file, "test"))
	}
	m := parseManifest(r.read(file))
	return slices.ContainsFunc(named, func(used member) bool {
		return strings.Contains(string(slices.Concat(m.Dependencies, m.DevDependencies)), `"`+used.name+`"`)
	})
}

// mentionOf returns a POSIX pattern for the members' names, as imports and manifests spell them, and for relative paths into their folders.
func mentionOf(members []member) string {
	var names, folders []string
	for _, m := range members {
		if m.name != "" {
			names = append(names, regexp.QuoteMeta(m.name))
		}
		if m.folder != "." {
			folders = append(folders, regexp.QuoteMeta(path.Base(m.folder)))
		}
	}
	anyName, ways := "("+strings.Join(names, "|")+")", []string{}
	if len(names) > 0 {
		ways = append(ways, "[\"'`:]"+anyName+"[\"'`/@]", `(^[[:space:]]*|dependencies\.)`+anyName+`( *=|\.|])`)
	}
	if len(folders) > 0 {
		ways = append(ways, `\.\./([^ "']*/)?(`+strings.Join(folders, "|")+`)(/|["' ]|$)`)
	}
	return strings.Join(ways, "|")
}
