package jsondoc

// KeyBytes is the length of a member's key as written, or 0 for an array's element. Unlike Name, it takes constant time.
func (v Value) KeyBytes() int {
	n := v.node()
	return int(max(n.nameEnd-n.name-2, 0))
}
