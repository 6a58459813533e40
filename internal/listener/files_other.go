//go:build !unix

package listener

func fileLimit() int { return 1 << 20 }
