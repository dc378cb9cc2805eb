package run

import "okstra/schemas"

// Interim is the step in which a run says what it has come to, before a question that may pause it.
// A run takes it with [Step.For], and the latest one counts.
var Interim = Step[schemas.Conclusion]{Key: "interim"}

// SoFar returns the run's conclusion, or else the latest that it gave on the way.
func (s State) SoFar() (schemas.Conclusion, bool) {
	if s.Outcome != nil {
		return s.Outcome.Conclusion, true
	}
	c, err := Step[schemas.Conclusion]{Key: s.interim}.Result(s)
	return c, err == nil
}

// Briefing holds what workers are about to be set to. Plain mode prints it, since it asks for no confirmation.
var Briefing = Step[string]{Key: "briefing"}
