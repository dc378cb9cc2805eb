package provider

import (
	"slices"

	"github.com/coder/acp-go-sdk"

	"okstra/internal/list"
)

// askingMode returns the first of the modes on offer in which an agent asks before it acts, or "". The protocol leaves
// their names to each agent: these are of codex-acp, of Claude, Gemini and Kimi, of goose, and of the protocol's own example.
func askingMode(offered []string) string {
	mode, _ := list.Find([]string{"read-only", "default", "approve", "ask"}, func(mode string) bool { return slices.Contains(offered, mode) })
	return mode
}

// restrain puts a session in such a mode, by its option if it has one, and returns its options as they are then.
func (c *acpClient) restrain(session acp.NewSessionResponse) ([]acp.SessionConfigOption, error) {
	if option := optionOf(session.ConfigOptions, acp.SessionConfigOptionCategoryMode); option != nil {
		if mode := askingMode(list.Map(choicesOf(option), valueOf)); mode == string(option.CurrentValue) {
			return session.ConfigOptions, nil
		} else if mode != "" {
			return c.choose(session.SessionId, option, "mode", mode)
		}
	}
	var err error
	if modes := session.Modes; modes != nil {
		mode := acp.SessionModeId(askingMode(list.Map(modes.AvailableModes, func(m acp.SessionMode) string { return string(m.Id) })))
		if mode != "" && mode != modes.CurrentModeId {
			_, err = ask[acp.SetSessionModeResponse](c, acp.AgentMethodSessionSetMode, acp.SetSessionModeRequest{SessionId: session.SessionId, ModeId: mode})
		}
	}
	return session.ConfigOptions, err
}
