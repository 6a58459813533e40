// Package structure is A6: it profiles uploaded tables, finds their joins, keeps
// both as knowledge, and applies people's edits.
//
// It keeps no state of its own. Each step compares what the data shows with what
// the knowledge items say and writes the difference, so any node can repeat it.
package structure
