package contracts

import "time"

// Limits on what a call may carry or ask for.
const (
	MaxPayloadBytes    = 1 << 20
	MaxInputBytes      = MaxPayloadBytes + 256<<10 // one call's whole input
	MaxNesting         = 64
	MaxBatchBytes      = 8 << 20
	MaxBatchCalls      = 1000
	MaxPageBytes       = 8 << 20 // a page of a list, or the tasks of one claim
	MaxPageItems       = 1000
	MaxNameBytes       = 200
	MaxUnfinishedTasks = 5_000_000 // in one domain
	MaxWait            = 5 * time.Minute
	MinLease           = time.Second
	MaxLease           = time.Hour
	MaxFence           = 1<<53 - 1 // every JSON reader holds it exactly
)

// Values of fields that are left out.
const (
	DefaultDomain         = "default"
	DefaultLease          = 30 * time.Second
	DefaultPageItems      = 100
	DefaultMaxAttempts    = 3
	DefaultRetention      = 7 * 24 * time.Hour
	DefaultMaxDepth       = 8
	DefaultMaxDescendants = 1000
)

const (
	maxNames     = 100 // types of a claim, names of a lock
	maxTextBytes = 16 << 10
	maxSpan      = 100 * 366 * 24 * time.Hour
)
