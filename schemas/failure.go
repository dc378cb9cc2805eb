package schemas

// Failure is the kind of reason why a dispatch gave no valid answer.
type Failure string

// The kinds of failure.
const (
	FailureNotRun    Failure = "not-run"     // the program is missing or could not start
	FailureLogin     Failure = "login"       // never retried by itself
	FailureRateLimit Failure = "rate-limit"  // a rate limit or overload; retried with back-off
	FailureSandbox   Failure = "sandbox"     // the CLI's sandbox does not work on this machine
	FailureTimeout   Failure = "timeout"     // the dispatch's time ran out
	FailureInvalid   Failure = "invalid"     // it ended well, without a valid answer; gets one repair
	FailureCrash     Failure = "crash"       // any other error of the CLI
	FailureStopped   Failure = "stopped"     // the operator stopped it
	FailureLost      Failure = "interrupted" // its pane or its launcher was ended
)
