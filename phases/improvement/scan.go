package improvement

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"okstra/internal/brief"
	"okstra/internal/lang/say"
	"okstra/internal/list"
	"okstra/phases/internal/scope"
	"okstra/schemas"
)

const (
	mostLenses      = 4
	usualCandidates = 8
	mostCandidates  = 12
)

// A scan is what the operator wants looked at.
type scan struct {
	scope.Scope
	Lenses []string `json:"lenses"`
	Most   int      `json:"mostCandidates"`
}

// given is as much of a scan as the flags and the brief give.
type given struct {
	scan
	// Missing and BadLenses say what is wrong with the brief's paths and lenses, which are then asked for.
	Missing   string   `json:"missing,omitempty"`
	BadLenses string   `json:"badLenses,omitempty"`
	Warnings  []string `json:"warnings,omitempty"`
}

// readGiven lets each flag win over its key in the brief. Only a flag can be an error.
func readGiven(where scope.Place, options map[string]string, b brief.Brief) (given, error) {
	area, badArea := where.Read(options, b)
	g := given{scan: scan{Scope: area.Scope, Most: usualCandidates}, Missing: area.Missing, Warnings: area.Warnings}
	var badLenses, badCap, fault error
	if list := options["lenses"]; list != "" {
		g.Lenses, badLenses = listedLenses(list)
	} else if list := scope.Listed(b, "priority-lenses"); list != "" {
		if g.Lenses, fault = listedLenses(list); fault != nil {
			g.BadLenses = fault.Error()
		}
	}
	if number := options["max-candidates"]; number != "" {
		g.Most, badCap = readCap(number)
	} else if number := scope.Listed(b, "candidate-cap"); number != "" {
		if g.Most, fault = readCap(number); fault != nil {
			g.Warnings = append(g.Warnings, say.F("The brief's candidate-cap is not used: %v. At most %d candidates are offered.", fault, g.Most))
		}
	}
	return g, errors.Join(badArea, scope.OfFlag("lenses", badLenses), scope.OfFlag("max-candidates", badCap))
}

// readCap returns the nearest number that will do, even with an error.
func readCap(typed string) (int, error) {
	n, _ := strconv.Atoi(typed) // 0 for what is no number
	if n >= 1 && n <= mostCandidates {
		return n, nil
	}
	nearest := usualCandidates
	if n > mostCandidates {
		nearest = mostCandidates
	}
	return nearest, fmt.Errorf("%.20q is not a number from 1 to %d", typed, mostCandidates)
}

func listedLenses(list string) ([]string, error) {
	return readLenses(strings.Fields(strings.Join(scope.Split(list), " ")))
}

func readLenses(names []string) ([]string, error) {
	var lenses []string
	for _, name := range names {
		name = strings.ToLower(name)
		if !slices.Contains(schemas.Lenses(), name) {
			return nil, fmt.Errorf("unknown lens %.40q; choose from: %s", name, strings.Join(schemas.Lenses(), ", "))
		}
		lenses = list.Add(lenses, name)
	}
	if len(lenses) < 1 || len(lenses) > mostLenses {
		return nil, fmt.Errorf("a scan takes 1 to %d lenses, not %d", mostLenses, len(lenses))
	}
	return lenses, nil
}
