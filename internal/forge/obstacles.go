package forge

import "okstra/internal/lang/say"

// Obstacles says, a clause each, what keeps an open pull request from being merged.
func (s Status) Obstacles() (lacks []string) {
	switch s.Checks {
	case NoChecks:
		lacks = append(lacks, say.F("no check has run on it yet"))
	case Pending:
		lacks = append(lacks, say.F("its checks have not finished"))
	case Failing:
		lacks = append(lacks, say.F("these checks fail: %s", Names(s.Failing)))
	case Green:
	}
	if len(s.Requests) > 0 {
		lacks = append(lacks, say.F("it has open comments (%d)", len(s.Requests)))
	}
	for _, hold := range s.Holds {
		lacks = append(lacks, hold.words(s.Base))
	}
	return lacks
}

func (h Hold) words(base string) string {
	switch h {
	case Conflict:
		return say.F("it conflicts with %s", base)
	case Behind:
		return say.F("it must first take in the latest of %s", base)
	case Draft:
		return say.F("it is still a draft")
	case ChangesRequested:
		return say.F("a reviewer who asked for changes has not approved it")
	case Unapproved:
		return say.F("it lacks an approval")
	case Undetermined:
		return say.F("the server has not yet said whether it merges")
	default:
		return say.F("a rule of the repository holds it back")
	}
}
