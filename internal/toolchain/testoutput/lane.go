package testoutput

import (
	"strings"

	"okstra/internal/text"
)

// A lane is the lines that bear one prefix, as when pnpm or turbo runs the tests of several packages at once.
type lane struct {
	*Reader
	// name goes before the suites of its tests, and folder, if it is known, before their files.
	name, folder string
	formats      []format
	jest         *jestText
	// hooked holds the runs that a hook speaks for, by process.
	hooked map[int]*track
	// lastEnd is the line at which a session last ended.
	lastEnd int
}

func (r *Reader) addLane(prefix, name string) *lane {
	l := &lane{Reader: r, name: name, hooked: map[int]*track{}}
	on := func(runner string) track { return track{lane: l, runner: runner} }
	l.jest = &jestText{track: on(jest)}
	l.formats = []format{
		&goText{track: on(goTest)}, &goJSON{lane: l}, &pytestText{track: on(pytest)}, &unittestText{track: on(unittest)}, &tapText{track: on(tap)},
		l.jest, &vitestText{track: on(vitest)}, &mochaText{track: on(mocha)}, &nodeText{track: on(nodeTest)}, &bunText{track: on(bun)},
		&cargoText{track: on(cargo)}, &ctestText{on(ctest)}, &rspecText{track: on(rspec)}, &minitestText{track: on(minitest)}, &phpunitText{track: on(phpunit)},
	}
	r.lanes[prefix] = l
	return l
}

func (l *lane) read(line string) {
	if len(line) > longestLine && line[0] != '{' {
		line = l.redact(line) // half a secret would not be recognised
		line = strings.ToValidUTF8(line[:min(len(line), longestLine)], "")
	}
	l.signs.read(line)
	l.trail.read(line)
	for _, f := range l.formats {
		f.read(line)
	}
}

var (
	pnpmStart  = text.Pattern(`^(\S+) ([\w:.-]+)\$ `)
	turboStart = text.Pattern(`^((\S+?):\S+): cache (?:miss|hit|bypass)`)
	bunStart   = text.Pattern(`^((\S+) [\w:.-]+:) (bun test v.*)`)
	// concurrently numbers its commands, and docker compose names its services.
	bareLane = text.Pattern(`^(?:\[\d{1,2}\]|[\w.-]+[-_]\d+ +\|)(?: |$)`)
)

// laneOf returns the lane of a line, and the line without its prefix. Anything may end in a colon, so such a prefix must first be announced.
func (r *Reader) laneOf(line string) (*lane, string) {
	if len(r.lanes) > 1 {
		if prefix, rest, ok := strings.Cut(line+" ", ": "); ok && r.lanes[prefix+":"] != nil {
			return r.lanes[prefix+":"], strings.TrimSuffix(rest, " ")
		}
	}
	if line == "" || line[0] == ' ' {
		return r.lanes[""], line
	}
	announce := func(prefix, name string) *lane {
		if r.lanes[prefix] == nil && len(r.lanes) < mostLanes {
			return r.addLane(prefix, name)
		}
		return r.lanes[prefix]
	}
	if m := match(pnpmStart, line, "$ "); m != nil {
		if l := announce(m[1]+" "+m[2]+":", m[1]); l != nil {
			l.folder = m[1]
		}
	} else if m := match(turboStart, line, ": cache "); m != nil {
		announce(m[1]+":", m[2])
	} else if m := match(bunStart, line, ": bun test v"); m != nil {
		if l := announce(m[1], m[2]); l != nil {
			return l, m[3]
		}
	} else if line[0] == '[' || strings.Contains(line, " |") {
		if prefix := bareLane().FindString(line); prefix != "" {
			if l := announce(strings.Trim(prefix, " |"), ""); l != nil {
				return l, line[len(prefix):]
			}
		}
	}
	return r.lanes[""], line
}
