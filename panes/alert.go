package panes

import (
	"context"
	"os"
	"strings"

	"okstra/internal/text"
)

// alertMillis is how long tmux shows a message, unless a key is pressed.
const alertMillis = "10000"

// Alert tells the operator something through the multiplexer that this process was started in, whether or not its pane
// is still there. It reports whether that has raised a desktop notification, as cmux does.
func Alert(ctx context.Context, title, body string) (onDesktop bool) {
	if variable := os.Getenv("TMUX"); variable != "" {
		variable, _ = cutLast(variable)
		socket, pid := cutLast(variable)
		server := tmuxServer{socket: socket, pid: pid}
		// A message is a format, which could run a command.
		message := strings.NewReplacer("#", "##", "%", "%%").Replace(text.Line("okstra: " + title + ": " + body))
		clients, _ := server.run(ctx, command{"list-clients", "-F", "#{client_name}"}) // $TMUX outlives its server
		for client := range strings.Lines(clients) {
			_, _ = server.run(ctx, command{"display-message", "-c", strings.TrimSpace(client), "-d", alertMillis, message}) // it may have just detached
		}
	}
	backend, _, err := detectCmux(ctx, "")
	return err == nil && backend.Notify(ctx, title, body) == nil
}
