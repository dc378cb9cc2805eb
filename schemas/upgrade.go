package schemas

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// This file gives types to what older plans say in words. Every plan is read through it, so no rule has to know those words.

// UnmarshalJSON reads a plan of any release.
func (p *Plan) UnmarshalJSON(data []byte) error {
	type plain Plan
	if err := json.Unmarshal(data, (*plain)(p)); err != nil {
		return err
	}
	// Only a plan that an older okstra stored lacks the key: an answer and an edit are given it.
	worded := !bytes.Contains(data, []byte(`"retires":`))
	for i, stage := range p.Stages {
		for j, step := range stage.Steps {
			if step.Kind == "" {
				stage.Steps[j].Kind = step.Marked()
			}
		}
		if worded {
			p.Stages[i].Retires = retiredInWords(*p, stage)
		}
	}
	return nil
}

// Marked returns the kind that the action starts with, as in "RED: test it". That stands for a kind which is left out.
func (s PlanStep) Marked() StepKind {
	for _, kind := range []StepKind{StepRed, StepGreen} {
		if strings.HasPrefix(strings.TrimSpace(s.Action), kind.mark()) {
			return kind
		}
	}
	return StepOther
}

func pattern(source string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(source) })
}

const retiring = `\b(remov|delet|drop|skip|retir|replac|renam)(e|es|ed|s|ped|ping|ing)?\b`

var (
	denial       = pattern(`\b(no|not|none|nothing|without)\b[^;().]*`)
	resourceWord = pattern(`\b(db|io|http|external)\b`)

	aboutTests   = pattern(`(?i)test|spec|\.rs\b`)
	retires      = pattern(`(?i)` + retiring)
	retiresTests = pattern(`(?i)` + retiring + `( \S+){0,4} tests?\b`)
	keeps        = pattern(`(?i)\b(not|never|no|without|don't)( \S+)? (remov|delet|drop|skip|retir|replac|renam)`)
	// The first group is a path. The others are what is quoted, and a name that no prose would have.
	pathOrName = pattern("[`\"']?([\\w@./-]+\\.[a-z]{1,5})\\b[`\"']?|`([^`]+)`|" + `"([^"]+)"|\B'([^']+)'\B|\b(\w+_\w+|\w*[a-z][A-Z0-9]\w*)`)
)

// UnmarshalText reads a list with commas, and a sentence such as "none (no db)".
func (r *Resources) UnmarshalText(words []byte) error {
	*r = Resources{}
	for _, word := range resourceWord().FindAllString(denial().ReplaceAllString(strings.ToLower(string(words)), ""), -1) {
		r.List = append(r.List, Resource(word))
	}
	if r.String() != string(words) {
		r.Words = string(words)
	}
	return nil
}

// retiredInWords returns the tests, and the files of tests, that a sentence about the stage says are to go.
func retiredInWords(p Plan, stage Stage) (retired []Retirement) {
	sentences := []string{stage.Title, stage.ExitContract}
	for _, step := range stage.Steps {
		sentences = append(sentences, step.Action+" ("+strings.Join(step.Files, " ")+")")
	}
	for _, file := range p.Files {
		sentences = append(sentences, file.Summary+" "+file.Details+" ("+file.Path+")")
	}
	for _, sentence := range sentences {
		if !retires().MatchString(sentence) || !aboutTests().MatchString(sentence) || keeps().MatchString(sentence) {
			continue
		}
		for _, match := range pathOrName().FindAllStringSubmatch(sentence, -1) {
			r := Retirement{File: match[1], Test: strings.Join(match[2:], "")}
			if (r.File == "" || retiresTests().MatchString(sentence)) && !slices.Contains(retired, r) {
				retired = append(retired, r)
			}
		}
	}
	return retired
}
