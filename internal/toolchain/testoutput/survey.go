package testoutput

import (
	"bytes"
	"context"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"

	"okstra/internal/git"
)

// A survey is a look over a tree, for its languages and for the files that may be reports. It follows no link.
type survey struct {
	root string
	// endings holds those of its files' names, and "package.json" if there is one.
	endings map[string]bool
	xml     map[string]fs.FileInfo
	tracked []string
}

// No report of the project's own tests lies in these, and most are large.
var unsurveyed = []string{".git", git.OwnDir, "node_modules", "site-packages", "__pycache__", ".gradle", ".fingerprint", "incremental", "testdata", "fixtures"}

const mostSurveyed = 500_000

func surveyOf(root string) survey {
	s, seen := survey{root: root, endings: map[string]bool{}, xml: map[string]fs.FileInfo{}}, 0
	_ = fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch seen++; {
		case err != nil: // a folder that cannot be read holds nothing
		case seen > mostSurveyed:
			return fs.SkipAll
		case entry.IsDir() && name != "." && slices.Contains(unsurveyed, entry.Name()):
			return fs.SkipDir
		case entry.Name() == "package.json":
			s.endings[entry.Name()] = true
		case path.Ext(name) != ".xml":
			s.endings[path.Ext(name)] = true
		case entry.Type().IsRegular():
			if info, gone := entry.Info(); gone == nil {
				s.xml[name] = info
			}
		}
		return nil
	})
	return s
}

// askGit must come before the command, which may leave a config that makes git run something.
func (s *survey) askGit(ctx context.Context) {
	if len(s.xml) > 0 {
		s.tracked, _ = git.Repo{Dir: s.root}.Git().Records(ctx, "ls-files", "-z") // with no repository, nothing is tracked
		slices.Sort(s.tracked)
	}
}

// writtenSince lists the files that were written since the earlier survey, but for those that are committed and copies of them.
func (s survey) writtenSince(before survey) (names []string) {
	bySize := map[int64][]string{}
	for _, name := range before.tracked {
		if info := before.xml[name]; info != nil {
			bySize[info.Size()] = append(bySize[info.Size()], name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.xml)) {
		is, was := s.xml[name], before.xml[name]
		_, committed := slices.BinarySearch(before.tracked, name)
		stale := was != nil && was.ModTime().Equal(is.ModTime()) && was.Size() == is.Size()
		if !committed && !stale && !slices.ContainsFunc(bySize[is.Size()], func(other string) bool { return s.same(name, other) }) {
			names = append(names, name)
		}
	}
	return names
}

func (s survey) same(a, b string) bool {
	read := func(name string) []byte {
		file, err := openWithin(s.root, name)
		if err != nil {
			return nil
		}
		defer file.Close()
		var content bytes.Buffer
		_, _ = content.ReadFrom(limited(file)) // a part differs from the whole
		return content.Bytes()
	}
	return bytes.Equal(read(a), read(b))
}
