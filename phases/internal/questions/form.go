package questions

import (
	"strconv"
	"strings"

	"okstra/internal/code/cite"
	"okstra/internal/lang/say"
	"okstra/internal/text"
	"okstra/schemas"
)

var (
	place = text.Pattern("([^\\s`'\"(),;\\[]+):L?(\\d+)")
	// Only the plainest wording is caught: a question about the product's own permissions is a fair one.
	permission = text.Pattern(`(?i)\b(?:do|will|can|have) (?:you|we|I) (?:already )?(?:have|get|got|obtain(?:ed)?|been (?:given|granted)) (?:\S+ ){0,3}?(?:permissions?|access|credentials|approval|sign-off)\b`)
)

// Lacks lists the rules that a worker's question misses. It is asked all the same.
func Lacks(q schemas.Question, files *cite.Tree) (lacks []string) {
	blank := func(s string) bool { return strings.TrimSpace(s) == "" }
	if blank(q.Recommended) || blank(q.Why) {
		lacks = append(lacks, "It lacks a recommendation, or the reason for it.")
	}
	var found bool
	var invented string
	for _, at := range place().FindAllStringSubmatch(q.Checked, -1) {
		if line, err := strconv.Atoi(at[2]); err == nil && !files.Check(schemas.Citation{Path: at[1], Line: line}).Invented() {
			found = true
		} else {
			invented = at[0]
		}
	}
	switch {
	case found:
	case invented != "":
		lacks = append(lacks, say.F("It says that it checked %s, which is not in the project.", invented))
	case blank(q.HumanOnly):
		lacks = append(lacks, "It names no line that was checked, nor why only a person can know.")
	}
	if permission().MatchString(q.Statement) {
		lacks = append(lacks, "It seems to ask for an outside permission, which workers are to take as given.")
	}
	return lacks
}
