package gate

import (
	"fmt"
	"strings"

	"okstra/internal/lang/say"
	"okstra/internal/secret"
)

// The signals of the scan for secrets.
const (
	SecretSignal Signal = "secret"
	MarkSignal   Signal = "redaction-mark"
)

// Secrets returns a failure for each hit that no waiver lets through. A waiver names no commit, so it outlasts a rebase.
func Secrets(hits []secret.Hit, waivers []Waiver) []Failure {
	var j Judgement
	j.weighSecrets(hits)
	j.waive(waivers)
	return j.Failures
}

func (j *Judgement) weighSecrets(hits []secret.Hit) {
	for _, h := range hits {
		hit := Hit{Signal: SecretSignal, File: h.File, Line: h.Line, About: h.Rule + " " + h.Tag}
		at, commit := strings.TrimSuffix(fmt.Sprintf("%s:%d", h.File, h.Line), ":0"), fmt.Sprintf("%.10s", h.Commit)
		var words string
		switch {
		case h.Mark:
			hit.Signal, words = MarkSignal, say.F("%s: commit %s writes the mark that hid %s in a prompt, in place of real text", at, commit, h.Rule)
		case h.File == "":
			words = say.F("the message of commit %s holds a secret (%s)", commit, h.Rule)
		case h.Gone:
			words = say.F("%s: commit %s adds a secret (%s), which stays in the history though a later commit removes it", at, commit, h.Rule)
		default:
			words = say.F("%s: commit %s adds a secret (%s)", at, commit, h.Rule)
		}
		j.Failures = append(j.Failures, Failure{Kind: Secret, Hit: &hit, Text: words})
	}
}
