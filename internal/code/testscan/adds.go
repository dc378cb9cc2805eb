package testscan

import (
	"slices"
	"strings"

	"okstra/internal/code/source"
	"okstra/internal/text"
)

var (
	importing = text.Pattern(`(?m)^package \w+|^(?:from \S+ )?import\s*\([^)]*\)|^import\s*(?:\w+,\s*)?\{[^}]*\}.*|^(?:from \S+ )?import\b[^;\n]*;?[ \t\r]*$` +
		`|^(?:const|let|var) [\w\s,{}]+= require\([^()]*\);?[ \t\r]*$|^[ \t]*use [\w\s:,{}*]+;`)
	// wrapper is a line that opens or closes a group of tests.
	wrapper = text.Pattern(`^(?:class (\w+)(?:\([\w.]*\))?:|(?:describe|suite|context)\(["' ]*, *(?:\(\) *=>|function *\(\)) *\{|#\[cfg\(test\)\]|mod \w+ *\{|[\s)};]*)$`)
	// A comment with one of these may be read by a compiler or a runner.
	directive = text.Pattern(`^(?://go:|// \+build|#!)|@`)
	// meddling is how a test may end the run, or change what the others call.
	meddling = text.Pattern(`(?i)exit\b|\bsys\.modules|[^.]\bsetattr\(|\.start\(\)|\bglobal(?:s|this)?\b|\b(?:vi|jest)\.(?:do)?mock\(|\.prototype\.`)
	assigned = text.Pattern(`(?m)^\s*(?:del )?(\w+)[\w.]*\s*(?:=[^=]|$)`)
	word     = text.Pattern(`\w+|\*`)
)

// OnlyAdds reports whether c surely leaves every test that the base has as it was: it adds whole tests, and the imports and
// groups around them, and nothing else. Any other new line may skip a test, end the run or shadow a name.
func OnlyAdds(c source.Change) bool {
	old, now := read(c.Path, c.Old), read(c.Path, c.New)
	if c.Deleted || !now.holdsTests || !c.Created && c.OldMode != c.NewMode {
		return false
	}
	kept, added, ok := sortTests(old, now)
	if !ok || c.Created && len(added) == 0 {
		return false
	}
	oldImports, newImports := old.imports(), now.imports()
	if !keepsNames(old, oldImports, wordsIn(now, newImports), c.Created) {
		return false
	}
	allowed, oldWords := slices.Concat(added, newImports), wordsIn(old, []source.Span{{End: len(old.code)}})
	for _, span := range added {
		body := span.Of(now.code)
		changes := func(m []string) bool { // a name that is not the test's own
			return strings.Contains(m[0], ".") && wordsIn(now, newImports)[m[1]] > 0 ||
				now.language == source.Go && strings.Contains(m[0], "=") && !strings.Contains(body, m[1]+" :=") && !strings.Contains(body, "var "+m[1]) && !strings.Contains(body, m[1]+", ")
		}
		if meddling().MatchString(body) || slices.ContainsFunc(assigned().FindAllStringSubmatch(body, -1), changes) {
			return false
		}
	}
	oldLines, newLines := linesOf(old.text), linesOf(now.text)
	for _, e := range c.Edits {
		if e.Old.End > len(oldLines) || e.New.End > len(newLines) {
			return false
		}
		for _, line := range oldLines[e.Old.Start:e.Old.End] {
			if strings.TrimSpace(line.Of(old.code)) != "" && !old.within(line, oldImports) {
				return false
			}
		}
		for _, line := range newLines[e.New.Start:e.New.End] {
			if !now.within(line, allowed) && (now.within(line, kept) || !now.isFrame(line, oldWords)) {
				return false
			}
		}
	}
	return len(c.Edits) > 0
}

// sortTests returns where the tests lie that old has too, and the others. It fails unless each old one is there once, and runs as it did.
func sortTests(old, now file) (kept, added []source.Span, ok bool) {
	type place struct{ suite, name string }
	before, seen := map[place]test{}, map[place]bool{}
	for _, t := range old.tests {
		before[place{t.suite, t.name}] = t
	}
	for _, t := range now.tests {
		at := place{t.suite, t.name}
		was, isOld := before[at]
		switch {
		case seen[at] && !isOld, t.focus > 0, isOld && was.skip.kind != t.skip.kind:
			return nil, nil, false
		case isOld:
			// Python's reaches to the next statement.
			kept = append(kept, source.Span{Start: t.Start, End: t.Start + len(strings.TrimRight(t.Of(now.code), " \t\r\n"))})
		default:
			added = append(added, t.Span)
		}
		seen[at] = true
	}
	inside := func(a source.Span) bool {
		return slices.ContainsFunc(kept, func(k source.Span) bool { return k.Start < a.Start && a.Start < k.End-1 })
	}
	return kept, added, len(kept) == len(old.tests) && !slices.ContainsFunc(added, inside)
}

func (f file) imports() (spans []source.Span) {
	for _, m := range f.find(importing) {
		spans = append(spans, m.Span)
	}
	return spans
}

func wordsIn(f file, spans []source.Span) map[string]int {
	words := map[string]int{}
	for _, span := range spans {
		for _, w := range word().FindAllString(span.Of(f.code), -1) {
			words[w]++
		}
	}
	return words
}

// keepsNames reports whether the imports bring what they did, and no name that the old code uses.
func keepsNames(old file, oldImports []source.Span, now map[string]int, created bool) bool {
	was, all := wordsIn(old, oldImports), wordsIn(old, []source.Span{{End: len(old.code)}})
	for w, n := range now {
		keyword := slices.Contains([]string{"from", "import", "as", "use", "const", "let", "var", "type", "require", "super", "crate"}, w)
		if n > was[w] && !keyword && !created && (all[w] > was[w] || w == "*") {
			return false
		}
	}
	for w, n := range was {
		if now[w] < n {
			return false
		}
	}
	return true
}

// linesOf returns where each line lies, less the white space at its ends.
func linesOf(content string) (lines []source.Span) {
	at := 0
	for line := range strings.Lines(content) {
		start := at + len(line) - len(strings.TrimLeft(line, " \t"))
		lines, at = append(lines, source.Span{Start: start, End: start + len(strings.TrimSpace(line))}), at+len(line)
	}
	return lines
}

// within reports whether all the code of a line, but for closing brackets, lies in one of spans.
func (f file) within(line source.Span, spans []source.Span) bool {
	code := strings.TrimRight(line.Of(f.code), " \t)};")
	return slices.ContainsFunc(spans, func(s source.Span) bool { return s.Start <= line.Start && line.Start+max(len(code), 1) <= s.End })
}

// isFrame reports whether a line between the tests is empty, a plain comment, or the edge of a group with a new name.
func (f file) isFrame(line source.Span, oldWords map[string]int) bool {
	code, written := strings.TrimSpace(line.Of(f.code)), line.Of(f.text)
	if code == "" && f.language != source.Rust { // of a Rust file, the code has only the tests
		return written == "" || (strings.HasPrefix(written, "//") || strings.HasPrefix(written, "#")) && !directive().MatchString(written)
	}
	m := wrapper().FindStringSubmatch(code)
	return m != nil && oldWords[m[1]] == 0
}
