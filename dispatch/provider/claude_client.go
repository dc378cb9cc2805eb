package provider

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"
)

const (
	// claudeGreeting is how long its first event may take. A wrapper that reads all its input first would otherwise wait for ever.
	claudeGreeting = 15 * time.Second
	// claudeBacklog bounds the lines that it has yet to read.
	claudeBacklog   = 16
	claudeInterrupt = `{"type":"control_request","request_id":"stop","request":{"subtype":"interrupt"}}` + "\n"
)

// A claudeClient keeps Claude Code's input open until its result, for the operator's notes.
type claudeClient struct {
	*claudeParser
	prompt string
	// input is nil once it is closed, which lets the CLI exit when it has no more to do.
	input   chan string
	greeted bool
	// sent counts the notes, and queued has the ids of those that no turn has taken up.
	sent   int
	queued map[string]bool
}

func newClaudeClient(s *Stream) parser {
	return &claudeClient{claudeParser: newClaudeParser(s), queued: map[string]bool{}}
}

func (c *claudeClient) setPrompt(prompt string) { c.prompt = prompt }

func (c *claudeClient) Begin(stdin io.WriteCloser) <-chan func() {
	input, work := make(chan string, claudeBacklog), make(chan func(), 1)
	c.input = input
	c.send(claudeMessage("", c.prompt, c.request.images))
	go func() {
		defer stdin.Close()
		for line := range input {
			_, _ = io.WriteString(stdin, line) // if it has gone, its exit says why
		}
	}()
	time.AfterFunc(claudeGreeting, func() {
		work <- func() {
			if !c.greeted {
				c.hangUp()
			}
		}
	})
	return work
}

func (c *claudeClient) Tell(words string) bool {
	c.sent++
	id := fmt.Sprintf("%08x-0000-4000-8000-%012x", c.sent, time.Now().UnixMilli()) // it drops a message whose id its conversation has
	if !c.send(claudeMessage(id, literal(words, claudeMention), nil)) {
		return false
	}
	c.queued[id] = true
	return true
}

// Cancel has it end its turn with a result, which says what it has used.
func (c *claudeClient) Cancel() {
	c.send(claudeInterrupt)
	c.hangUp()
}

func (c *claudeClient) send(line string) bool {
	select {
	case c.input <- line:
		return true
	default:
		return false
	}
}

func (c *claudeClient) hangUp() {
	if c.input != nil {
		close(c.input)
		c.input = nil
	}
}

func (c *claudeClient) event(line []byte) bool {
	c.greeted = true
	if len(c.queued) > 0 {
		e, _ := decode[struct {
			ID    string `json:"command_uuid"`
			State string `json:"state"`
		}](line)
		if e.State != "queued" {
			delete(c.queued, e.ID)
		}
	}
	ok := c.claudeParser.event(line)
	if c.status.Final && !c.status.Doomed {
		c.hangUp()
		if c.failure == "" && len(c.queued) > 0 { // a note that came during its last words gets a turn of its own
			c.status.Final, c.succeeded = false, false
			c.newMessage()
		}
	}
	return ok
}

func (c *claudeClient) exit(code int) {
	c.hangUp()
	c.claudeParser.exit(code)
}

// claudeMessage is a message and its images as one line of stream-json. It reports on one that has an id.
func claudeMessage(id, words string, images []image) string {
	var blocks strings.Builder
	for _, i := range images {
		fmt.Fprintf(&blocks, `{"type":"image","source":{"type":"base64","media_type":%q,"data":%q}},`, i.MediaType, i.base64())
	}
	if id != "" {
		id = `"uuid":"` + id + `",`
	}
	quoted, _ := json.Marshal(words) // any string can be encoded
	return fmt.Sprintf(`{"type":"user",%s"message":{"role":"user","content":[%s{"type":"text","text":%s}]}}`+"\n", id, &blocks, quoted)
}
