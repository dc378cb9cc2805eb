package testoutput

import (
	"strings"

	"okstra/internal/text"
)

var (
	ctestResult = text.Pattern(`^ *(?:\d+/\d+ +)?Test +#\d+: (.+?) \.* *(?:\*\*\*)?((?:Passed|Failed|Skipped|Not Run|Timeout|Exception|Subprocess).*?) +[\d.]+ sec$`)
	ctestEnd    = text.Pattern(`^\d+% tests passed`)
)

// ctestText reads ctest.
type ctestText struct{ track }

func (c *ctestText) read(line string) {
	switch m := match(ctestResult, line, " sec"); {
	case strings.HasPrefix(line, "Test project /"):
		c.open()
	case m != nil:
		status := Fail
		switch {
		case m[2] == "Passed":
			status = Pass
		case m[2] == "Skipped" || strings.Contains(m[2], "Disabled"):
			status = Skip
		case m[2] == "Not Run":
			status = Unbuilt
		}
		c.listen(c.add(ID{Name: m[1]}, status))
	case c.now != nil && (line == "No tests were found!!!" || match(ctestEnd, line, "% tests") != nil):
		c.close()
	case strings.HasPrefix(strings.TrimSpace(line), "Start "):
		c.hush()
	default:
		c.say(line)
	}
}
