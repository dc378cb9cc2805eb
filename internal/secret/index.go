package secret

import "iter"

// An index finds many strings in one pass over a text, by their first three bytes.
type index struct {
	// maybe has a bit for each hash of three bytes, so that most of a text costs no look into the map.
	maybe   [1 << 10]uint64
	entries map[uint32][]int
}

func hash(three uint32) uint32 { return three * 0x9E3779B1 >> 16 }

func (x *index) add(s string, entry int) {
	if x.entries == nil {
		x.entries = map[uint32][]int{}
	}
	three := uint32(s[0])<<16 | uint32(s[1])<<8 | uint32(s[2])
	x.maybe[hash(three)/64] |= 1 << (hash(three) % 64)
	x.entries[three] = append(x.entries[three], entry)
}

// in yields each offset of content at which some entries may begin, with those.
func (x *index) in(content string) iter.Seq2[int, []int] {
	return func(yield func(int, []int) bool) {
		var three uint32
		for i := range len(content) {
			three = (three<<8 | uint32(content[i])) & 0xFFFFFF
			if h := hash(three); x.maybe[h/64]&(1<<(h%64)) != 0 && i >= 2 && !yield(i-2, x.entries[three]) {
				return
			}
		}
	}
}
