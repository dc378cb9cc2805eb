package schemas

// Usage is what one or more dispatches consumed.
type Usage struct {
	// Input counts the tokens that were not read from the provider's cache.
	Input  int `json:"inputTokens"`
	Cached int `json:"cachedTokens"`
	Output int `json:"outputTokens"`
	// Cost is in US dollars. It is nil when unknown, which is not the same as free.
	Cost *float64 `json:"costUsd"`
	// Unpriced marks a sum with a part of unknown cost, which makes Cost a lower bound.
	Unpriced bool `json:"unpriced,omitempty"`
}

// Tokens is the count of all tokens.
func (u Usage) Tokens() int { return u.Input + u.Cached + u.Output }

// Add returns the sum of u and v.
func (u Usage) Add(v Usage) Usage {
	sum := Usage{
		Input:    u.Input + v.Input,
		Cached:   u.Cached + v.Cached,
		Output:   u.Output + v.Output,
		Unpriced: u.lacksPrice() || v.lacksPrice(),
	}
	if u.Cost != nil || v.Cost != nil {
		sum.Cost = new(u.Dollars() + v.Dollars())
	}
	return sum
}

// Dollars is the known part of the cost.
func (u Usage) Dollars() float64 {
	if u.Cost == nil {
		return 0
	}
	return *u.Cost
}

func (u Usage) lacksPrice() bool { return u.Unpriced || (u.Cost == nil && u.Tokens() > 0) }
