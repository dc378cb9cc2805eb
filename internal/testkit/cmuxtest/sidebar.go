package cmuxtest

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Sidebar is what the workspace's row in the sidebar shows.
type Sidebar struct {
	Status      map[string]string // by key
	Progress    float64
	HasProgress bool
	History     []string // every status that was ever set
}

// Sidebar returns the sidebar as it is now.
func (s *Server) Sidebar() Sidebar {
	s.mu.Lock()
	defer s.mu.Unlock()
	sidebar := s.sidebar
	sidebar.Status, sidebar.History = maps.Clone(sidebar.Status), slices.Clone(sidebar.History)
	return sidebar
}

var (
	wordPattern = regexp.MustCompile(`(?:"(?:[^"\\]|\\.)*"|[^\s"])+`)
	unquote     = strings.NewReplacer(`\"`, `"`, `\\`, `\`, `\n`, "\n", `\r`, "\r", `\t`, "\t", `"`, "").Replace
)

// parseText splits a plain-text command. As in cmux, quotes do not keep a word from being an option.
func parseText(line string) (words []string, tab string) {
	for _, word := range wordPattern.FindAllString(line, -1) {
		word = unquote(word)
		if value, ok := strings.CutPrefix(word, "--tab="); ok {
			tab = value
		} else if !strings.HasPrefix(word, "--") {
			words = append(words, word)
		}
	}
	return words, tab
}

func (s *Server) answerText(c *session, line string) string {
	words, tab := parseText(line)
	switch {
	case len(words) == 2 && words[0] == "auth":
		if _, refused := s.login(c, words[1]); refused != nil {
			return "ERROR: Invalid password"
		}
		return "OK: Authenticated"
	case !c.loggedIn:
		return "ERROR: Authentication required"
	case len(words) == 0:
		return "ERROR: Empty command"
	case words[0] == "ping":
		return "PONG"
	case tab == "":
		s.accidents = append(s.accidents, words[0]+" hit the workspace on screen")
	case tab != s.Workspace:
		return "OK" // It only means that the line parsed.
	}
	return s.sidebar.apply(words[0], words[1:])
}

func (b *Sidebar) apply(verb string, args []string) string {
	switch {
	case verb == "set_status" && len(args) >= 2:
		b.Status[args[0]] = strings.Join(args[1:], " ")
		b.History = append(b.History, b.Status[args[0]])
	case verb == "clear_status" && len(args) == 1:
		delete(b.Status, args[0])
	case verb == "set_progress" && len(args) == 1:
		progress, err := strconv.ParseFloat(args[0], 64)
		if inRange := progress >= 0 && progress <= 1; err != nil || !inRange {
			return "ERROR: Invalid progress value"
		}
		b.Progress, b.HasProgress = progress, true
	case verb == "clear_progress":
		b.Progress, b.HasProgress = 0, false
	case verb == "log" && len(args) > 0:
	default:
		return "ERROR: Unknown command or missing arguments"
	}
	return "OK"
}
