package testoutput

// Only returns a command line that runs the given tests of line and as little else as it can, or false.
// The report is one that line gave. The caller must see that the narrowed run does report those tests.
func Only(line string, report Report, ids []ID) (string, bool) { return "", false }
