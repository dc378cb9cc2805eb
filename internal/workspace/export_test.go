package workspace

// Whole reports whether dir holds a tree whose making or removal was not interrupted.
func Whole(dir string) bool { return treeAt(dir).whole() }
