package brief

import (
	"slices"
	"strings"

	"okstra/internal/text"
)

var groupSections = []section{
	{"Goal", "What the group's tasks achieve together."},
	{"Scope", "What belongs to the group, and what does not."},
	{"Constraints", "What holds for every task of the group."},
	{"Order of tasks", "A list, first to last. Start each item with a task's key. Tasks that can go side by side share an item."},
}

var (
	groupTitle = text.Pattern(`(?i)^group context\s*[:：]\s*(.*)`)
	// groupHeading has a group for each of groupSections.
	groupHeading = text.Pattern(`(?i)^\W*(?:\d+\W+)?(?:(goals?)|(scope)|(constraints?)|(order of tasks|task order|order))\W*$`)
)

// A GroupContext is what the operator wrote in a group's context.md, with blank lines in place of the conclusions.
type GroupContext string

// GroupSkeleton returns the context to fill in for a group.
func GroupSkeleton(group string) string {
	conclusions := section{"Conclusions", "Each finished run adds a line here."}
	return "# Group context: " + group + "\n" + write(append(slices.Clone(groupSections), conclusions))
}

// Filled returns the context as workers get it: without what is left of the skeleton.
func (c GroupContext) Filled() string { return strings.TrimSpace(filled(string(c))) }

// sections returns the title, and the heading of each of groupSections. One that is absent is zero.
func (c GroupContext) sections() (title span, sections []span) {
	sections = make([]span, len(groupSections))
	for _, s := range outline(blankHints(string(c))) {
		if title.Number == 0 && groupTitle().MatchString(s.Title) {
			title = s
		}
		for i, name := range groupHeading().FindStringSubmatch(s.Title) {
			if i > 0 && name != "" && sections[i-1].Number == 0 {
				sections[i-1] = s
			}
		}
	}
	return title, sections
}

// FromSkeleton reports whether the context has the skeleton's title, or most of its sections. Any other is free text.
func (c GroupContext) FromSkeleton() bool {
	title, sections := c.sections()
	return title.Number > 0 || len(slices.DeleteFunc(sections, func(s span) bool { return s.Number == 0 })) > len(groupSections)/2
}

// Check lists the rules that a context made from the skeleton misses.
func (c GroupContext) Check(group string) []Remark {
	if !c.FromSkeleton() {
		return nil
	}
	remarks := changedHints(string(c), GroupSkeleton(group))
	title, sections := c.sections()
	if name := groupTitle().FindStringSubmatch(title.Title); name == nil || Plain(name[1]) != Plain(group) {
		remarks = append(remarks, remark(title.Number, "the title does not name this group; write `# Group context: %s`", group))
	}
	body := blankHints(string(c))
	raw := strings.Split(body, "\n")
	for i, s := range sections {
		if s.Number == 0 {
			remarks = append(remarks, remark(0, "the section %q is missing", groupSections[i].title))
		} else if strings.Trim(strings.Join(raw[s.Number:s.last], ""), "-=*+ \t") == "" {
			remarks = append(remarks, remark(s.Number, "the section %q is not filled in", groupSections[i].title))
		}
	}
	for l := range lines(body) {
		if placeholder().MatchString(l.words) {
			remarks = append(remarks, remark(l.Number, "%.40q is a placeholder; fill it in or delete it", l.words))
		}
	}
	return byLine(remarks)
}

var orderWord = text.Pattern("[^\\s\\x{A0},;:+&*`()[\\]]+")

// Order returns the tasks of each item under "Order of tasks". Key gives the task that a word names, or "".
func (c GroupContext) Order(key func(word string) string) (order [][]string) {
	_, sections := c.sections()
	under := sections[len(sections)-1]
	for l := range lines(blankHints(string(c))) {
		if l.Number <= under.Number || l.Number > under.last || !l.listed {
			continue
		}
		var together []string
		for _, word := range orderWord().FindAllString(l.words, -1) {
			if task := key(strings.TrimRight(word, ".")); task != "" {
				together = append(together, task)
			} else if word != "and" {
				break // the rest says what the task is
			}
		}
		if together != nil {
			order = append(order, together)
		}
	}
	return order
}
