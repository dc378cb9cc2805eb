package text

import (
	"crypto/sha256"
	"encoding/hex"
)

// Digest stands for s in a key or a file name.
func Digest(s string) string {
	sum := sha256.Sum256([]byte(s))
	return hex.EncodeToString(sum[:6])
}
