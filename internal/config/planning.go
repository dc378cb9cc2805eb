package config

// Style is the architecture that a project keeps to.
type Style string

// The values of architecture.style.
const (
	Hexagonal Style = "hexagonal"
	Layered   Style = "layered"
)

// Architecture binds planners and verifiers.
type Architecture struct{ Style Style }

func (a *Architecture) keys() keys {
	return keys{"style": into(&a.Style, func(v value) (Style, error) {
		word, err := oneOf("hexagonal", "layered")(v)
		return Style(word), err
	})}
}

// VerifiesPlans reports whether the planners vote on a plan.
func (c Config) VerifiesPlans() bool { return c.PlanVerification == nil || *c.PlanVerification }
