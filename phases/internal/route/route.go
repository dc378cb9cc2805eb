// Package route names the task types that lead to one another.
package route

// The task types of the lifecycle, in order.
const (
	Requirements          = "requirements-discovery"
	ErrorAnalysis         = "error-analysis"
	OptionSelection       = "implementation-option-selection"
	TechnicalVerification = "technical-verification"
	Planning              = "implementation-planning"
	Implementation        = "implementation"
	FinalVerification     = "final-verification"
	Handoff               = "release-handoff"
)

// ProjectAnalysis maps the project, for any later task.
const ProjectAnalysis = "project-analysis"

// Fix is the short road, from a brief to a pull request in one run.
const Fix = "fix"

// Review judges a change that okstra did not make.
const Review = "review"

// Ship takes a branch of the operator's through a review to its pull request.
const Ship = "ship"

// Check is a review with no worker. It is no task type, and leaves no run.
const Check = "check"
