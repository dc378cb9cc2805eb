package host

import "okstra/schemas"

// Adopt makes a task of a report's follow-up, unless it exists.
func (h *Host) Adopt(followUp schemas.FollowUp) error { return h.Engine.Store.Adopt(followUp) }
