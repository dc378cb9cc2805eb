package gate

// Lines are those of a file at the head, from First to Last. Where a hunk only removes, they are the line after it.
type Lines struct {
	File  string `json:"file"`
	First int    `json:"first"`
	Last  int    `json:"last"`
}
