package testoutput

import (
	"strings"

	"okstra/internal/text"
)

var (
	bunFile   = text.Pattern(`^(?:::group::)?(\S+\.[cm]?[jt]sx?):$`)
	bunResult = text.Pattern(`^(\((?:pass|fail|skip|todo)\)|[✓✗»✎]) (.*?)(?: \[[\d.]+m?s\])?$`)
	bunTotal  = text.Pattern(`^ +(\d+ (?:pass|fail|skip|todo))$`)

	bunStatus = map[string]Status{"(pass)": Pass, "✓": Pass, "(fail)": Fail, "✗": Fail, "(skip)": Skip, "»": Skip, "(todo)": Skip, "✎": Skip}
)

// bunText reads bun test, which prints an error before the test that it failed.
type bunText struct {
	track
	file string
	// repeating is set once it lists the failures again.
	repeating bool
}

func (b *bunText) read(line string) {
	if strings.HasPrefix(line, "bun test v") {
		b.leave()
		b.open()
		b.repeating = false
	}
	if b.now == nil {
		return
	}
	if m := match(bunTotal, line, " "); m != nil {
		if b.now.totals == nil {
			b.now.totals = &Counts{}
		}
		b.now.totals.add(Counts{total(m[1], "pass"), total(m[1], "fail"), total(m[1], "skip", "todo")})
	} else if strings.HasPrefix(line, "Ran ") && b.now.totals != nil || strings.HasPrefix(line, "Bailed out after ") {
		b.now.cut = line[0] == 'B'
		b.close()
	} else if strings.HasSuffix(line, " failed:") || strings.HasSuffix(line, " skipped:") || strings.HasSuffix(line, " todo:") {
		b.repeating = b.repeating || total(line, "tests", "test") > 0
	} else if m := match(bunFile, line, ":"); m != nil {
		b.hush()
		b.file = m[1]
	} else if line == "# Unhandled error between tests" {
		b.listen(b.add(ID{Suite: b.file}, Fail))
	} else if m := bunResult().FindStringSubmatch(line); m != nil && !b.repeating {
		test := b.add(ID{b.file, m[2]}, bunStatus[m[1]])
		if test.File = b.file; b.saying == nil {
			b.saying = test
		}
		b.hush()
	} else {
		b.words.add(line)
	}
}
