// Package consensus keeps one replicated log with hashicorp/raft, and runs it
// through a [Machine]. It sees commands as bytes, and peers as ids.
//
// Its invariant: a proposal is answered only once it is on the disks of a
// majority of voters, every machine is given the same entries in the same order,
// and a node that finds its storage failing or damaged stops before it applies
// or sends anything more.
//
// Raft's futures are never waited on for entries, since those on their way to
// the machine at shutdown are never answered. An entry's fate is learnt from the
// machine applying it, or from the end of the reign in which it was proposed.
//
// The package makes no compatibility promise.
package consensus
