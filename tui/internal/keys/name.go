package keys

import (
	"slices"

	tea "charm.land/bubbletea/v2"
)

// With a Korean input method on, a key gives the jamo that the 2-set layout has there.
var (
	jamo  = []rune("ㅂㅈㄷㄱㅅㅛㅕㅑㅐㅔㅁㄴㅇㄹㅎㅗㅓㅏㅣㅋㅌㅊㅍㅠㅜㅡ")
	latin = []rune("qwertyuiopasdfghjklzxcvbnm")
)

// Name returns the name under which the table knows a key.
func Name(key tea.KeyPressMsg) string {
	name := []rune(key.String())
	if last := len(name) - 1; last >= 0 {
		if i := slices.Index(jamo, name[last]); i >= 0 {
			name[last] = latin[i]
		}
	}
	return string(name)
}
