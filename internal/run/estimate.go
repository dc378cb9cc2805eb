package run

// A PromptEstimate is about how many tokens each part of a worker's first prompt has.
type PromptEstimate struct {
	Worker       string `json:"worker"`
	Duty         string `json:"duty"`
	Instructions int    `json:"instructionTokens"`
	Brief        int    `json:"briefTokens"`
	Earlier      int    `json:"earlierReportTokens"`
	// Diff is 0 where the change is not known before the run.
	Diff int `json:"diffTokens"`
	// Memory is the glossary, decisions, group context, earlier questions and project map.
	Memory int `json:"memoryTokens"`
}

// Tokens is the sum of the parts.
func (e PromptEstimate) Tokens() int { return e.Instructions + e.Brief + e.Earlier + e.Diff + e.Memory }
