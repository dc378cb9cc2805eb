package git

import (
	"context"
	"slices"
	"strings"
	"sync"
)

// mostRemembered is how many bytes of answers a memory holds before it starts afresh.
const mostRemembered = 32 << 20

// A memory holds answers that cannot change. It has no ref, no failure, and nothing on whether an object exists.
// A nil one remembers nothing.
type memory struct {
	mu      sync.Mutex
	answers map[string]string
	size    int
}

type memoryKey struct{}

// Remembering returns a context under which git is asked only once for what cannot change, such as the difference between
// two full commit ids. Give it to one run and not to a process, which may see a repository moved, collected or made again.
func Remembering(ctx context.Context) context.Context {
	return context.WithValue(ctx, memoryKey{}, &memory{answers: map[string]string{}})
}

func memoryOf(ctx context.Context) *memory {
	m, _ := ctx.Value(memoryKey{}).(*memory)
	return m
}

func (m *memory) recall(question string) (string, bool) {
	if m == nil {
		return "", false
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	answer, known := m.answers[question]
	return answer, known
}

func (m *memory) note(question, answer string) {
	size := len(question) + len(answer)
	if m == nil || size > mostRemembered {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.size += size; m.size > mostRemembered {
		m.answers, m.size = map[string]string{}, size
	}
	m.answers[question] = answer
}

func (m *memory) answer(question string, ask func() (string, error)) (string, error) {
	if answer, known := m.recall(question); known {
		return answer, nil
	}
	answer, err := ask()
	if err == nil {
		m.note(question, answer)
	}
	return answer, err
}

// about returns a runner for a question on the content of objects, whose answer lasts if each is named by its full id.
func (r Repo) about(objects ...string) Runner {
	return Runner{dir: r.Dir, lasting: !slices.ContainsFunc(objects, func(name string) bool { return !IsID(name) })}
}

// IsID reports whether name is an object's full id.
func IsID(name string) bool {
	const sha1, sha256 = 40, 64
	return (len(name) == sha1 || len(name) == sha256) && strings.Trim(name, "0123456789abcdef") == ""
}
