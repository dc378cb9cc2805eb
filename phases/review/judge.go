package review

import (
	"okstra/internal/run"
	"okstra/phases/internal/assess"
	"okstra/phases/internal/subject"
	"okstra/schemas"
)

// A result is a review's verdict, with all that it was made from.
type result struct {
	assess.Assessment
	subject subject.Subject
	allowed bool
	read    string
	// upheld are the findings that the vote or the operator holds true.
	upheld []schemas.Finding
	// posted is the address of the review on the pull request.
	posted string
}

// judge reads the run's assessment.
func judge(s run.State) (r result, err error) {
	if r.subject, err = subject.Step.Result(s); err != nil {
		return r, err
	}
	if r.allowed, err = allowedStep.Result(s); err != nil {
		return r, err
	}
	if r.read, err = readStep.Result(s); err != nil {
		return r, err
	}
	if posted, err := postedStep.Optional(s); err != nil {
		return r, err
	} else if posted != nil {
		r.posted = *posted
	}
	r.Assessment, err = assess.Of(s, "")
	s.Findings = r.Findings
	r.upheld = s.Upheld()
	return r, err
}

// wasPosted reports whether an earlier review left f on the pull request.
func (r result) wasPosted(f schemas.Finding) bool {
	old, again := r.Fates.Of(f)
	return again && old.Posted
}
