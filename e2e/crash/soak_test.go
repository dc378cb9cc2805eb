//go:build soak

package crash

const soak = true
