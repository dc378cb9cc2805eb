// Package desktop makes the commands for the operator's own tools: editor, shell, browser, clipboard and notifications.
package desktop

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"

	"okstra/internal/list"
	"okstra/internal/text"
)

// Editor returns the command that opens path in $VISUAL or $EDITOR, at a line unless that is 0.
func Editor(path string, line int) *exec.Cmd {
	editor := EditorName()
	return withWords(editor, editorArgs(editor, path, line)...)
}

// EditorName is the operator's editor as they gave it.
func EditorName() string { return cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"), "vi") }

// withWords runs a program as variables such as $EDITOR name one: by custom in shell words, as in `code --wait`.
func withWords(program string, args ...string) *exec.Cmd {
	return exec.Command("sh", append([]string{"-c", program + ` "$@"`, "sh"}, args...)...)
}

func editorArgs(editor, path string, line int) []string {
	if line <= 0 {
		return []string{path}
	}
	number := strconv.Itoa(line)
	for word := range strings.FieldsSeq(editor) {
		switch strings.TrimSuffix(filepath.Base(strings.Trim(word, `"'`)), ".sh") {
		case "code", "code-insiders", "codium", "cursor", "windsurf":
			return []string{"--goto", path + ":" + number}
		case "subl", "sublime_text", "zed", "zeditor", "hx", "helix":
			return []string{path + ":" + number}
		case "idea", "goland", "pycharm", "webstorm", "phpstorm", "rubymine", "clion", "rustrover", "kate", "mate":
			return []string{"--line", number, path}
		}
	}
	return []string{"+" + number, path} // vi's way, which emacs, nano, micro and most others follow
}

// Shell returns the words of a command that prints some lines and then is the operator's shell in dir.
func Shell(dir string, greeting ...string) []string {
	// A pane's command gets further words, so these are in the script and not after it.
	words := list.Map(greeting, func(line string) string { return text.ShellQuote(text.Line(line)) })
	script := fmt.Sprintf(`cd %s && printf '%%s\n' %s && exec %s`,
		text.ShellQuote(dir), strings.Join(words, " "), text.ShellQuote(cmp.Or(os.Getenv("SHELL"), "sh")))
	return []string{"sh", "-c", script}
}

// ThenWait returns the words of a command that runs another, and leaves its output on screen until enter is pressed.
func ThenWait(prompt string, command ...string) []string {
	return append([]string{"sh", "-c", `"$@"; printf '\n%s' "$0"; read -r _`, prompt}, command...)
}

// Browse opens a file in $BROWSER, or as the system does. It may block for as long as the browser is open.
func Browse(path string) error {
	opener := "xdg-open"
	if runtime.GOOS == "darwin" {
		opener = "open"
	}
	browser := cmp.Or(os.Getenv("BROWSER"), opener)
	command := withWords(browser, path)
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // it must not draw on the console, nor end with it
	if err := command.Run(); err != nil {
		return fmt.Errorf("browser %q: %w; set $BROWSER, or open this file yourself:\n%s", browser, err, path)
	}
	return nil
}

// CopyThroughTmux has tmux, if this is one of its panes, keep s and send it to the terminal's clipboard.
// As it is set up by default, tmux drops the OSC 52 of a program, but sends its own.
func CopyThroughTmux(ctx context.Context, s string) {
	if os.Getenv("TMUX") == "" {
		return
	}
	command := exec.CommandContext(ctx, "tmux", "load-buffer", "-w", "-")
	command.Stdin = strings.NewReader(s)
	_ = command.Run() // $TMUX outlives its server, and then the console's own OSC 52 has done the work
}

// Notify raises a notification on the desktop that this process was started from, if it has one.
func Notify(ctx context.Context, title, body string) error {
	switch {
	case runtime.GOOS == "darwin" && os.Getenv("TERM_PROGRAM") != "":
		return exec.CommandContext(ctx, "osascript",
			"-e", "on run argv", "-e", "display notification (item 2 of argv) with title (item 1 of argv)", "-e", "end run", "--", title, body).Run()
	case cmp.Or(os.Getenv("DBUS_SESSION_BUS_ADDRESS"), os.Getenv("WAYLAND_DISPLAY"), os.Getenv("DISPLAY")) != "":
		// The body is read as markup, in which backslashes escape.
		plain := strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `\`, `\\`).Replace(body)
		return exec.CommandContext(ctx, "notify-send", "--app-name=okstra", "--", title, plain).Run()
	default:
		return nil
	}
}
