package workspace

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// An Outline is what the operator has in a repository at one moment, but for okstra's own branches.
type Outline struct {
	// refs holds the commit of each branch and tag, and stash those of the stash.
	refs     map[string]string
	stash    []string
	settings map[string]string
	head     string
	// files holds the size and time of each uncommitted file.
	files map[string]string
}

// Outline reads the repository's refs, stash, config and checkout, and changes nothing.
func (p Project) Outline(ctx context.Context) (Outline, error) {
	o := Outline{refs: map[string]string{}, stash: stashOf(ctx, p.repo()), settings: map[string]string{}, files: map[string]string{}}
	refs, noRefs := p.repo().Refs(ctx, "refs/heads", "refs/tags")
	for _, ref := range refs {
		if !strings.HasPrefix(ref.Name, "refs/heads/okstra/") {
			o.refs[refInWords(ref.Name)] = ref.ID
		}
	}
	settings, noSettings := p.repo().Settings(ctx)
	for _, setting := range settings {
		o.settings[setting.Name] += setting.Value + "\n"
	}
	now, err := p.repo().Git().Offline().Status(ctx, nil)
	if o.head = "branch " + now.Branch; now.Branch == "" {
		o.head = fmt.Sprintf("%.12s", now.Head)
	}
	for _, e := range now.Entries {
		o.files[e.Path] = "deleted"
		if info, err := os.Lstat(filepath.Join(p.Dir, e.Path)); err == nil {
			o.files[e.Path] = fmt.Sprint(info.Size(), info.ModTime().UnixNano())
		}
	}
	return o, cmp.Or(err, noRefs, noSettings)
}

func refInWords(ref string) string {
	return strings.NewReplacer("refs/heads/", "branch ", "refs/tags/", "tag ").Replace(ref)
}

// Since says what differs from an earlier outline. It names each commit that may have lost its ref, and no setting's value.
func (o Outline) Since(before Outline) (changes []string) {
	for _, ref := range differing(before.refs, o.refs) {
		switch was, is := before.refs[ref], o.refs[ref]; {
		case was == "":
			changes = append(changes, ref+" was made")
		case is == "":
			changes = append(changes, fmt.Sprintf("%s was deleted (it was at %.12s)", ref, was))
		default:
			changes = append(changes, fmt.Sprintf("%s moved (it was at %.12s)", ref, was))
		}
	}
	for _, entry := range before.stash {
		if !slices.Contains(o.stash, entry) {
			changes = append(changes, fmt.Sprintf("%.12s left the stash", entry))
		}
	}
	if slices.ContainsFunc(o.stash, func(entry string) bool { return !slices.Contains(before.stash, entry) }) {
		changes = append(changes, "the stash was added to")
	}
	for _, name := range differing(before.settings, o.settings) {
		if section, _, _ := strings.Cut(name, "."); strings.Contains(name, "@") { // an address may hold a password
			name = section + ".*"
		}
		changes = append(changes, "the setting "+name+" changed")
	}
	if o.head != before.head {
		changes = append(changes, fmt.Sprintf("the checkout went from %s to %s", before.head, o.head))
	}
	for _, name := range differing(before.files, o.files) {
		changes = append(changes, "the file "+name+" changed")
	}
	return changes
}

// differing lists the keys whose values differ, in order.
func differing(a, b map[string]string) []string {
	all := maps.Clone(a)
	maps.Copy(all, b)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(all)), func(key string) bool { return a[key] == b[key] })
}
