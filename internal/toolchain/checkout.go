package toolchain

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"okstra/internal/git"
	"okstra/internal/text/textfile"
)

// A checkout is the operator's copy of the project, or a folder of it.
type checkout struct {
	root string
	env  environment
	// files, sorted, are those that git does not ignore. Untracked, by their whole paths, are those of them that a fresh worktree may lack.
	files, untracked []string
	// top is the project's root if this is a subfolder, and else "".
	top string
	ci  pipeline
}

func openCheckout(ctx context.Context, root string) checkout {
	tracked, untracked := git.Files(ctx, root)
	c := checkout{root: root, env: os.Environ(), files: slices.Sorted(slices.Values(slices.Concat(tracked, untracked)))}
	for _, file := range untracked {
		c.untracked = append(c.untracked, filepath.Join(root, file))
	}
	return c
}

// in returns a subfolder.
func (c checkout) in(folder string) checkout {
	sub := checkout{root: filepath.Join(c.root, folder), env: c.env, top: c.root, untracked: c.untracked, ci: c.ci.in(folder)}
	first, _ := slices.BinarySearch(c.files, folder+"/")
	for _, file := range c.files[first:] {
		rest, ok := strings.CutPrefix(file, folder+"/")
		if !ok {
			break
		}
		sub.files = append(sub.files, rest)
	}
	return sub
}

func (c checkout) tracks(file string) bool {
	return c.lists(file) && !slices.Contains(c.untracked, filepath.Join(c.root, file))
}

func (c checkout) lists(file string) bool {
	_, found := slices.BinarySearch(c.files, file)
	return found
}

// named lists the files, at any depth, whose names match a pattern.
func (c checkout) named(pattern string) (files []string) {
	for _, file := range c.files {
		if ok, _ := path.Match(pattern, path.Base(file)); ok {
			files = append(files, file)
		}
	}
	return files
}

func (c checkout) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return len(glob(c.root, name)) > 0 })
}

// glob matches a pattern below dir, whose own name may hold any character.
func glob(dir, pattern string) []string {
	quoted := strings.NewReplacer(`\`, `\\`, `[`, `\[`, `*`, `\*`, `?`, `\?`).Replace(dir)
	found, _ := filepath.Glob(filepath.Join(quoted, pattern)) // the patterns are fixed, and valid
	return found
}

// read returns the text of the files that match. One that cannot be read says nothing about the project.
func (c checkout) read(patterns ...string) string {
	var all strings.Builder
	for _, pattern := range patterns {
		for _, path := range glob(c.root, pattern) {
			all.WriteString(readFile(path) + "\n")
		}
	}
	return all.String()
}

func readFile(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > 4<<20 { // opening a pipe would hang
		return ""
	}
	data, _ := os.ReadFile(path)
	return textfile.Normalize(textfile.Decode(data)) // of text in a legacy code page, the ASCII is enough
}
