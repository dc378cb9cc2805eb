package diff

import (
	"slices"
	"strings"
)

// OnlyRenamed reports whether the file has a new name, and the content that it had.
func (f File) OnlyRenamed() bool {
	return f.renamed() && len(f.Hunks) == 0 && !f.Binary && f.Unread == ""
}

func (f File) renamed() bool { return f.OldPath != "" && f.NewPath != "" && f.OldPath != f.NewPath }

// A Place is a line of a file, or with line 0 the whole file.
type Place struct {
	Path string
	Line int
}

// Moved returns where the line at p is after a change, if that took it to another file as it was: by a rename, or by
// removing it here and adding it in one other place.
func Moved(files []File, p Place) (Place, bool) {
	i := slices.IndexFunc(files, func(f File) bool { return f.OldPath == p.Path })
	if i < 0 {
		return p, false
	}
	from := files[i]
	now, removed := from.follow(p.Line)
	switch {
	case removed == nil && from.renamed():
		return Place{from.NewPath, now}, true
	case removed == nil:
		return p, false
	}
	var places []Place
	for _, f := range files {
		for _, l := range f.Lines(Added) {
			if strings.TrimSpace(l.Text) == strings.TrimSpace(removed.Text) {
				places = append(places, Place{f.NewPath, l.New})
			}
		}
	}
	if len(places) == 1 && places[0].Path != p.Path {
		return places[0], true
	}
	if from.renamed() {
		p.Path = from.NewPath
	}
	return p, false
}

// follow returns the number that a line of the old file has in the new one, or else the line as it was removed.
func (f File) follow(old int) (now int, removed *Line) {
	var shift int
	for _, h := range f.Hunks {
		for _, l := range h.Lines {
			switch {
			case l.Old > old:
				return old + shift, nil
			case l.Sign == Removed && l.Old == old:
				return 0, &l
			case l.Sign == Kept && l.Old == old:
				return l.New, nil
			case l.Sign == Kept:
				shift = l.New - l.Old
			case l.Sign == Removed:
				shift--
			case old > 0:
				shift++
			}
		}
	}
	return old + shift, nil
}
