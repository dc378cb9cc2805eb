package workspace

import (
	"context"
	"maps"
	"slices"
	"strings"

	"okstra/internal/git"
)

const sparseFile = "info/sparse-checkout"

// widen has a tree of a sparse checkout hold every file, since a change may touch any, and its tests need any.
// It leaves out only what a partial clone has not downloaded.
func (p Project) widen(ctx context.Context, src *source) error {
	if _, sparse := src.files[sparseFile]; !sparse {
		return nil
	}
	src.files[sparseFile] = "/*\n"
	settings, err := p.repo().Settings(ctx)
	if err != nil || len(settings.Matching(`^remote\..*\.promisor$|^extensions\.partialclone$`)) == 0 {
		return err
	}
	objects, err := p.repo().Git().Offline().Output(ctx, "rev-list", "--objects", "--no-object-names", "--missing=print", "--no-walk", src.commit, "--")
	if err != nil {
		return err
	}
	missing := map[string]bool{}
	for line := range strings.FieldsSeq(objects) {
		missing[strings.TrimPrefix(line, "?")] = line[0] == '?'
	}
	files, err := p.repo().Listing(ctx, src.commit)
	src.files[sparseFile] += exclusions(files, func(entry string) bool { return missing[entry[strings.LastIndex(entry, " ")+1:]] })
	return err
}

// exclusions names the missing files, by their folder where it has no other.
func exclusions(files map[string]string, isMissing func(entry string) bool) string {
	needed, patterns := map[string]bool{}, map[string]bool{}
	for name, entry := range files {
		for _, dir := range Above(name) {
			needed[dir] = needed[dir] || !isMissing(entry)
		}
	}
	for name, entry := range files {
		if !isMissing(entry) {
			continue
		}
		for _, dir := range Above(name) {
			if !needed[dir] {
				name = dir
			}
		}
		patterns["!/"+strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, " ", `\ `).Replace(name)+"\n"] = true
	}
	return strings.Join(slices.Sorted(maps.Keys(patterns)), "")
}

// plainPatterns says that the patterns of [Project.widen] are no list of folders.
var plainPatterns = git.Settings{{Name: "core.sparsecheckoutcone", Value: "false"}, {Name: "index.sparse", Value: "false"}}
