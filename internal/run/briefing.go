package run

// Briefing holds what workers are about to be set to. Plain mode prints it, since it asks for no confirmation.
var Briefing = Step[string]{Key: "briefing"}
