package provider

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/coder/acp-go-sdk"
)

const (
	// acpAskingMode is the mode in which agents ask before they act.
	acpAskingMode = "default"
	// acpSetModel came before a session had options, and is all that Gemini CLI has.
	acpSetModel = "session/set_model"
)

// An unfitError says that the agent lacks what the worker needs.
type unfitError string

func (e unfitError) Error() string { return string(e) }

// ask sends a request. Its error only names the method: the cause is in the agent's reply, or its exit.
func ask[T any](c *acpClient, method string, params any) (T, error) {
	reply, err := acp.SendRequest[T](c.conn, context.Background(), method, params)
	if err != nil {
		err = errors.New(method)
	}
	return reply, err
}

// converse takes a new session through one prompt.
func (c *acpClient) converse() (reply acp.PromptResponse, err error) {
	hello := acp.InitializeRequest{ProtocolVersion: acp.ProtocolVersionNumber}
	// An agent that writes without asking may at least write through its client, which can then refuse.
	hello.ClientCapabilities.Fs.WriteTextFile = !c.request.Write
	agent, err := ask[acp.InitializeResponse](c, acp.AgentMethodInitialize, hello)
	if err != nil {
		return reply, err
	}
	if agent.ProtocolVersion != acp.ProtocolVersionNumber {
		return reply, unfitError(fmt.Sprintf("it speaks version %d of the Agent Client Protocol, and okstra version %d", agent.ProtocolVersion, acp.ProtocolVersionNumber))
	}
	session, err := ask[acp.NewSessionResponse](c, acp.AgentMethodSessionNew, acp.NewSessionRequest{Cwd: c.request.Dir, McpServers: []acp.McpServer{}})
	if err != nil {
		return reply, err
	}
	if err := c.configure(session); err != nil {
		return reply, err
	}
	var images []image
	if agent.AgentCapabilities.PromptCapabilities.Image {
		images = c.request.images
	}
	c.do(func() { c.session = session.SessionId })
	return ask[acp.PromptResponse](c, acp.AgentMethodSessionPrompt, acp.PromptRequest{SessionId: session.SessionId, Prompt: contentBlocks(c.prompt, images)})
}

func contentBlocks(prompt string, images []image) []acp.ContentBlock {
	blocks := []acp.ContentBlock{acp.TextBlock(prompt)}
	for _, image := range images {
		blocks = append(blocks, acp.ImageBlock(image.base64(), image.MediaType))
	}
	return blocks
}

// configure sets the session's mode, model and effort.
func (c *acpClient) configure(session acp.NewSessionResponse) (err error) {
	r, id, options := c.request, session.SessionId, session.ConfigOptions
	if modes := session.Modes; !r.Write && modes != nil && modes.CurrentModeId != acpAskingMode &&
		slices.ContainsFunc(modes.AvailableModes, func(m acp.SessionMode) bool { return m.Id == acpAskingMode }) {
		if _, err := ask[acp.SetSessionModeResponse](c, acp.AgentMethodSessionSetMode, acp.SetSessionModeRequest{SessionId: id, ModeId: acpAskingMode}); err != nil {
			return err
		}
	}
	switch model := optionOf(options, acp.SessionConfigOptionCategoryModel); {
	case r.Model != "" && model != nil:
		options, err = c.choose(id, model, "model", r.Model)
	case r.Model != "":
		if _, err := ask[struct{}](c, acpSetModel, map[string]string{"sessionId": string(id), "modelId": r.Model}); err != nil {
			return unfitError("it did not take the model " + r.Model + "; name the model in its own arguments or settings")
		}
	case model != nil:
		name := string(model.CurrentValue)
		c.do(func() { c.setModel(name) })
	}
	if err != nil || r.Effort == "" {
		return err
	}
	effort := optionOf(options, acp.SessionConfigOptionCategoryThoughtLevel)
	if effort == nil {
		return unfitError("it offers no reasoning effort for this model; leave " + r.Effort + " out")
	}
	_, err = c.choose(id, effort, "reasoning effort", r.Effort)
	return err
}

func optionOf(options []acp.SessionConfigOption, category acp.SessionConfigOptionCategory) *acp.SessionConfigOptionSelect {
	for _, option := range options {
		if s := option.Select; s != nil && s.Category != nil && *s.Category == category {
			return s
		}
	}
	return nil
}

// choose sets an option to the choice with that value or name, and returns the options as they are then.
func (c *acpClient) choose(session acp.SessionId, option *acp.SessionConfigOptionSelect, what, wanted string) ([]acp.SessionConfigOption, error) {
	var choices []acp.SessionConfigSelectOption
	if option.Options.Ungrouped != nil {
		choices = *option.Options.Ungrouped
	} else if option.Options.Grouped != nil {
		for _, group := range *option.Options.Grouped {
			choices = append(choices, group.Options...)
		}
	}
	values := make([]string, len(choices))
	for i, choice := range choices {
		values[i] = string(choice.Value)
	}
	i := slices.Index(values, wanted)
	if i < 0 {
		i = slices.IndexFunc(choices, func(choice acp.SessionConfigSelectOption) bool { return strings.EqualFold(choice.Name, wanted) })
	}
	if i < 0 {
		return nil, unfitError(fmt.Sprintf("it has no %s %q; choose from %s", what, wanted, strings.Join(values, ", ")))
	}
	reply, err := ask[acp.SetSessionConfigOptionResponse](c, acp.AgentMethodSessionSetConfigOption, acp.SetSessionConfigOptionRequest{
		ValueId: &acp.SetSessionConfigOptionValueId{SessionId: session, ConfigId: option.Id, Value: choices[i].Value},
	})
	return reply.ConfigOptions, err
}
